"""Panel addresses, as people type or paste them."""

import ipaddress
import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import urlsplit

from pixelwright.pixels.size import Size

VIRTUAL = "virtual"
DEFAULT_PANEL = "default"
PANEL_SIZES = (16, 32, 64)


@dataclass(frozen=True)
class PanelAddress:
    """One configured panel. `given` is the address as the user wrote it."""

    name: str
    given: str
    host: str
    port: int | None
    size: Size

    @property
    def virtual(self) -> bool:
        return self.host == VIRTUAL


def parse_address(text: str, name: str = DEFAULT_PANEL, side: int = 64) -> PanelAddress:
    """Read `host`, `host:port`, an IPv6 address or a pasted `http://host/`."""
    given, size = unicodedata.normalize("NFKC", text).strip(), Size.square(side)
    try:
        return PanelAddress(name, given, str(ipaddress.ip_address(given)), None, size)
    except ValueError:
        pass
    problem = f"{given!r} is not an address such as 192.168.1.50, HOST:PORT or `virtual`"
    try:
        url = urlsplit(given if "://" in given else f"http://{given}")
        host, port = url.hostname or "", url.port
    except ValueError:
        raise ValueError(problem) from None
    broken_ipv4 = re.fullmatch(r"[\d.]+", host) and not _is_ip(host)
    well_formed = re.fullmatch(r"[\w.:%-]+", host) and not broken_ipv4 and port != 0
    if url.scheme != "http" or url.username is not None or not well_formed:
        raise ValueError(problem)
    return PanelAddress(name, given, host, port, size)


def parse_panels(text: str, default_size: int) -> list[PanelAddress]:
    """Read `desk=HOST,hall=HOST@16`."""
    panels: dict[str, PanelAddress] = {}
    for entry in filter(None, map(str.strip, text.split(","))):
        name, equals, place = map(str.strip, entry.partition("="))
        address, at, size = map(str.strip, place.partition("@"))
        if not (name and equals):
            raise ValueError(f"{entry!r} should be NAME=HOST or NAME=HOST@SIZE")
        if at and size not in map(str, PANEL_SIZES):
            raise ValueError(f"the size in {entry!r} should be 16, 32 or 64")
        if name.casefold() in panels:
            raise ValueError(f"the name {name!r} is used twice")
        panels[name.casefold()] = parse_address(address, name, int(size or default_size))
    return list(panels.values())


def _is_ip(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
