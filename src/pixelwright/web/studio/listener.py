"""The studio on a loopback port of this process."""

import asyncio
import contextlib
import os
import socket
from collections.abc import Iterator, Sequence

import uvicorn

from pixelwright.errors import InvalidArguments
from pixelwright.web.studio.app import SOCKET_OPTIONS, build_studio
from pixelwright.web.studio.door import SECRET_PARAMETER, new_secret
from pixelwright.web.studio.tabs import StudioSection


class _Quiet(uvicorn.Server):
    """Signals are for the process that it runs in."""

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


class StudioListener:
    """Listens from when it is made, which needs a running event loop, until `aclose`."""

    def __init__(
        self, sections: Sequence[StudioSection], port: int = 0, secret: str | None = None
    ) -> None:
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise InvalidArguments(
                f"The studio cannot listen on port {port}: {os.strerror(error.errno or 0)}.",
                hint="Choose another --port, or leave it out.",
            ) from None
        # Connections inherit this. Without it each small message waits for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = listener.getsockname()[1]
        self.secret = secret or new_secret()
        self._door = build_studio(sections, self.secret)
        config = uvicorn.Config(
            self._door,
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            lifespan="off",
            timeout_graceful_shutdown=1,
            **SOCKET_OPTIONS,
        )
        self._server = _Quiet(config)
        self._serving = asyncio.create_task(self._server.serve([listener]))

    def url(self, place: str = "", *, once: bool = False) -> str:
        """The address of `place`, such as `games/g-1`. With `once` it opens only once."""
        secret = self._door.ticket() if once else self.secret
        return f"http://127.0.0.1:{self.port}/?{SECRET_PARAMETER}={secret}{place and '#'}{place}"

    async def aclose(self) -> None:
        self._server.should_exit = True
        await self._serving
