import pytest

import pyrclass as rc
from tests.support.process import run_python


def test_the_native_engine_is_refused():
    with pytest.raises(rc.EngineError, match="no native engine"):
        rc.c50("Species ~ .", rc.datasets.load("iris"), engine="native")


def test_without_r_it_says_what_it_needs():
    code = """
        import sys
        sys.modules["rpy2"] = None
        import pyrclass as rc
        try:
            rc.c50("Species ~ .", rc.datasets.load("iris"))
        except rc.EngineError as error:
            print(error)
    """
    message = run_python(code)
    assert "needs R and its package C50" in message and 'preset="c45"' in message
