import numpy as np
import pytest

import pyrclass as rc
from tests.support.checks import assert_close, assert_engines_agree
from tests.support.generate import generated, varied

pytestmark = pytest.mark.live_r


def assert_predict_alike(comparison, data, aggregation):
    for type in ("class", "prob") if comparison.r.levels is not None else ("response",):
        streams = rc.Rng(1), rc.Rng(1)
        native, r = (
            fit.predict(data, type, aggregation=aggregation, seed=stream)
            for fit, stream in zip((comparison.native, comparison.r), streams, strict=True)
        )
        if type == "class":
            assert native.tolist() == r.tolist()
        else:
            assert_close(native, r)
        assert np.array_equal(streams[0].random_seed, streams[1].random_seed)


@pytest.mark.parametrize("seed", range(100))
def test_generated_data(seed):
    shape = {"classes": 0} if seed % 3 == 0 else {}
    data = varied(seed, rows=40 + seed, missing=0.08 * (seed % 2), **shape)
    options = [{}, {"ns": 30}, {"ns": 150}, {"maxdepth": 2}, {"usesurrogate": 1, "minsplit": 9}]
    options = options[seed % 5] | {"na_action": "omit" if seed % 4 == 1 else "rpart"}
    options |= {"nbagg": 10, "coob": True} if seed % 7 < 2 else {"nbagg": 1 + seed % 4}
    newdata = data.head(30).mask(np.random.default_rng(seed).random(data.head(30).shape) < 0.4)
    comparison = assert_engines_agree(rc.bagging, "y ~ .", data, seed, newdata=newdata, **options)
    aggregation = ("average", "weighted")[seed // 2 % 2]
    assert_predict_alike(comparison, None if seed % 7 == 0 else newdata.head(8), aggregation)


@pytest.mark.parametrize("aggregation", ["majority", "average", "weighted"])
def test_single_rows_and_samples_without_the_last_class(aggregation):
    data = generated(1, 7).assign(y=list("abababc"))
    comparison = assert_engines_agree(rc.bagging, "y ~ .", data, 1, nbagg=25, coob=True)
    samples = comparison.r.bindx
    assert (samples.nunique() == 6).any() and not (samples == 7).any().all()
    assert_predict_alike(comparison, None, aggregation)
    assert_predict_alike(comparison, data.head(1), aggregation)


def test_data_large_enough_for_threads():
    assert_engines_agree(rc.bagging, "y ~ .", generated(1, 3000, classes=3, decimals=2), nbagg=4)
