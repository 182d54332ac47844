import numpy as np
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


@pytest.mark.parametrize("seed", range(24))
def test_rows_on_the_boundary_vote_as_in_r(seed):
    data = generated(seed, 15 + seed, numeric=0, factors=1 + seed % 2, levels=3, classes=3)
    assert_engines_agree(rc.svm, "y ~ .", data, seed, kernel=KERNELS[1 + seed // 12], cross=3)


@pytest.mark.parametrize("seed", range(12))
def test_steep_sigmoids_of_classes_that_are_not_separated(seed):
    data = generated(seed, numeric=1, classes=3)
    data["y"] = np.random.default_rng(seed).permutation(data["y"])
    both = assert_engines_agree(rc.svm, "y ~ .", data, seed, kernel="linear", probability=True)
    assert both.table.loc["probabilities", "difference"] < 1e-12


@pytest.mark.parametrize("levels", [3, 14])
def test_many_rows_of_dummies(levels):
    data = generated(2, 600, numeric=1, factors=2, levels=levels)
    assert_engines_agree(rc.svm, "y ~ .", data, probability=True)


@pytest.mark.parametrize(("rows", "columns"), [(30, 300), (600, 40), (1200, 8)])
def test_wide_and_tall_data(rows, columns):
    assert_engines_agree(rc.svm, "y ~ .", generated(1, rows, columns, classes=3), probability=True)
