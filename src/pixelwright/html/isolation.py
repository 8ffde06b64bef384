"""What keeps a page from the network and from files.

No one guard is enough: request interception misses WebSockets, prefetching and WebRTC, and the
content policy misses WebRTC and preconnecting.
"""

import socket

from pixelwright.models import JsonObject

# Never file://, from which other files could be read. The name cannot resolve.
ORIGIN = "https://page.invalid"
PAGE_URL = f"{ORIGIN}/"
# Where the `pixoo` global asks us for glyphs and icons. Such requests never leave the pipe.
ART_URL = f"{ORIGIN}/pixoo/"

CONTENT_POLICY = "; ".join(
    (
        "default-src data: blob: 'unsafe-inline'",
        "script-src data: blob: 'unsafe-inline'",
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
