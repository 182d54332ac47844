import functools
import os
import signal

import matplotlib
import pytest
from hypothesis import settings

import pyrclass as rc

# A shell's background job starts with Ctrl-C ignored, and the tests of Ctrl-C would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
matplotlib.use("Agg")
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@functools.cache
def r_problem():
    report = rc.doctor()
    return report.problem or " ".join(report.tidy()["problem"]).strip()


def pytest_runtest_setup(item):
    if item.get_closest_marker("live_r") and r_problem():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(r_problem())


@pytest.fixture(autouse=True)
def clean_slate(monkeypatch):
    for setting in ("PYRCLASS_ENGINE", "PYRCLASS_R_DEFECTS"):
        monkeypatch.delenv(setting, raising=False)
    rc.set_seed(20240101)
    yield
    from matplotlib import pyplot

    pyplot.close("all")


@pytest.fixture(params=["native", pytest.param("r", marks=pytest.mark.live_r)])
def engine(request):
    return request.param
