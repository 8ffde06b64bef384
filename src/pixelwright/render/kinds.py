"""The kinds of picture, by the names that saved screens store."""

from typing import Any

from pixelwright.pixels.size import Size
from pixelwright.progress import Progress
from pixelwright.render.game.request import GameLoopRequest
from pixelwright.render.image import IMAGE
from pixelwright.render.kind import Kind, Rendering, RenderServices
from pixelwright.render.page import PAGE
from pixelwright.render.scene import SCENE
from pixelwright.render.text import TEXT


async def _draw_game(
    request: GameLoopRequest, size: Size, services: RenderServices, progress: Progress
) -> Rendering:
    from pixelwright.render.game.loop import draw_game

    return await draw_game(request, size, services, progress)


# It runs code, as the game tools do.
GAME = Kind(
    "pixoo_show_game", GameLoopRequest, _draw_game, lambda settings: settings.offers("game")
)

_ALL: tuple[Kind[Any], ...] = (TEXT, SCENE, IMAGE, PAGE, GAME)
KINDS = {kind.name: kind for kind in _ALL}
