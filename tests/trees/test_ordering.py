import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pyrclass.trees.ordering import (
    MISSING_RANK,
    ROW_BITS,
    ROW_MASK,
    divide,
    select,
    sorted_entries,
)

rows = st.lists(st.tuples(st.sampled_from([np.nan, -np.inf, -0.0, 0, 1, 2.5]), st.booleans()))


@given(rows)
def test_lists_are_sorted_stably_and_stay_so(pairs):
    values = np.array([value for value, _ in pairs], float)
    first = np.array([flag for _, flag in pairs], np.uint8)
    entries = sorted_entries(values[None])[0]
    order = np.argsort(values, kind="stable")
    ranks = np.where(np.isnan(values), MISSING_RANK, np.unique(values, return_inverse=True)[1])
    assert (entries & ROW_MASK).tolist() == order.tolist()
    assert (entries >> ROW_BITS).tolist() == ranks[order].tolist()

    ahead, behind = order[first[order] == 1].tolist(), order[first[order] == 0].tolist()
    spare = np.empty(len(values) + 1, np.int64)
    assert (spare[: select(entries, first, spare)] & ROW_MASK).tolist() == ahead
    assert divide(entries, 0, len(values), first, spare) == len(ahead)
    assert (entries & ROW_MASK).tolist() == ahead + behind
