import warnings
from pathlib import Path

import numpy as np
import pytest

import pyrclass as rc

_OUTSIDE_DATA = Path(__file__).parents[3] / "shared" / "data"


def assert_close(actual, expected, tolerance=1e-9):
    """Equal to `tolerance` of the largest expected value, with the same shape and gaps."""
    actual, expected = np.asarray(actual, float), np.asarray(expected, float)
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale)


def assert_engines_agree(model, formula, data, seed=1, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rc.PyrclassWarning)
        comparison = rc.compare_engines(model, formula, data, seed=seed, **options)
    assert comparison.equal, comparison.first_difference
    return comparison


def outside_file(name):
    """A data file that cannot be shipped with the project."""
    if not (_OUTSIDE_DATA / name).exists():
        pytest.skip(f"{name} is not shipped with the project, and is not on this machine")
    return _OUTSIDE_DATA / name
