"""Panel addresses and sizes, as people type or paste them."""

import ipaddress
import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlsplit

from pixelwright.pixels.size import Size

VIRTUAL = "virtual"
DEFAULT_PANEL = "default"
PIXOO_SIZES = tuple(map(Size.square, (16, 32, 64)))
USUAL_SIZE = Size.square(64)
LEAST_SIDE, MOST_SIDE = 8, 256
DDP_PORT = 4048


@dataclass(frozen=True)
class PanelAddress:
    """One configured panel. `given` is the address as the user wrote it."""

    name: str
    given: str
    host: str
    port: int | None
    size: Size
    kind: Literal["pixoo", "wled"] = "pixoo"
    # False if the device is to be asked, and `size` only serves until it answers.
    sized: bool = True
    ddp_port: int = DDP_PORT

    @property
    def virtual(self) -> bool:
        return self.host == VIRTUAL

    @property
    def discovered(self) -> bool:
        """Whether `host` is `mac:` and 12 digits, or `id:` and a number, for discovery to find."""
        return self.host.startswith(("mac:", "id:"))


def parse_size(text: str) -> Size:
    """Read a Pixoo's side, or `WxH`. Raises `ValueError`."""
    sides = re.fullmatch(r"\s*([0-9]{1,4})(?:\s*[xX×]\s*([0-9]{1,4}))?\s*", text)
    if sides:
        size = Size(int(sides[1]), int(sides[2] or sides[1]))
        if size in PIXOO_SIZES or (sides[2] and min(size) >= LEAST_SIDE and max(size) <= MOST_SIDE):
            return size
    raise ValueError(
        f"the size {text[:40]!r} should be 16, 32 or 64, or WxH from {LEAST_SIDE}x{LEAST_SIDE} to "
        f"{MOST_SIDE}x{MOST_SIDE}"
    )


def parse_address(text: str, name: str = DEFAULT_PANEL, size: Size = USUAL_SIZE) -> PanelAddress:
    """Read `host`, `host:port`, an IPv6 address, a pasted `http://host/` or `wled://host`.

    `@SIZE` after it replaces `size`. Raises `ValueError`.
    """
    given = unicodedata.normalize("NFKC", text).strip()
    own = re.search(r"\s*@\s*(\d[^@?.:/]*)(?=$|\?)", given)
    place = given.replace(own[0], "", 1) if own else given
    address = _place(
        place, PanelAddress(name, given, "", None, parse_size(own[1]) if own else size)
    )
    if address.kind == "pixoo":
        address = replace(address, given=place)
    if address.virtual:
        return address if address.size in PIXOO_SIZES else replace(address, kind="wled")
    if address.kind == "wled":
        return replace(address, sized=bool(own))
    if address.size not in PIXOO_SIZES:
        raise ValueError(
            f"the Pixoo at {place} cannot be {address.size}: it is 16, 32 or 64. For a WLED "
            "matrix, write wled:// before its address"
        )
    return address


def _place(text: str, address: PanelAddress) -> PanelAddress:
    if _is_ip(text):
        return replace(address, host=str(ipaddress.ip_address(text)))
    if mac := re.fullmatch(r"(?i)mac:\s*((?:[0-9a-f]{2}[:-]?){5}[0-9a-f]{2})", text):
        return replace(address, host="mac:" + re.sub("[:-]", "", mac[1].lower()))
    if number := re.fullmatch(r"(?i)id:\s*([0-9]{1,18})", text):
        return replace(address, host=f"id:{int(number[1])}")
    # A host may be called `mac`, and have a port.
    if re.match(r"(?i)(mac|id):(?![0-9]{1,5}/?$)", text):
        raise ValueError(f"{text!r} should be like mac:AA:BB:CC:DD:EE:FF or id:300000001")
    problem = (
        f"{text!r} is not an address such as 192.168.1.50, HOST:PORT, wled://HOST or `virtual`"
    )
    try:
        url = urlsplit(text if "://" in text else f"http://{text}")
        host, port = url.hostname or "", url.port
    except ValueError:
        raise ValueError(problem) from None
    broken_ipv4 = re.fullmatch(r"[\d.]+", host) and not _is_ip(host)
    well_formed = re.fullmatch(r"[\w.:%-]+", host) and not broken_ipv4 and port != 0
    if url.scheme not in ("http", "wled") or url.username is not None or not well_formed:
        raise ValueError(problem)
    address = replace(address, host=host, port=port)
    if url.scheme == "http":
        return address
    ddp = re.fullmatch(r"(?i)ddp=([0-9]{1,5})", url.query or f"ddp={DDP_PORT}")
    if not (ddp and 0 < int(ddp[1]) < 2**16):
        raise ValueError(f"in {text!r}, only ?ddp=PORT may follow the address")
    return replace(address, kind="wled", ddp_port=int(ddp[1]))


def parse_panels(text: str, size: Size = USUAL_SIZE) -> list[PanelAddress]:
    """Read `desk=HOST,hall=HOST@16`."""
    panels: dict[str, PanelAddress] = {}
    for entry in filter(None, map(str.strip, text.split(","))):
        name, equals, place = map(str.strip, entry.partition("="))
        if not (name and equals) or "://" in name:
            raise ValueError(f"{entry!r} should be NAME=HOST or NAME=HOST@SIZE")
        if name.casefold() in panels:
            raise ValueError(f"the name {name!r} is used twice")
        panels[name.casefold()] = parse_address(place, name, size)
    return list(panels.values())


def _is_ip(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
