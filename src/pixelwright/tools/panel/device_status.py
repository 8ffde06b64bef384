"""`pixoo://device/status`"""

from collections.abc import Mapping

from pixelwright.panel.state import DeviceState
from pixelwright.tools.declaration import Call, Resource
from pixelwright.wording import compact_json


async def read_status(values: Mapping[str, str], call: Call) -> str:
    panels = call.services.panels
    panel = panels.find()
    state = await panel.read_state() if panel else DeviceState(reachable=False)
    status = {
        **state.to_json(),
        "displaySize": panels.size().width,
        "configuredIp": call.settings.pixoo_ip or (panel and panel.address.given),
    }
    if panel and panel.viewer_url:
        status["viewerUrl"] = panel.viewer_url
    if call.settings.named_panels:
        status["panels"] = [
            {"name": named.name, "address": named.given, "displaySize": named.size.width}
            for named in call.settings.panels
        ]
    return compact_json(status)


DEVICE_STATUS = Resource(
    uri="pixoo://device/status",
    name="device-status",
    description="The default panel now: reachable, channel, brightness, screen, size and address.",
    read=read_status,
    cache_seconds=0,
)
