import numpy as np
import pytest

import pyrclass as rc
from tests.support.checks import assert_engines_agree
from tests.support.forests import forest_case

pytestmark = pytest.mark.live_r


# Case 2093 has a leaf without rows.
@pytest.mark.parametrize("seed", [*range(306), 2093])
def test_generated_forests(seed):
    formula, data, options = forest_case(seed)
    comparison = assert_engines_agree(rc.random_forest, formula, data, seed, **options)
    ours, theirs = comparison.native.record, comparison.r.record
    np.testing.assert_array_equal(ours.trees.point, theirs.trees.point)
    np.testing.assert_array_equal(ours.permutation, theirs.permutation)
