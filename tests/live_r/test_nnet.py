import numpy as np
import pytest

import pyrclass as rc
from tests.support.checks import assert_engines_agree
from tests.support.generate import generated, varied

pytestmark = pytest.mark.live_r


def generated_problem(seed):
    random = np.random.default_rng([seed, 2])
    kind = ["classes", "classes", "linout", "classes", "logistic", "entropy"][seed % 6]
    data = varied(seed, missing=0.02 * (seed % 2), **({} if kind == "classes" else {"classes": 0}))
    if kind in ("logistic", "entropy"):
        data["y"] = (data["y"] / 4 + 0.5).clip(0, 1)
    size = int(random.integers(0, 5))
    options = {
        "size": size,
        "skip": not size or random.random() < 0.3,
        "linout": kind == "linout",
        "entropy": kind == "entropy",
        "decay": random.choice([0, 0, 1e-3, 0.3]),
        "rang": random.choice([0.7, 0.1, 5]),
        "maxit": int(random.choice([0, 1, 2, 40, 100, 100, 100, 250])),
        "weights": random.uniform(0, 3, len(data)) if random.random() < 0.3 else None,
    }
    return data, options


@pytest.mark.parametrize("seed", range(108))
def test_generated_data(seed):
    data, options = generated_problem(seed)
    assert_engines_agree(rc.nnet, "y ~ .", data, seed, **options)


def test_given_weights_a_mask_and_a_decay_for_each_weight():
    random = np.random.default_rng(1)
    options = {
        "wts": random.normal(size=17),
        "mask": np.arange(17) % 3 > 0,
        "decay": random.random(17),
    }
    assert_engines_agree(rc.nnet, "y ~ .", generated(1, classes=3), size=2, **options)


def test_rows_shared_among_threads(monkeypatch):
    monkeypatch.setenv("PYRCLASS_THREADS", "3")
    assert_engines_agree(rc.nnet, "y ~ .", generated(2, 30_001, 40, classes=3), size=8, maxit=4)


@pytest.mark.parametrize("scale", [1e-90, 1e8, 1e90])
def test_extreme_scales(scale):
    data = generated(3, classes=3)
    assert_engines_agree(rc.nnet, "y ~ .", data.assign(x1=data["x1"] * scale), size=2, skip=True)
