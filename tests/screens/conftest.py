import pytest

from tests.emulated import emulator
from tests.screens.web import json_server


@pytest.fixture(autouse=True)
def _no_memory_of_earlier_panels(tmp_path_factory, monkeypatch):
    """An emulator may get the port of an earlier one, and so its record of what it shows."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def panel():
    with emulator() as emulated:
        yield emulated


@pytest.fixture
def web():
    with json_server() as server:
        yield server
