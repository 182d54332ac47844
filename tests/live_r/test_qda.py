import numpy as np
import pytest

import pyrclass as rc
from tests.support.checks import assert_engines_agree
from tests.support.generate import generated, varied

pytestmark = pytest.mark.live_r


@pytest.mark.parametrize("seed", range(110))
def test_generated_data(seed):
    data = varied(seed, rows=600, levels=2, missing=0.02 * (seed % 2))
    shares = np.random.default_rng(seed).dirichlet([5] * len(data["y"].cat.categories))
    options = {
        "prior": shares if seed % 3 == 0 else None,
        "method": "mle" if seed % 5 == 0 else "moment",
        "cv": seed % 4 == 0,
    }
    assert_engines_agree(rc.qda, "y ~ .", data, seed, **options)


def test_nearly_collinear_columns():
    data = generated(1, 2000, 4)
    assert_engines_agree(rc.qda, "y ~ .", data.assign(x4=data["x1"] + 1e-4 * data["x4"]))


def test_many_columns_on_threads():
    assert_engines_agree(rc.qda, "y ~ .", generated(2, 3000, 150, classes=3))
