"""What keeps a page from the network and from files.

No one guard is enough: request interception misses WebSockets, prefetching and WebRTC, and the
content policy misses WebRTC and preconnecting.
"""

import base64
import socket
from collections.abc import Mapping

from pixelwright.html.devtools import DevToolsSession
from pixelwright.models import JsonObject

# Never file://, from which other files could be read. The name cannot resolve.
ORIGIN = "https://page.invalid"
PAGE_URL = f"{ORIGIN}/"
# Where the `pixoo` global asks us for glyphs and icons. Such requests never leave the pipe.
ART_URL = f"{ORIGIN}/pixoo/"
# The document's first script: its parser waits there until we answer.
GATE_URL = f"{ORIGIN}/gate.js"

CONTENT_POLICY = "; ".join(
    (
        "default-src data: blob: 'unsafe-inline'",
        f"script-src data: blob: 'unsafe-inline' {GATE_URL}",
        f"connect-src data: blob: {ART_URL}",
        "worker-src 'none'",
        "form-action 'none'",
        "base-uri 'none'",
        "sandbox allow-scripts allow-same-origin",
    )
)

_NO_DIRECT_UDP = "disable_non_proxied_udp"
# Full Chromium takes this from the profile, and the headless shell from a switch.
PREFERENCES: JsonObject = {"webrtc": {"ip_handling_policy": _NO_DIRECT_UDP}}


def dead_end() -> socket.socket:
    """A loopback port that is held and never listened on: as a proxy, it refuses everything."""
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    return held


def network_flags(proxy: socket.socket) -> tuple[str, ...]:
    return (
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--proxy-server=127.0.0.1:{proxy.getsockname()[1]}",
        # Loopback addresses would otherwise skip the proxy.
        "--proxy-bypass-list=<-loopback>",
        f"--force-webrtc-ip-handling-policy={_NO_DIRECT_UDP}",
        f"--webrtc-ip-handling-policy={_NO_DIRECT_UDP}",
    )


class Intercepted:
    """A request that the browser holds until it is answered or aborted. None is ever let go."""

    def __init__(self, browser: DevToolsSession, event: JsonObject) -> None:
        self.url: str = event["request"]["url"]
        self.frame_id: str | None = event.get("frameId")
        self.navigates: bool = event["resourceType"] == "Document"
        self._browser = browser
        self._id = event["requestId"]

    def answer(self, body: bytes, kind: str, headers: Mapping[str, str] | None = None) -> None:
        headers = {"Content-Type": f"{kind}; charset=utf-8", **(headers or {})}
        self._browser.post(
            "Fetch.fulfillRequest",
            requestId=self._id,
            responseCode=200,
            responseHeaders=[{"name": name, "value": value} for name, value in headers.items()],
            body=base64.b64encode(body).decode(),
        )

    def abort(self) -> None:
        # Any other reason swaps an error page in for a document that tried to navigate.
        self._browser.post("Fetch.failRequest", requestId=self._id, errorReason="Aborted")
