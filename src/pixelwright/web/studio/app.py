"""The studio as an ASGI application."""

import mimetypes
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.routing import Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from pixelwright.web.studio.door import Door
from pixelwright.web.studio.tabs import StudioSection, StudioTabs

PAGE_FOLDER = Path(__file__).with_name("page")
# Give these to uvicorn. Compressing a game's frames would cost more than sending them.
SOCKET_OPTIONS: dict[str, Any] = {"ws": "websockets-sansio", "ws_per_message_deflate": False}


def build_studio(
    sections: Sequence[StudioSection],
    secret: str,
    *,
    knows_host: Callable[[str], bool] | None = None,
    origins: Collection[str] = (),
) -> Door:
    """The page with these sections. It opens at `/?secret=SECRET`, and may be mounted anywhere.

    By default it answers on loopback alone. A server with an address of its own gives
    `knows_host`, and the `origins` by which a proxy shows it; its cookie outlasts the browser.
    """
    # Windows' registry may call these plain text, which a browser then refuses to use.
    for kind, suffix in (("text/javascript", ".js"), ("text/css", ".css")):
        mimetypes.add_type(kind, suffix)
    app = Starlette(
        routes=[
            WebSocketRoute("/socket", StudioTabs(sections).serve),
            *(Mount(f"/{each.name}/api", routes=each.routes) for each in sections if each.routes),
            WebSocketRoute("/{other:path}", WebSocket.close),
            Mount("/", StaticFiles(directory=PAGE_FOLDER, html=True)),
        ]
    )
    if knows_host is None:
        return Door(app, secret)
    return Door(app, secret, hidden=False, knows_host=knows_host, origins=origins)
