"""One HTTP request on a connection of its own.

A panel locks up on leftover sockets, refuses chunked requests and slows down on reused
connections, so nothing is pooled. A bare transport also takes no proxy from the environment.
"""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cache

import h11


class NotConnected(OSError):
    """Nothing was sent."""

    def __init__(self, problem: str, *, timed_out: bool = False) -> None:
        super().__init__(problem)
        self.timed_out = timed_out


class NotHttp(Exception):
    """The other side sent something, but not a message that we can take."""


@asynccontextmanager
async def exchange(
    url: str, body: bytes | None, *, connect_seconds: float, reply_seconds: float, most_bytes: int
) -> AsyncIterator[tuple[int, bytes]]:
    """POST `body`, or GET without one, for a status and a body. The block's end closes the socket.

    Raises NotConnected, TimeoutError, another OSError for a broken connection, or NotHttp.
    """
    import httpx2

    headers = {"Connection": "close"} | ({"Content-Type": "application/json"} if body else {})
    waits = {"timeout": {"connect": connect_seconds, "read": reply_seconds, "write": reply_seconds}}
    reply, data = None, bytearray()
    async with AsyncExitStack() as closing:
        transport = await closing.enter_async_context(httpx2.AsyncHTTPTransport(verify=_no_tls()))
        try:
            method = "POST" if body else "GET"
            request = httpx2.Request(method, url, content=body, headers=headers, extensions=waits)
            async with asyncio.timeout(connect_seconds + reply_seconds):
                reply = await transport.handle_async_request(request)
                closing.push_async_callback(reply.aclose)
                assert isinstance(reply.stream, httpx2.AsyncByteStream)
                # The reply's own readers would hang up at its end.
                async for piece in reply.stream:
                    data += piece
                    if len(data) > most_bytes:
                        raise NotHttp(f"it is over {most_bytes // 1024} KiB")
        except httpx2.ConnectTimeout:
            raise NotConnected(f"no connection in {connect_seconds:g} s", timed_out=True) from None
        except (httpx2.ConnectError, httpx2.InvalidURL, UnicodeError) as error:
            raise NotConnected(_why_not_connected(error)) from None
        except httpx2.TimeoutException:
            raise TimeoutError from None
        except httpx2.TransportError as error:
            if reply is None and isinstance(_first_cause(error), h11.RemoteProtocolError):
                raise NotHttp("it is not HTTP") from None
            raise ConnectionResetError("closed part way") from None
        yield reply.status_code, bytes(data)


@cache
def _no_tls() -> ssl.SSLContext:
    """Trusts nobody. The default would load certificates for every request."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _why_not_connected(error: BaseException) -> str:
    cause = _first_cause(error)
    if isinstance(cause, socket.gaierror) or not isinstance(cause, OSError):
        return "the name is not known"
    if isinstance(cause, ConnectionRefusedError):
        return "connection refused"
    return cause.strerror or "connection failed"


def _first_cause(error: BaseException) -> BaseException:
    """Each layer of the library wraps the error of the one below, as its cause or its argument."""
    below = (
        error.exceptions if isinstance(error, ExceptionGroup) else (error.__cause__, *error.args)
    )
    return next((_first_cause(item) for item in below if isinstance(item, BaseException)), error)
