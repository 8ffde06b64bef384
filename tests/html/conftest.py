import pytest

from tests.html.browsing import FULL, SHELL, open_studio


@pytest.fixture(scope="module")
async def studio():
    """The headless shell, shared by a module's tests."""
    async with open_studio(SHELL) as opened:
        yield opened


@pytest.fixture(scope="module", params=[SHELL, FULL], ids=["beginFrame", "screenshot"])
async def either(request):
    """Each way to capture, on the browser that users get it with."""
    async with open_studio(request.param) as opened:
        yield opened
