"""The panel tools and resources, in the order that they are listed."""

from pixelwright.tools.declaration import AnyTool, Resource
from pixelwright.tools.panel.design_brief import DESIGN_BRIEF
from pixelwright.tools.panel.display_text import DISPLAY_TEXT
from pixelwright.tools.panel.reference import REFERENCE
from pixelwright.tools.panel.render_html import RENDER_HTML

TOOLS: list[AnyTool] = [DISPLAY_TEXT, RENDER_HTML, DESIGN_BRIEF]
RESOURCES: list[Resource] = [*REFERENCE]
