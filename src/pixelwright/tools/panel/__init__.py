"""The panel tools and resources, in the order that they are listed."""

from pixelwright.tools.declaration import AnyTool, Resource

TOOLS: list[AnyTool] = []
RESOURCES: list[Resource] = []
