"""The kinds of picture, by the names that saved screens store."""

from typing import Any

from pixelwright.render.game.loop import GAME
from pixelwright.render.image import IMAGE
from pixelwright.render.kind import Kind
from pixelwright.render.page import PAGE
from pixelwright.render.scene import SCENE
from pixelwright.render.text import TEXT

_ALL: tuple[Kind[Any], ...] = (TEXT, SCENE, IMAGE, PAGE, GAME)
KINDS = {kind.name: kind for kind in _ALL}
