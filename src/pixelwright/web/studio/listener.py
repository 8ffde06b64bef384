"""The studio on a loopback port of this process."""

import asyncio
from collections.abc import Sequence

from pixelwright.hosting.listener import listen, serve_until
from pixelwright.web.studio.app import SOCKET_OPTIONS, build_studio
from pixelwright.web.studio.door import SECRET_PARAMETER, new_secret
from pixelwright.web.studio.tabs import StudioSection


class StudioListener:
    """Listens from when it is made, which needs a running event loop, until `aclose`."""

    def __init__(
        self, sections: Sequence[StudioSection], port: int = 0, secret: str | None = None
    ) -> None:
        listener = listen("127.0.0.1", port, "Choose another --port, or leave it out.")
        self.port: int = listener.getsockname()[1]
        self.secret = secret or new_secret()
        self._door, self._stopping = build_studio(sections, self.secret), asyncio.Event()
        options = {"proxy_headers": False, "lifespan": "off", **SOCKET_OPTIONS}
        self._serving = asyncio.create_task(
            serve_until(self._stopping, self._door, listener, **options)
        )

    def url(self, place: str = "", *, once: bool = False) -> str:
        """The address of `place`, such as `games/g-1`. With `once` it opens only once."""
        secret = self._door.ticket() if once else self.secret
        return f"http://127.0.0.1:{self.port}/?{SECRET_PARAMETER}={secret}{place and '#'}{place}"

    async def aclose(self) -> None:
        self._stopping.set()
        await self._serving
