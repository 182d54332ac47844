"""What an earlier release saved still opens, and predicts as it did."""

import json

import pytest

import pyrclass as rc
from tests.io.write_saved import CURRENT, SAVED, predictions
from tests.support.checks import assert_close

STEMS = sorted(path.stem for path in SAVED.glob("*.pyrclass"))


def test_every_model_has_a_file_of_the_current_format():
    assert set(CURRENT) <= set(STEMS), "Run python -m tests.io.write_saved"


@pytest.mark.parametrize("stem", STEMS)
def test_a_stored_model_opens_whole(stem):
    fit = rc.load(SAVED / f"{stem}.pyrclass")
    found, stored = predictions(fit), json.loads((SAVED / f"{stem}.json").read_text())
    assert found.keys() == stored.keys()
    for kind, values in stored.items():
        if kind == "predicted" and fit.levels is not None:
            assert found[kind] == values
        else:
            assert_close(found[kind], values)
    assert fit.model == stem.partition("-")[0]
    assert len(fit.training) == len(fit.predict()) == 100
    assert str(fit) and len(fit.tidy())
