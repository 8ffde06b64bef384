import pytest

from pixelwright.game.process.pool import Games
from tests.game.search.searching import Explorer
from tests.support import connect, settings_for


@pytest.fixture(scope="module")
async def explorer(anyio_backend):
    async with connect() as client:
        yield Explorer(client)


@pytest.fixture(scope="module")
async def pool(anyio_backend):
    games = Games(settings_for())
    yield games
    await games.aclose()
