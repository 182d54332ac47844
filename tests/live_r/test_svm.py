import pytest

import pyrclass as rc
from tests.support.checks import assert_engines_agree
from tests.support.generate import generated, varied

pytestmark = pytest.mark.live_r

KERNELS = ["radial", "linear", "polynomial", "sigmoid"]


@pytest.mark.parametrize("seed", range(120))
def test_generated_classes(seed):
    options = {
        "kernel": KERNELS[seed % 4],
        "cost": [1, 0.3, 8][seed % 3],
        "coef0": seed % 5 / 4,
        "probability": seed % 3 > 0,
        "cross": 3 if seed % 7 == 0 else 0,
        "scale": seed % 11 > 0,
        "shrinking": seed % 13 > 0,
        "class_weights": {"c1": 2.5} if seed % 5 == 0 else None,
    }
    if seed % 9 == 0:
        options |= {"type": "nu-classification", "nu": 0.375, "kernel": "radial"}
    data = varied(seed, missing=0.02 * (seed % 2))
    formula = "y ~ . + x1:f1" if seed % 6 == 0 and "f1" in data else "y ~ ."
    assert_engines_agree(rc.svm, formula, data, seed, **options)


@pytest.mark.parametrize("seed", range(40))
def test_generated_regressions(seed):
    options = {
        "kernel": KERNELS[seed % 4],
        "type": "nu-regression" if seed % 5 == 0 else None,
        "cross": 4 if seed % 3 == 0 else 0,
        "scale": seed % 7 > 0,
    }
    assert_engines_agree(rc.svm, "y ~ .", varied(seed, classes=0), seed, **options)


@pytest.mark.parametrize(("rows", "columns"), [(30, 300), (1200, 8)])
def test_wide_and_tall_data(rows, columns):
    assert_engines_agree(rc.svm, "y ~ .", generated(1, rows, columns, classes=3), probability=True)
