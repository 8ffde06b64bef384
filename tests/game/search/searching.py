"""Short ways to search through a real client."""

from tests.game.engine_support import Player
from tests.support import REPO, fields_of

GAMES = REPO / "tests" / "game" / "search" / "games"
# A search ends when it has its answer, so a generous limit costs nothing.
ENOUGH_SECONDS = 600
# Only `budget` decides a result, so that no test depends on the machine.
ENOUGH_FRAMES = 200_000


class Explorer(Player):
    async def explore(self, script=None, **arguments):
        start = {"script": str(GAMES / script)} if script else {}
        request = {"random_seed": 1, "seconds": ENOUGH_SECONDS, "budget": ENOUGH_FRAMES}
        request |= start | arguments
        return fields_of(await self.client.call_tool("explore", request))

    async def replay(self, script, result, found=None, **arguments):
        """`run`, with the input of the result or of one of its findings."""
        route = found or result
        arguments.update(inputs=route["inputs"], random_seed=result["seed"])
        return await self.run(GAMES / script, route["frames"], keep_files=False, **arguments)

    async def solves(self, script, goal, **arguments):
        """The result, once `run` has replayed its route."""
        result = await self.explore(script, goal=goal, **arguments)
        assert result["found"], result["summary"]
        replayed = await self.replay(script, result, expect=[goal], args=arguments.get("args"))
        assert replayed["ok"], replayed["summary"]
        return result
