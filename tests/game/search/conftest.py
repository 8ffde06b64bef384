import pytest

from tests.game.search.searching import Explorer
from tests.support import connect


@pytest.fixture(scope="module")
async def explorer(anyio_backend):
    async with connect() as client:
        yield Explorer(client)
