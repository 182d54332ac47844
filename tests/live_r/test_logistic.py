import numpy as np
import pytest

import pyrclass as rc
from tests.support.checks import assert_engines_agree
from tests.support.generate import generated, varied

pytestmark = pytest.mark.live_r


@pytest.mark.parametrize("seed", range(120))
def test_generated_data(seed):
    data = varied(seed, classes=2, missing=0.03 * (seed % 2))
    random = np.random.default_rng(seed)
    weights = [None, random.integers(0, 4, len(data)), random.random(len(data)) * 3][seed % 3]
    extras = ["", " + I(2 * x1 + 1)", " + offset(x1^2 / 4)", " - 1", " + I(x1^3)"][seed % 5]
    interaction = " + x1:f1" if seed % 7 == 0 and "f1" in data else ""
    assert_engines_agree(rc.logistic, f"y ~ .{interaction}{extras}", data, weights=weights)


@pytest.mark.parametrize("shift", [1e2, 1e3, 1e5])
def test_columns_on_both_sides_of_what_a_cross_product_can_take(shift):
    data = generated(3, 300)
    assert_engines_agree(rc.logistic, "y ~ .", data.assign(x1=data["x1"] + shift))


@pytest.mark.parametrize(("rows", "columns"), [(30, 50), (20_000, 8), (15_000, 60)])
def test_wide_and_tall_data(rows, columns):
    data = generated(1, rows, columns)
    assert_engines_agree(rc.logistic, "y ~ .", data.assign(x1=data["x1"] + 100))
