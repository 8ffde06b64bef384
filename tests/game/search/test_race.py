"""Without a `budget`, a rival search joins in, and whichever reaches the goal first answers."""

import os
import socket
import threading

import pytest

from tests.game.engine_support import write_game
from tests.game.search.searching import Explorer
from tests.support import connect

pytestmark = pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="it needs a second core")


@pytest.fixture
def shut_for_the_first(tmp_path):
    """A game whose door opens in every process but the first that runs it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def answer():
            for reply in (b"no", *[b"yes"] * 20):
                try:
                    with listener.accept()[0] as connection:
                        connection.sendall(reply)
                except OSError:
                    return

        threading.Thread(target=answer, daemon=True).start()
        setup = f"""
            import socket
            g.open = socket.create_connection({listener.getsockname()}).recv(3) == b"yes"
            g.x = 0
        """
        yield write_game(tmp_path, "g.x += g.open and pyxel.btn(pyxel.KEY_D)", setup=setup)


async def test_a_rival_answers_where_the_first_search_is_stuck(explorer, shut_for_the_first):
    result = await explorer.solves(shut_for_the_first, "g.x == 5", budget=None)
    assert result["searched"]["processes"] == 2


async def test_one_worker_has_no_rival(shut_for_the_first):
    async with connect({"PIXELWRIGHT_GAME_WORKERS": 1}) as client:
        question = {"goal": "g.x == 5", "budget": None, "seconds": 2}
        result = await Explorer(client).explore(shut_for_the_first, **question)
    assert (result["verdict"], result["searched"]["processes"]) == ("unknown", 1)
