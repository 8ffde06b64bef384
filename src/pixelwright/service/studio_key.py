"""What opens the service's page. It is apart from the webhook's token, which many machines hold."""

import contextlib
import json
import re
import secrets
import socket
from dataclasses import asdict, dataclass
from urllib.parse import urlsplit

from pixelwright.files import write_atomically
from pixelwright.service.folder import make_service_folder, service_path

FORMAT = 1
KEY_FILE = "studio.json"


@dataclass(frozen=True)
class StudioKey:
    # A browser sends a host's cookies to all of its ports, where another user may be listening.
    # So the page, and its cookie, live in a folder that cannot be guessed.
    folder: str
    secret: str

    def url(self, service_url: str) -> str:
        """The page's address. A service that listens everywhere is given by its machine's name."""
        url = urlsplit(service_url)
        if url.hostname in ("0.0.0.0", "::"):
            service_url = f"http://{socket.gethostname().lower()}:{url.port}"
        return f"{service_url}/{self.folder}/?secret={self.secret}"


def read_studio_key() -> StudioKey | None:
    """None before the service's first start, and if the file is damaged."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        stored = json.loads(service_path(KEY_FILE).read_bytes())
        parts = stored["folder"], stored["secret"]
        if all(re.fullmatch(r"[\w-]{12,200}", part, re.ASCII) for part in parts):
            return StudioKey(*parts)
    return None


def ensure_studio_key() -> StudioKey:
    """The stored one, so that a bookmark outlasts a restart, or else a new one."""
    if key := read_studio_key():
        return key
    key = StudioKey(secrets.token_hex(6), secrets.token_urlsafe(24))
    # With a full disk the playlists must still run.
    with contextlib.suppress(OSError):
        make_service_folder()
        data = json.dumps({"format": FORMAT, **asdict(key)}).encode()
        write_atomically(service_path(KEY_FILE), data, durable=True, private=True)
    return key
