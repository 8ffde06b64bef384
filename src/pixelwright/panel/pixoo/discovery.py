"""Finding panels: by asking the maker's cloud, or each address of a subnet."""

import asyncio
import contextlib
import ipaddress
import json
from dataclasses import replace
from typing import Any

from pixelwright.errors import DeviceError, DiscoveryFailed, InvalidArguments
from pixelwright.models import CamelResult
from pixelwright.panel.pixoo.client import DeviceClient
from pixelwright.panel.pixoo.dialects import SECOND
from pixelwright.panel.timing import Timing

SMALLEST_PREFIX = 24
_MOST_REPLY_BYTES = 2**20
# Half of the 256 open files that macOS allows a process by default.
_ASKED_AT_ONCE = 128
_LOCAL_NETWORKS = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "127.0.0.0/8")


class FoundPanel(CamelResult):
    name: str
    # The cloud's number for it; 0 if the cloud was not asked.
    id: int
    ip: str
    mac: str | None = None
    hardware: int | None = None

    def is_named(self, host: str) -> bool:
        """Whether a `mac:` or `id:` host means this one."""
        mac = (self.mac or "").lower().replace(":", "").replace("-", "")
        return host in (f"mac:{mac}", f"id:{self.id}")


async def ask_cloud(url: str, seconds: float) -> list[FoundPanel]:
    """The devices that share this machine's public address."""
    try:
        async with asyncio.timeout(seconds):
            reply = json.loads(await _post(url))
    except TimeoutError:
        raise DiscoveryFailed(f"The discovery service did not answer in {seconds:g} s.") from None
    except (ValueError, RecursionError):
        raise DiscoveryFailed("The discovery service's reply is not JSON.") from None
    if not isinstance(reply, dict) or not {"ReturnCode", "DeviceList"} & reply.keys():
        raise DiscoveryFailed("The discovery service's reply has no list of devices.")
    if reply.get("ReturnCode", 0) not in (0, "0"):
        refusal = f"{reply['ReturnCode']} {reply.get('ReturnMessage') or ''}".strip()
        raise DiscoveryFailed(f"The discovery service refused, with code {refusal[:200]}.")
    listed = reply.get("DeviceList") or []
    if not isinstance(listed, list):
        raise DiscoveryFailed("The discovery service's reply has no list of devices.")
    return [found for entry in listed if (found := _read_entry(entry))]


def parse_subnet(text: str) -> ipaddress.IPv4Network:
    try:
        network = ipaddress.IPv4Network(text.strip(), strict=False)
    except ValueError:
        problem = "is not an IPv4 network"
    else:
        if network.prefixlen < SMALLEST_PREFIX:
            problem = f"is larger than a /{SMALLEST_PREFIX}"
        elif not any(network.subnet_of(ipaddress.IPv4Network(net)) for net in _LOCAL_NETWORKS):
            problem = "is not a private network"
        else:
            return network
    raise InvalidArguments(
        f'subnet: "{text[:60]}" {problem}.', hint="Give your own network, such as 192.168.1.0/24."
    )


async def ask_subnet(
    network: ipaddress.IPv4Network, seconds: float, port: int | None = None
) -> list[FoundPanel]:
    """One harmless read to the API's own ports: a wider scan can restart a panel."""
    hosts = [str(host) for host in network.hosts()]
    # An empty address takes a whole wait for each dialect, in each batch.
    waits = 2 * -(-len(hosts) // _ASKED_AT_ONCE)
    timing = replace(Timing(), connect=seconds / (waits + 1), reply=seconds / 2)
    slots = asyncio.Semaphore(_ASKED_AT_ONCE)
    found: dict[str, FoundPanel] = {}

    async def ask(host: str) -> None:
        client = DeviceClient(host, port, timing)
        async with slots:
            with contextlib.suppress(DeviceError):
                settings = await client.send_once("Channel/GetAllConf")
                # Other gadgets also answer with an `error_code`.
                if {"Brightness", "LightSwitch", "CurClockId"} & settings.keys():
                    name = "Pixoo 64 II" if client.dialect is SECOND else "Pixoo"
                    found[host] = FoundPanel(name=name, id=0, ip=host)

    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await asyncio.gather(*map(ask, hosts))
    return [found[host] for host in hosts if host in found]


async def _post(url: str) -> bytes:
    import httpx2

    body = bytearray()
    try:
        async with httpx2.AsyncClient(timeout=None) as client, client.stream("POST", url) as reply:
            if not reply.is_success:
                raise DiscoveryFailed(f"The discovery service answered HTTP {reply.status_code}.")
            async for piece in reply.aiter_bytes():
                body += piece
                if len(body) > _MOST_REPLY_BYTES:
                    raise DiscoveryFailed("The discovery service's reply is over 1 MiB.")
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        problem = str(error).rstrip(".") or type(error).__name__
        raise DiscoveryFailed(f"Cannot reach the discovery service: {problem}.") from None
    return bytes(body)


def _read_entry(entry: Any) -> FoundPanel | None:
    if not isinstance(entry, dict) or not (address := _words(entry.get("DevicePrivateIP"))):
        return None
    return FoundPanel(
        name=_words(entry.get("DeviceName")) or "Pixoo",
        id=_integer(entry.get("DeviceId")) or 0,
        ip=address,
        mac=_words(entry.get("DeviceMac")),
        hardware=_integer(entry.get("Hardware")),
    )


def _words(value: Any) -> str | None:
    if not isinstance(value, str):
        return None
    return value.strip()[:100].encode("utf-8", "replace").decode() or None


def _integer(value: Any) -> int | None:
    digits = str(value)
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 19 else None
