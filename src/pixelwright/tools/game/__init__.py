"""The game tools and resources, in the order that they are listed."""

from pixelwright.tools.declaration import AnyTool, Resource
from pixelwright.tools.game.play import PLAY
from pixelwright.tools.game.run import RUN

TOOLS: list[AnyTool] = [RUN, PLAY]
RESOURCES: list[Resource] = []
