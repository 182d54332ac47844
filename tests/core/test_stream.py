import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from pyrclass.core.max_col import max_col
from tests.support.plain_r import reference

WEIGHTS = [1, 1, 2, 2, 3, 0, 3, 5, 1, 2, 2, 8]


@pytest.mark.parametrize("jit", ["always", "never"])
@pytest.mark.parametrize("kind", ["rejection", "rounding"])
def test_a_script_follows_r_draw_for_draw(kind, jit, monkeypatch):
    monkeypatch.setenv("PYRCLASS_JIT", jit)
    rng = rc.Rng(42, kind)

    def sample(n, *args, **options):
        return rc.sample(range(1, n + 1), *args, seed=rng, **options)

    drawn = {
        "pool": sample(150, 100),
        "replace": sample(70000, 50, True),
        "power_of_two": sample(65536, 20, True),
        "large": sample(20_000_000, 20),
        "weighted": sample(12, 8, prob=WEIGHTS),
        "weighted_replace": sample(12, 40, True, WEIGHTS),
        "alias": sample(300, 40, True, 1 + np.arange(1, 301) % 7),
        "uniform": rc.runif(700, -1, 3, seed=rng),
        "normal": rc.rnorm(50, 2, 3, seed=rng),
        "ties": 1 + max_col(np.outer(np.arange(1.0, 41), np.arange(1, 6)) % 3, rng),
        "state": rng.random_seed,
    }
    assert {name: values.tolist() for name, values in drawn.items()} == reference("stream")[kind]


def test_a_private_seed_leaves_the_global_stream_alone():
    rc.set_seed(42)
    rc.runif(5, seed=42)
    assert rc.sample(range(1, 151), 100).tolist() == reference("stream")["rejection"]["pool"]


def test_sampling_an_index_gives_labels():
    index = pd.Index([f"row {number}" for number in range(1, 151)])
    expected = [f"row {number}" for number in reference("stream")["rejection"]["pool"]]
    assert rc.sample(index, 100, seed=42).tolist() == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((150, 3), "needs a sequence"),
        (([1, 2], 3), "replace=True"),
        (([1, 2], 1, False, [1]), "one weight for each"),
        (([1, 2], 2, False, [1, 0]), "too few"),
    ],
)
def test_bad_samples(arguments, message):
    with pytest.raises(rc.ArgumentError, match=message):
        rc.sample(*arguments)
