"""The address of a panel that is named by `mac:` or `id:`, since routers hand out new ones."""

import contextlib
import math
import time

from pixelwright.addresses import PanelAddress, parse_address
from pixelwright.errors import DeviceUnreachable, DiscoveryFailed
from pixelwright.files import write_atomically
from pixelwright.panel.pixoo.discovery import ask_cloud
from pixelwright.panel.record import DeviceRecord
from pixelwright.panel.timing import Timing

_LONGEST_PAUSE_SECONDS = 120


class Locator:
    """What it finds is remembered for other processes, and for when the cloud is down."""

    def __init__(
        self, address: PanelAddress, record: DeviceRecord, discovery_url: str, timing: Timing
    ) -> None:
        self._address = address
        self._record = record
        self._url = discovery_url
        self._timing = timing
        self._pause = timing.rediscovery
        self._ask_again_at = -math.inf
        self._problem = ""

    async def first(self) -> PanelAddress:
        """Where to try first."""
        if found := self._remembered() or await self._discover():
            return found
        raise DeviceUnreachable(
            f"The panel {self._address.given} was not found. {self._problem}",
            hint="Check that it is on. pixoo_discover_devices lists each panel's `mac` and `id`.",
        )

    async def instead_of(self, host: str, port: int | None) -> PanelAddress | None:
        """Another address, for a panel that has stopped answering at this one."""

        def if_new(found: PanelAddress | None) -> PanelAddress | None:
            return found if found and (found.host, found.port) != (host, port) else None

        return if_new(self._remembered()) or if_new(await self._discover())

    def answered(self) -> None:
        self._pause, self._ask_again_at = self._timing.rediscovery, -math.inf

    def _remembered(self) -> PanelAddress | None:
        with contextlib.suppress(OSError, ValueError):
            return _place(self._record.path("-address.txt").read_text("utf-8"))
        return None

    async def _discover(self) -> PanelAddress | None:
        """Ever more seldom, so that a panel that is off all night does not pester the cloud."""
        if time.monotonic() < self._ask_again_at:
            return None
        self._ask_again_at = time.monotonic() + self._pause
        self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
        try:
            listed = await ask_cloud(self._url, self._timing.reply)
        except DiscoveryFailed as error:
            self._problem = error.message
            return None
        self._problem = "Discovery does not list it."
        for panel in (panel for panel in listed if panel.is_named(self._address.host)):
            with contextlib.suppress(ValueError):
                found = _place(panel.ip)
                with contextlib.suppress(OSError):
                    write_atomically(self._record.path("-address.txt"), panel.ip.encode())
                return found
        return None


def _place(text: str) -> PanelAddress:
    found = parse_address(text)
    if found.virtual or found.discovered or found.kind != "pixoo":
        raise ValueError("not a Pixoo's address")
    return found
