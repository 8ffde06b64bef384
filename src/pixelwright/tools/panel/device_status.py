"""`pixoo://device/status`"""

import asyncio
from collections.abc import Mapping

from pixelwright.panel.state import DeviceState
from pixelwright.pixels.size import Size
from pixelwright.tools.declaration import Call, Resource
from pixelwright.wording import compact_json


async def read_status(values: Mapping[str, str], call: Call) -> str:
    panels = call.services.panels
    panel = panels.find()
    state = await panel.read_state() if panel else DeviceState(reachable=False)
    status = {
        **state.to_json(),
        **_sizes(await panels.size()),
        "configuredIp": call.settings.pixoo_ip or (panel and panel.address.given),
    }
    if panel and panel.viewer_url:
        status["viewerUrl"] = panel.viewer_url
    if call.settings.named_panels:
        named = call.settings.panels
        sizes = await asyncio.gather(*(panels.size(each.name) for each in named))
        status["panels"] = [
            {"name": each.name, "address": each.given, **_sizes(size)}
            for each, size in zip(named, sizes, strict=True)
        ]
    return compact_json(status)


def _sizes(size: Size) -> dict[str, int]:
    return {"displaySize": size.width, "displayWidth": size.width, "displayHeight": size.height}


DEVICE_STATUS = Resource(
    uri="pixoo://device/status",
    name="device-status",
    description="The default panel now: reachable, channel, brightness, screen, size and address.",
    read=read_status,
    cache_seconds=0,
)
