"""The port and secret of a studio that has a page open, for its successor to take over."""

import contextlib
import json
import time
from collections.abc import Iterator

from pixelwright.files import write_atomically
from pixelwright.game.watch.folders import private_folder, studio_folder
from pixelwright.web.studio.tabs import StudioSection, StudioTab

KEPT_SECONDS = 24 * 3600


def return_addresses() -> Iterator[tuple[int, str]]:
    """Ports and secrets. A port that is in use belongs to a studio that still runs."""
    for path in sorted((studio_folder() / "addresses").glob("*.json")):
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            if time.time() - path.stat().st_mtime > KEPT_SECONDS:
                path.unlink()
            elif (stored := json.loads(path.read_bytes()))["format"] == 1:
                yield int(path.stem), str(stored["secret"])


class ReturnAddress(StudioSection):
    """On the disk only while a page is connected, and so after a server has left one behind."""

    name = title = ""

    def __init__(self) -> None:
        self.operations = {}
        # Set both once the studio listens. Set `leaving` before it closes its pages' sockets.
        self.port, self.secret, self.leaving = 0, "", False
        self._pages = 0

    def opened(self, tab: StudioTab) -> None:
        self._pages += 1
        with contextlib.suppress(OSError):
            path = private_folder(studio_folder() / "addresses") / f"{self.port}.json"
            write_atomically(path, json.dumps({"format": 1, "secret": self.secret}).encode())

    def closed(self, tab: StudioTab) -> None:
        self._pages -= 1
        if not (self._pages or self.leaving):
            self.forget()

    def forget(self) -> None:
        with contextlib.suppress(OSError):
            (studio_folder() / "addresses" / f"{self.port}.json").unlink()
