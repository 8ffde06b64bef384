"""Hosts' names and addresses."""

import asyncio
import contextlib
import ipaddress
import socket


def authority(host: str, port: int | None) -> str:
    name = f"[{host}]" if ":" in host and not host.startswith("[") else host
    return name if port is None else f"{name}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


async def resolve(host: str, seconds: float) -> str | None:
    """The host's address, which is the same under all of its names."""
    with contextlib.suppress(OSError, UnicodeError):
        return str(socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)[0][4][0])
    with contextlib.suppress(OSError, UnicodeError):
        async with asyncio.timeout(seconds):
            found = await asyncio.get_running_loop().getaddrinfo(host, None)
        return str(min(found, key=lambda entry: (entry[0] != socket.AF_INET, entry[4]))[4][0])
    return None
