"""`pixoo_discover_devices`: the panels on this network."""

from pydantic import Field

from pixelwright.addresses import parse_address
from pixelwright.models import CamelRequest, CamelResult
from pixelwright.panel.network import resolve
from pixelwright.panel.pixoo.discovery import FoundPanel, ask_cloud, ask_subnet, parse_subnet
from pixelwright.settings import Settings
from pixelwright.tools.declaration import Call, Reply, Tool
from pixelwright.wording import counted, escape_markdown


class DiscoverRequest(CamelRequest):
    timeout_ms: int = Field(5000, ge=1000, le=30000, description="1000-30000. Default 5000.")
    subnet: str | None = Field(
        None, description="Ask each address of this network, not the cloud: 192.168.1.0/24."
    )


class DiscoverResult(CamelResult):
    devices: list[FoundPanel]
    configured_ip: str | None = None
    configured_ip_found: bool | None = None


async def discover_devices(request: DiscoverRequest, call: Call) -> Reply[DiscoverResult]:
    seconds = request.timeout_ms / 1000
    if request.subnet:
        devices = await ask_subnet(parse_subnet(request.subnet), seconds)
    else:
        devices = await ask_cloud(call.settings.discovery_url, seconds)
    result = DiscoverResult(devices=devices, configured_ip=call.settings.pixoo_ip)
    lines = [f"Found {counted(len(devices), 'device')}."]
    lines += map(_describe, devices)
    # Asking a subnet tells no panel's MAC or id.
    if result.configured_ip and not (
        request.subnet and parse_address(result.configured_ip).discovered
    ):
        result.configured_ip_found = await _is_among(result.configured_ip, devices, seconds)
        among = "among them" if result.configured_ip_found else "not among them"
        lines.append(f"\nPIXOO_IP is {escape_markdown(result.configured_ip)}, which is {among}.")
    return Reply(result, "\n".join(lines), notices=_advice(result, request, call.settings))


async def _is_among(given: str, devices: list[FoundPanel], seconds: float) -> bool:
    address = parse_address(given)
    if address.discovered:
        return any(device.is_named(address.host) for device in devices)
    found = {device.ip for device in devices}
    if address.virtual or not found:
        return False
    return address.host in found or await resolve(address.host, seconds) in found


def _describe(device: FoundPanel) -> str:
    facts = [device.ip, device.name, f"id {device.id}"]
    facts += [f"MAC {device.mac}"] if device.mac else []
    facts += [f"hardware {device.hardware}"] if device.hardware is not None else []
    return f"- {escape_markdown(', '.join(facts))}"


def _advice(result: DiscoverResult, request: DiscoverRequest, settings: Settings) -> list[str]:
    advice = []
    if result.configured_ip_found is False:
        advice.append(f"PIXOO_IP ({result.configured_ip}) was not found.")
    elif result.configured_ip is None and not settings.panels:
        advice.append("PIXOO_IP is not set.")
    if advice and result.devices:
        advice.append(f"Set PIXOO_IP={result.devices[0].ip} and start again.")
    if not result.devices:
        advice.append(
            "Check that the panel is on and in that subnet; the Divoom app shows its address."
            if request.subnet
            else "The cloud lists only panels that share this machine's public address, which a "
            "VPN changes. Pass `subnet` to ask the network directly."
        )
    return advice


DISCOVER_DEVICES = Tool(
    name="pixoo_discover_devices",
    title="Find panels",
    description=(
        "Find Pixoo panels on this network and their addresses for PIXOO_IP, by asking Divoom's "
        "cloud. Also says whether the configured address is among them."
    ),
    request=DiscoverRequest,
    result=DiscoverResult,
    handler=discover_devices,
    read_only=True,
    open_world=True,
)
