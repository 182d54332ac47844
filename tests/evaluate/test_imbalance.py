import numpy as np
import pandas as pd
import pytest

import pyrclass as rc


@pytest.fixture
def mixed():
    random, rare = np.random.default_rng(1), np.arange(100) >= 88
    x = random.normal(size=100) + 10 * rare
    columns = {
        "x": x,
        "line": 1e6 * x,
        "count": pd.array(random.integers(0, 9, 100), "Int64"),
        "colour": pd.Categorical(np.where(rare, "red", "blue"), ["red", "green", "blue"]),
        "text": random.choice(["p", "q"], 100),
        "flag": rare,
        "day": pd.to_datetime(random.integers(0, 3, 100), unit="D"),
    }
    return pd.DataFrame(columns).assign(y=np.where(rare, "rare", "common")).set_axis(range(5, 105))


@pytest.mark.parametrize(
    ("draw", "ratio", "sizes"),
    [
        (rc.undersample, 1, [12, 12]),
        (rc.undersample, 0.5, [24, 12]),
        (rc.oversample, 1, [88, 88]),
        (rc.oversample, 0.1, [88, 12]),
        (rc.smote, 0.5, [88, 44]),
    ],
)
def test_class_sizes(mixed, draw, ratio, sizes):
    found = draw(mixed, "y", ratio=ratio, seed=1)
    assert found["y"].value_counts().sort_index().tolist() == sizes
    assert found.equals(draw(mixed, "y", ratio=ratio, seed=1))


def test_smote_interpolates_within_the_class_and_keeps_types(mixed):
    mixed.loc[104, "count"] = None
    found = rc.smote(mixed, "y")
    new, donors = found[100:], mixed.loc[93:103]
    assert found[:100].equals(mixed.reset_index(drop=True))
    assert new.notna().all(axis=None) and not new["x"].isin(donors["x"]).any()
    assert new["x"].between(donors["x"].min(), donors["x"].max()).all()
    np.testing.assert_allclose(new["line"], 1e6 * new["x"])
    assert (new["colour"] == "red").all() and new["flag"].all()


@pytest.mark.parametrize("columns", [["x", "count"], ["colour", "text"]])
def test_smote_on_columns_of_one_kind(mixed, columns):
    found = rc.smote(mixed[[*columns, "y"]], "y")
    assert len(found) == 176 and found.dtypes.equals(mixed.dtypes[found.columns])


@pytest.mark.parametrize("others", [[], ["colour"]])
@pytest.mark.parametrize("shared", [0, 0.1, -7e5 / 3])
def test_smote_keeps_a_value_that_both_parents_share_exactly(mixed, shared, others):
    data = mixed[["x", "y", *others]].assign(z=np.r_[rc.rnorm(88), [shared] * 12])
    assert (rc.smote(data, "y")["z"][100:] == shared).all()


@pytest.mark.parametrize("unit", [1e6, 1e200, 1e-200])
def test_smote_does_not_depend_on_units(mixed, unit):
    data = mixed[["x", "y"]].assign(z=rc.rnorm(100))
    plain, stretched = (rc.smote(data.assign(z=data["z"] * by), "y", seed=1) for by in (1, unit))
    np.testing.assert_allclose(stretched["x"], plain["x"])


def test_too_few_rows_or_classes(mixed):
    assert len(rc.smote(mixed[:90], "y")) == 176
    with pytest.raises(rc.DataError, match="two complete rows of the class 'rare'"):
        rc.smote(mixed[:89], "y")
    with pytest.raises(rc.DataError, match="two classes or more, but has 'common'"):
        rc.oversample(mixed[:88], "y")


def test_class_weights(mixed):
    assert rc.class_weights(mixed["y"]).to_dict() == {"common": 50 / 88, "rare": 50 / 12}
    totals = rc.class_weights(mixed["y"], per_row=True).groupby(mixed["y"]).sum()
    assert totals.tolist() == pytest.approx([50, 50])
