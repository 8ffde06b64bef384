"""The panel tools and resources, in the order that they are listed."""

from pixelwright.tools.declaration import AnyTool, Resource
from pixelwright.tools.panel.design_brief import DESIGN_BRIEF
from pixelwright.tools.panel.display_text import DISPLAY_TEXT
from pixelwright.tools.panel.reference import REFERENCE

TOOLS: list[AnyTool] = [DISPLAY_TEXT, DESIGN_BRIEF]
RESOURCES: list[Resource] = [*REFERENCE]
