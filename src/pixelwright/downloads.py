"""Downloads into memory, bounded in size and time, and never from a link-local address."""

import asyncio
import ipaddress
import os
import socket
import ssl
from collections.abc import Mapping
from typing import Any, NamedTuple

import httpx2
from cachetools.func import ttl_cache

from pixelwright.errors import AssetNotFound

MAX_BYTES = 10 * 2**20
MAX_SECONDS = 15
MAX_REDIRECTS = 10

# A compressed body could swell far past the limit within one chunk.
_HEADERS = {"User-Agent": "pixelwright", "Accept-Encoding": "identity"}
# A service runs for months, and the system's certificates change meanwhile.
_SECONDS_OF_TRUST = 3600
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class _Refusal(AssetNotFound):
    """Why a download failed, before its address is added."""

    hint = "Check the address, and that it answers from this machine."


class Download(NamedTuple):
    body: bytes
    content_type: str


def is_link_local(address: str) -> bool:
    """Whether an IP address is link-local, where cloud machines keep their credentials."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address) and (ip.ipv4_mapped or ip in _NAT64):
        ip = ipaddress.IPv4Address(ip.packed[-4:])
    return ip.is_link_local


async def download(
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    max_bytes: int = MAX_BYTES,
    seconds: float = MAX_SECONDS,
) -> bytes:
    """The body at `url`, or `AssetNotFound`."""
    return (await exchange(url, headers=headers, max_bytes=max_bytes, seconds=seconds)).body


async def exchange(
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
    max_bytes: int = MAX_BYTES,
    seconds: float = MAX_SECONDS,
) -> Download:
    """The reply to a GET or, with a `body`, to a POST.

    `headers`, `body`, and the address's query and user, may hold secrets: no error repeats them,
    and the headers and body are sent to the first origin alone.
    """
    try:
        async with asyncio.timeout(seconds):
            return await _follow(httpx2.URL(url), headers or {}, body, max_bytes)
    except _Refusal as error:
        refusal = error
    except TimeoutError:
        refusal = _Refusal(f"it took more than {seconds:g} s")
    except (httpx2.InvalidURL, httpx2.LocalProtocolError, ValueError, OverflowError):
        refusal = _Refusal("the address or a header is malformed")
    except (httpx2.HTTPError, OSError) as error:
        refusal = _Refusal(str(error)[:200].rstrip(".") or type(error).__name__)
    shown = without_secrets(url)
    raise AssetNotFound(f"Cannot download {shown}: {refusal}.", hint=refusal.hint, url=shown)


def without_secrets(url: str) -> str:
    """The address without its user, query or fragment."""
    scheme, separator, rest = url.partition("?")[0].partition("#")[0].partition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}{separator}{host.rpartition('@')[2]}{slash}{path}"[:300]


async def _follow(
    url: httpx2.URL, private: Mapping[str, str], body: bytes | None, max_bytes: int
) -> Download:
    _check_scheme(url)
    origin = url.origin
    trust = await asyncio.to_thread(_trust, os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR"))
    async with httpx2.AsyncClient(headers=_HEADERS, timeout=None, verify=trust) as client:
        for _ in range(MAX_REDIRECTS + 1):
            await _check_host(url.raw_host.decode("ascii"))
            private = private if url.origin == origin else {}
            if body is not None and url.origin != origin:
                raise _Refusal("it redirects the POST to another server", hint="Use that address.")
            method, extensions = "GET" if body is None else "POST", {"trace": _check_peer}
            async with client.stream(
                method, url, headers=private, content=body, extensions=extensions
            ) as reply:
                if not reply.has_redirect_location:
                    kind = reply.headers.get("Content-Type", "")
                    return Download(await _read(reply, max_bytes), kind)
                # Only these two ask for the same request again.
                body = body if reply.status_code in (307, 308) else None
                url = url.join(reply.headers["Location"])
            _check_scheme(url)
    raise _Refusal(f"it redirects more than {MAX_REDIRECTS} times")


@ttl_cache(maxsize=1, ttl=_SECONDS_OF_TRUST)
def _trust(*named_places: str | None) -> ssl.SSLContext:
    """Reading every trusted certificate costs ten times as much as a download on loopback."""
    return httpx2.create_ssl_context()


def _check_scheme(url: httpx2.URL) -> None:
    if url.scheme not in ("https", "http"):
        raise _Refusal(
            f"it is, or leads to, an address that starts with {url.scheme[:20]}:",
            hint="Use an http or https address, or save the file and give its absolute path.",
        )
    if not url.host or not 0 < (url.port or 1) < 2**16:
        raise ValueError


async def _check_host(host: str) -> None:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except socket.gaierror:
        # A proxy may know the name. If there is none, connecting reports it.
        return
    for *_, address in found:
        _check_address(str(address[0]))


async def _check_peer(event: str, facts: Mapping[str, Any]) -> None:
    """A name can resolve differently the second time, so check again before sending anything."""
    if event == "connection.connect_tcp.complete":
        stream = facts["return_value"]
        try:
            _check_address(stream.get_extra_info("server_addr")[0])
        except _Refusal:
            await stream.aclose()
            raise


def _check_address(address: str) -> None:
    if is_link_local(address):
        raise _Refusal(f"it leads to the link-local address {address}", hint="Use another host.")


async def _read(reply: httpx2.Response, max_bytes: int) -> bytes:
    if not reply.is_success:
        raise _Refusal(f"the server answered HTTP {reply.status_code}")
    too_big = _Refusal(f"it is over {max_bytes / 2**20:g} MiB", hint="Use a smaller file.")
    if int(reply.headers.get("Content-Length", 0)) > max_bytes:
        raise too_big
    body = bytearray()
    async for chunk in reply.aiter_bytes():
        body += chunk
        if len(body) > max_bytes:
            raise too_big
    return bytes(body)
