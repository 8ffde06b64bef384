import psutil
import pytest

from pixelwright.service.presence import service_role
from tests.service.running import own_folders
from tests.support import free_port, wait_until


@pytest.fixture(autouse=True)
def _a_service_of_its_own(tmp_path, monkeypatch):
    """With its own files and port. One that a test has left in the background is ended."""
    for name, value in own_folders(tmp_path / "home").items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PIXELWRIGHT_SERVICE_PORT", str(free_port()))
    role = service_role()
    yield
    if role.taken() and (left := wait_until(role.report).process) != psutil.Process().pid:
        psutil.Process(left).kill()
        wait_until(lambda: not role.taken())
