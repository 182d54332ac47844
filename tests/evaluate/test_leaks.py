import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.checks import outside_file
from tests.support.generate import generated


@pytest.mark.parametrize("blanks_are_missing", [True, False])
@pytest.mark.parametrize(
    ("file", "formula", "flagged"),
    [
        ("olive.csv", "factor(area) ~ .", ["Unnamed: 0"]),
        ("olive.csv", "region ~ .", ["Unnamed: 0", "area"]),
        ("spam.csv", "spam ~ .", ["category"]),
        ("titanic.csv", "survived ~ .", ["row.names", "name", "boat"]),
    ],
)
def test_the_lectures_leaks_and_nothing_else(file, formula, flagged, blanks_are_missing):
    data = pd.read_csv(outside_file(file), keep_default_na=blanks_are_missing, na_values="NA")
    assert rc.check_leaks(formula, data).flagged == flagged


@pytest.mark.parametrize(
    ("name", "response"),
    [
        ("iris", "Species"),
        ("titanic", "survived"),
        ("spam", "type"),
        ("tips", "tip"),
        ("vertebrates", "group"),
    ],
)
def test_honest_predictors_pass(name, response):
    assert rc.check_leaks(f"{response} ~ .", rc.datasets.load(name)).flagged == []


def test_planted_leaks_are_found():
    data, random = generated(1, 400, factors=1), np.random.default_rng(1)
    yes = data["y"] == "c1"
    leaks = {
        "number": random.permutation(400) + 1000,
        "code": [f"k{i}" for i in range(400)],
        "copy": yes.map({True: "<t>", False: "f"}),
        "refund": np.where(yes, 1 + random.random(400), 0),
        "filled in later": np.where(yes, random.random(400), np.nan),
    }
    found = rc.check_leaks("y ~ .", data.assign(**leaks))
    assert found.flagged == list(leaks)
    assert found.table.loc[["number", "code"], "problem"].tolist() == ["identifier"] * 2
    assert "'copy': gives the response away (alone removes 100% of the errors)" in str(found)
    assert len(found.plot().patches) == 9


def test_a_transformed_numeric_response_is_found():
    data = generated(1, 300, classes=0)
    assert rc.check_leaks("y ~ .", data.assign(later=np.exp(data["y"]))).flagged == ["later"]
    assert rc.check_leaks("y ~ poly(z, 2)", data.assign(z=data["y"])).flagged == ["poly(z, 2)"]
