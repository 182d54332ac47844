import pytest


@pytest.fixture(autouse=True)
def native_by_default(clean_slate, monkeypatch):
    monkeypatch.setenv("PYRCLASS_ENGINE", "native")
