import sys

import pytest

from tests.support.process import run_python


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
@pytest.mark.parametrize(("target", "rounds"), [("formula", 3000), ("archive", 20), ("rds", 8)])
def test_damaged_input_gives_a_result_or_our_own_error(target, rounds):
    code = f"from tests.io.fuzz import main; main({target!r}, {rounds})"
    assert run_python(code, PYRCLASS_THREADS=1, OPENBLAS_NUM_THREADS=1) == ""
