import numpy as np
import pytest

import pyrclass as rc
from pyrclass.trees.sizing import best_position, position_of_size

SIZES = np.array([9, 6, 4, 2, 1])
ERRORS = np.array([10.0, 10.0, 12.0, 12.5, 30.0])
SPREADS = np.array([5.0, 2.0, 1.0, 1.0, 1.0])


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("rule", "size"), [("min", 6), ("1se", 4)])
def test_the_smallest_good_tree_is_chosen_in_any_order(step, rule, size):
    sizes = SIZES[::step]
    assert sizes[best_position(sizes, ERRORS[::step], SPREADS[::step], rule)] == size


def test_a_skipped_size_gives_the_next_larger_tree():
    with pytest.warns(rc.PyrclassWarning, match="from 9 to 6"):
        assert position_of_size(SIZES, 7) == 0
