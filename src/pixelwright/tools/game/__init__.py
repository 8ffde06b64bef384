"""The game tools and resources, in the order that they are listed."""

from pixelwright.tools.declaration import AnyTool, Resource
from pixelwright.tools.game.diff_frames import DIFF_FRAMES
from pixelwright.tools.game.explore import EXPLORE
from pixelwright.tools.game.play import PLAY
from pixelwright.tools.game.playtest import PLAYTEST
from pixelwright.tools.game.pyxel_info import PYXEL_INFO
from pixelwright.tools.game.readers import READ_AUDIO, READ_IMAGE, READ_PALETTE, READ_TILEMAP
from pixelwright.tools.game.resources import RESOURCES_BY_KEY
from pixelwright.tools.game.run import RUN
from pixelwright.tools.game.validate import VALIDATE

TOOLS: list[AnyTool] = [
    VALIDATE,
    RUN,
    PLAY,
    EXPLORE,
    PLAYTEST,
    READ_PALETTE,
    READ_IMAGE,
    READ_TILEMAP,
    READ_AUDIO,
    DIFF_FRAMES,
    PYXEL_INFO,
]
RESOURCES: list[Resource] = [*RESOURCES_BY_KEY.values()]
