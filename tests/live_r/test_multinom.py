import numpy as np
import pytest

import pyrclass as rc
from tests.support.checks import assert_close, assert_engines_agree
from tests.support.generate import generated, varied

pytestmark = [pytest.mark.live_r, pytest.mark.filterwarnings("ignore::pyrclass.RDefectWarning")]


def generated_problem(seed):
    random = np.random.default_rng([seed, 2])
    data = varied(seed, missing=0.02 * (seed % 2))
    formula = ["y ~ .", "y ~ .", "y ~ . - 1", "y ~ . + I(2 * x1)", "y ~ .^2", "y ~ 1", "y ~ ."]
    options = {
        "decay": random.choice([0, 0, 0, 0.1]),
        "weights": random.integers(0, 4, len(data)) if random.random() < 0.3 else None,
        "hess": True,
    }
    return formula[seed % 7], data, options


@pytest.mark.parametrize("seed", range(105))
def test_generated_data(seed):
    formula, data, options = generated_problem(seed)
    both = assert_engines_agree(rc.multinom, formula, data, seed, **options)
    assert_close(both.native.standard_errors, both.r.standard_errors, 1e-6)


@pytest.mark.parametrize(("rows", "columns"), [(20, 40), (20_000, 8)])
def test_wide_and_tall_data(rows, columns):
    assert_engines_agree(rc.multinom, "y ~ .", generated(1, rows, columns, classes=3))


@pytest.mark.parametrize("noise", [1e-9, 1e-6])
def test_the_rank_of_nearly_collinear_columns(noise):
    data = generated(2, numeric=4)
    data["x4"] = data["x1"] + noise * data["x4"]
    both = assert_engines_agree(rc.multinom, "y ~ .", data)
    assert both.native.rank == 4 + (noise > 1e-7)
