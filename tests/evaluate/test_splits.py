from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyrclass as rc
from tests.support.plain_r import reference

R = reference("evaluation")
SPECIES = rc.datasets.load("iris")["Species"].set_axis([f"row {i}" for i in range(150)])
SPLITTERS = [rc.create_data_partition, rc.create_folds, rc.create_multi_folds, rc.group_folds]


def test_splits_are_carets_rows_as_labels():
    rc.set_seed(1)
    assert rc.create_data_partition(SPECIES, 0.7).equals(SPECIES.index[R["partition"]])
    assert rc.create_folds(SPECIES, 5, list=False, seed=1).tolist() == R["folds"]
    folds = rc.create_folds(rc.datasets.load("tips")["tip"].to_numpy() - 3, 4, seed=1)
    assert {name: rows.tolist() for name, rows in folds.items()} == R["numeric_folds"]


@given(st.lists(st.sampled_from("abc"), min_size=8, max_size=40), st.integers(2, 9))
def test_folds_hold_each_row_out_once_and_share_each_class_evenly(classes, k):
    y = pd.Series(["d"] * k + classes)
    folds = rc.create_folds(y, k, seed=1)
    assert sorted(np.concatenate(list(folds.values()))) == list(y.index)
    assert all(y.drop(folds[name]).index.equals(folds.train[name]) for name in folds)
    counts = pd.DataFrame([y[rows].value_counts() for rows in folds.values()]).fillna(0)
    assert (counts.max() - counts.min() <= 1).all()


def test_groups_stay_whole():
    group = pd.Series(np.arange(60) % 12)
    for k, count in [(4, 4), (None, 12)]:
        folds = rc.group_folds(group, k, balanced=True)
        assert [group[rows].nunique() for rows in folds.test.values()] == [12 // count] * count
        assert all(set(group[folds[name]]).isdisjoint(group[folds.test[name]]) for name in folds)


def test_bootstrap_and_leave_one_out_hold_out_the_other_rows():
    for name, rows in (samples := rc.bootstrap(SPECIES, 3)).items():
        assert len(rows) == 150 and set(samples.test[name]) == set(SPECIES.index) - set(rows)
    folds = rc.leave_one_out(SPECIES.to_frame())
    assert folds.test["Fold002"].tolist() == ["row 1"] and len(folds["Fold002"]) == 149
    assert str(folds).startswith("150 splits of 150 rows, each listing its training rows")


@pytest.mark.parametrize("split", [*SPLITTERS, rc.bootstrap, rc.leave_one_out])
def test_a_duplicate_index_is_refused_with_the_remedy(split):
    with pytest.raises(rc.DataError, match=r"repeats 'row 0'.*reset_index\(drop=True\)"):
        split(pd.concat([SPECIES, SPECIES[:1]]))


@pytest.mark.parametrize("split", SPLITTERS)
def test_missing_values_are_refused(split):
    with pytest.raises(rc.DataError, match="missing in 50 rows"):
        split(SPECIES.where(SPECIES != "setosa"))


def test_repeated_folds_are_refused_by_their_number_too(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**8))
    with pytest.raises(rc.DataError, match="Lower times"):
        rc.create_multi_folds(SPECIES, 150, 1000)
