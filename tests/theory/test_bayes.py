import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import pyrclass as rc
from tests.support.checks import assert_close

IRIS = rc.datasets.load("iris")
PHI = stats.norm.cdf


def two_gaussians(distance, prior):
    shift = math.log(prior / (1 - prior)) / distance
    return prior * PHI(-distance / 2 - shift) + (1 - prior) * PHI(-distance / 2 + shift)


@settings(max_examples=20)
@given(st.floats(0.05, 12), st.floats(0.02, 0.98), st.sampled_from([1e-9, 1, 1e9]))
def test_two_gaussians_of_equal_spread(distance, prior, scale):
    densities = {"a": stats.norm(0, scale), "b": stats.norm(distance * scale, scale)}
    found = rc.bayes_classifier(densities, [prior, 1 - prior])
    assert found.error == pytest.approx(two_gaussians(distance, prior), rel=1e-9)


def test_unequal_spreads_give_three_regions():
    found = rc.bayes_classifier({"narrow": stats.norm(), "wide": stats.norm(0, 2)})
    edge = math.sqrt(8 / 3 * math.log(2))
    assert found.regions["class"].tolist() == ["wide", "narrow", "wide"]
    assert_close(found.boundaries, [-edge, edge])
    assert found.error == pytest.approx(PHI(-edge) + PHI(edge / 2) - 0.5, rel=1e-12)
    assert_close(found.posterior([0, edge, 1e3]), [[2 / 3, 1 / 3], [0.5, 0.5], [0, 1]])


def test_correlated_gaussians_of_equal_covariance():
    cov, mean = np.array([[2, 0.8], [0.8, 1]]), np.array([1, -1])
    densities = [stats.multivariate_normal(centre, cov) for centre in (0 * mean, mean)]
    found = rc.bayes_classifier(densities, [0.3, 0.7])
    distance = math.sqrt(mean @ np.linalg.solve(cov, mean))
    assert found.error == pytest.approx(two_gaussians(distance, 0.3)) and found.error_se == 0


def test_unequal_covariances_are_simulated_without_r_s_stream():
    rc.set_seed(1)
    found = rc.bayes_classifier([stats.multivariate_normal([0, 0], v) for v in (1, 4)])
    edge = 8 / 3 * math.log(4)
    exact = (stats.chi2.sf(edge, 2) + stats.chi2.cdf(edge / 4, 2)) / 2
    assert found.error == pytest.approx(exact, abs=2e-5) and 0 < found.error_se < 1e-3
    assert rc.runif(1) == rc.runif(1, seed=1)


def test_bounded_densities_leave_gaps():
    found = rc.bayes_classifier([stats.uniform(0, 2), stats.uniform(1, 4), stats.uniform(7, 1)])
    assert_close(found.regions[["low", "high"]], [[0, 2], [2, 5], [7, 8]])
    assert found.error == pytest.approx(1 / 12) and found.predict([6, np.nan]).isna().all()


def test_discrete_densities():
    densities, prior = [stats.poisson(2), stats.poisson(6)], np.array([0.4, 0.6])
    found = rc.bayes_classifier(densities, prior)
    joint = prior[:, None] * [each.pmf(np.arange(99)) for each in densities]
    assert found.error == pytest.approx(joint.min(axis=0).sum()) and found.boundaries == [3]
    assert found.plot().has_data()


def test_discrete_densities_without_a_least_value():
    densities = [stats.skellam(2, 3), stats.dlaplace(0.5)]
    least = np.min([each.pmf(np.arange(-99, 99)) for each in densities], axis=0)
    assert rc.bayes_classifier(densities).error == pytest.approx(least.sum() / 2)


def test_a_heavy_discrete_tail_is_refused():
    with pytest.raises(rc.ArgumentError, match="2,000,000 values"):
        str(rc.bayes_classifier([stats.zipf(2), stats.zipf(3)]))


def test_rounding_makes_no_boundaries():
    assert_close(rc.bayes_classifier([stats.cauchy(), stats.cauchy(2)]).boundaries, [1])
    # Right of ln 3, the two posteriors are equal.
    tied = rc.bayes_classifier([stats.laplace(), stats.laplace(math.log(3))], [0.75, 0.25])
    assert len(tied.regions) == 1 and (tied.predict(np.linspace(2, 9, 50)) == 0).all()


def test_a_simulation_that_meets_no_error_is_not_exact():
    far = [stats.multivariate_normal([0, 0]), stats.multivariate_normal([99, 0], 2)]
    assert 0 < rc.bayes_classifier(far).error_se < 1e-5


def test_columns_named_as_the_axes_are_matched_by_name():
    found = rc.bayes_classifier([stats.multivariate_normal(mean) for mean in ([0, 5], [5, 0])])
    assert found.predict(pd.DataFrame({"x2": [5], "x1": [0]})).tolist() == [0]


@pytest.mark.parametrize("model", [rc.lda, rc.qda])
@pytest.mark.parametrize("terms", [".", "log(Sepal.Length)", "Sepal.Length + I(1e9 * Sepal.Width)"])
def test_a_fit_gives_its_own_posteriors(model, terms):
    fit = model(f"Species ~ {terms}", IRIS, prior=[0.2, 0.3, 0.5], engine="native")
    found = rc.bayes_classifier(fit)
    assert_close(found.posterior(IRIS), fit.predict(IRIS, type="prob"))
    assert found.predict().index.equals(IRIS.index) and 0 < found.error < 0.3
    if (model, terms) != (rc.qda, "."):
        found.plot().figure.canvas.draw()


def test_the_error_of_a_two_class_lda():
    data = IRIS[50:].astype({"Species": str})
    groups = data.groupby("Species")
    apart, pooled = (
        groups.mean().diff().iloc[1],
        sum(g.cov(numeric_only=True) for _, g in groups) / 2,
    )
    distance = math.sqrt(apart @ np.linalg.solve(pooled, apart))
    found = rc.bayes_classifier(rc.lda("Species ~ .", data, engine="native"))
    assert found.error == pytest.approx(two_gaussians(distance, 0.5)) and "Regions" in str(found)


def test_an_lda_s_boundary_is_on_the_scale_of_its_scores():
    data = IRIS[50:130].astype({"Species": str})
    fit = rc.lda("Species ~ .", data, engine="native")
    one, other = fit.predict(type="x")["LD1"].groupby(data["Species"]).mean()
    boundary = (one + other) / 2 + math.log(50 / 30) / (other - one)
    assert_close(rc.bayes_classifier(fit).boundaries, [boundary])


def test_an_lda_cannot_take_back_a_prior_of_0():
    fit = rc.lda("Species ~ .", IRIS, prior=[0.5, 0.5, 0], engine="native")
    with pytest.raises(rc.ArgumentError, match="prior 0"):
        rc.bayes_classifier(fit, [0.2, 0.3, 0.5])


@pytest.mark.parametrize(
    ("densities", "prior", "message"),
    [
        ([stats.norm()], None, "at least two"),
        ([stats.norm(), 3], None, "frozen scipy distribution"),
        ([stats.norm(), stats.norm(0, -1)], None, "valid parameters"),
        ([stats.norm(), stats.norm([0, 1])], None, "one frozen"),
        ([stats.norm(), stats.poisson(1)], None, "all continuous or all discrete"),
        ([stats.norm(), stats.multivariate_normal([0, 0])], None, "same dimension"),
        ([stats.norm(), stats.vonmises(1)], None, "periodic"),
        ({None: stats.norm(), "a": stats.norm(1)}, None, "name of its own"),
        ([stats.norm(), stats.norm(1)], [0.5, 0.6], "sum to 1"),
    ],
)
def test_bad_arguments(densities, prior, message):
    with pytest.raises(rc.ArgumentError, match=message):
        rc.bayes_classifier(densities, prior)
