"""Fields with R's names that the tests of records and printouts do not reach."""

import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.generate import generated
from tests.support.plain_r import run_r

pytestmark = pytest.mark.live_r

CLASSES, NUMBERS = generated(1, 90, factors=1), generated(2, 90, classes=0)
CASES = {
    "glm(y ~ ., binomial, classes)": (
        lambda: rc.logistic("y ~ .", CLASSES, engine="native"),
        "df.null rank converged fitted.values linear.predictors",
    ),
    "MASS::lda(y ~ ., classes)": (lambda: rc.lda("y ~ .", CLASSES, engine="native"), "counts"),
    "nnet::multinom(y ~ ., classes, Hess = TRUE)": (
        lambda: rc.multinom("y ~ .", CLASSES, engine="native"),
        "Hessian",
    ),
    "gbm::gbm(y ~ ., 'gaussian', numbers)": (
        lambda: rc.gbm("y ~ .", NUMBERS, engine="native"),
        "initF",
    ),
    "e1071::svm(y ~ ., classes, cross = 3)": (
        lambda: rc.svm("y ~ .", CLASSES, cross=3, engine="native"),
        "coefs nSV accuracies tot.accuracy",
    ),
    "e1071::svm(y ~ ., numbers, cross = 3)": (
        lambda: rc.svm("y ~ .", NUMBERS, cross=3, engine="native"),
        "y.scale MSE tot.MSE scorrcoeff fitted",
    ),
}
SPELLINGS = {"initF": "init_f", "nSV": "n_sv"}


@pytest.mark.parametrize("call", CASES)
def test_fields_hold_rs_values(call):
    fitter, names = CASES[call][0], CASES[call][1].split()
    fields = ", ".join(f"drop(unlist(fit${name})) + 0" for name in names)
    expected = run_r(
        f"set.seed(1); fit <- {call}; list({fields})", classes=CLASSES, numbers=NUMBERS
    )
    rc.set_seed(1)
    fit = fitter()
    for name, value in zip(names, expected, strict=True):
        ours = getattr(fit, SPELLINGS.get(name) or name.lower().replace(".", "_"))
        assert_close(ours.squeeze() if hasattr(ours, "squeeze") else ours, value)


def test_a_qda_saved_by_r_predicts_as_in_r(tmp_path):
    path = tmp_path / "fit.rds"
    code = f"saveRDS(fit <- MASS::qda(y ~ x1 + x2, d), '{path}'); predict(fit, d)$posterior"
    expected = run_r(code, d=CLASSES)
    assert_close(rc.read_rds(path).predict(CLASSES, type="prob"), expected)


def test_the_best_threshold_is_procs():
    code = "pROC::coords(pROC::roc(d$y, d$x2, direction = '<'), 'best')$threshold[1]"
    assert_close(rc.roc(CLASSES["y"], CLASSES["x2"]).best_threshold, run_r(code, d=CLASSES))
