"""The panel tools and resources, in the order that they are listed."""

from pixelwright.tools.declaration import AnyTool, Resource
from pixelwright.tools.panel.control_device import CONTROL_DEVICE
from pixelwright.tools.panel.design_brief import DESIGN_BRIEF
from pixelwright.tools.panel.device_status import DEVICE_STATUS
from pixelwright.tools.panel.discover_devices import DISCOVER_DEVICES
from pixelwright.tools.panel.overlay_text import OVERLAY_TEXT
from pixelwright.tools.panel.playlist import PLAYLIST
from pixelwright.tools.panel.reference import REFERENCE
from pixelwright.tools.panel.render_tools import RENDER_TOOLS

TOOLS: list[AnyTool] = [
    *RENDER_TOOLS.values(),
    PLAYLIST,
    OVERLAY_TEXT,
    CONTROL_DEVICE,
    DISCOVER_DEVICES,
    DESIGN_BRIEF,
]
RESOURCES: list[Resource] = [DEVICE_STATUS, *REFERENCE]
