import os
import shutil
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from tests.emulated import emulator
from tests.game.engine_support import games, games_both_ways
from tests.render.web import json_server

__all__ = ["games", "games_both_ways"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# On Windows, platformdirs keeps data, cache and state under this one folder.
_WINDOWS_HOME = "WIN_PD_OVERRIDE_LOCAL_APPDATA"
_OUR_PREFIXES = (
    "PIXOO_",
    "PIXELWRIGHT_",
    "MCP_",
    "OAUTH_",
    "OTEL_",
    "STORAGE_",
    "SUPABASE_",
    "CLOUDFLARE_",
    "LOG_",
    "LOGS_",
)


def pytest_configure(config):
    """Keep the developer's own panel, settings and saved screens out of the tests' reach."""
    for name in list(os.environ):
        ours = name.startswith(_OUR_PREFIXES) and not name.startswith("PIXELWRIGHT_TEST_")
        if ours or name.lower().endswith("_proxy"):
            del os.environ[name]
    home = tempfile.mkdtemp(prefix="pixelwright-tests-")
    config.add_cleanup(lambda: shutil.rmtree(home, ignore_errors=True))
    for kind in ("DATA", "CACHE", "STATE"):
        os.environ[f"XDG_{kind}_HOME"] = os.path.join(home, kind.lower())
    os.environ[_WINDOWS_HOME] = home


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """The tests wait on other processes a good deal, and xdist would count only physical cores."""
    return min((os.cpu_count() or 1) + 1, 8)


@pytest.fixture(autouse=True)
def _away_from_dotenv(tmp_path, monkeypatch):
    """A developer's ./.env may name a real panel."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def _no_memory_of_earlier_panels(tmp_path_factory, monkeypatch):
    """An emulator may get the port of an earlier one, and so its record of what it shows."""
    folder = str(tmp_path_factory.mktemp("state"))
    monkeypatch.setenv("XDG_STATE_HOME", folder)
    monkeypatch.setenv(_WINDOWS_HOME, folder)


@pytest.fixture
def panel():
    with emulator() as emulated:
        yield emulated


@pytest.fixture
def web():
    with json_server() as server:
        yield server
