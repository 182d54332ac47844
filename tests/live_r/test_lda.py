import numpy as np
import pytest

import pyrclass as rc
from tests.support.checks import assert_engines_agree
from tests.support.generate import generated, varied

pytestmark = pytest.mark.live_r


@pytest.mark.parametrize("seed", range(120))
def test_generated_data(seed):
    data = varied(seed, missing=0.03 * (seed % 2))
    shares = np.random.default_rng(seed).dirichlet([5] * len(data["y"].cat.categories))
    options = {
        "prior": shares if seed % 3 == 0 else None,
        "method": "mle" if seed % 5 == 0 else "moment",
        "cv": seed % 4 == 0,
    }
    formula = "y ~ . + x1:f1 + I(x1^3)" if seed % 7 == 0 and "f1" in data else "y ~ ."
    assert_engines_agree(rc.lda, formula, data, seed, **options)


@pytest.mark.parametrize(("rows", "columns"), [(30, 50), (20_000, 8)])
def test_wide_and_tall_data(rows, columns):
    data = generated(1, rows, columns, classes=3)
    assert_engines_agree(rc.lda, "y ~ .", data.assign(x1=data["x1"] + 1e4))


@pytest.mark.parametrize("method", ["t", "mve"])
def test_robust_methods_run_in_r_only(method):
    iris = rc.datasets.load("iris")
    fit = rc.lda("Species ~ .", iris, method=method, engine="r")
    assert (fit.predict() == iris["Species"]).mean() > 0.9
    with pytest.raises(rc.ArgumentError, match="needs the R engine"):
        rc.lda("Species ~ .", iris, method=method, engine="native")
