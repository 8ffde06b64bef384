"""The configured panels, by name."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from pixelwright.addresses import DEFAULT_PANEL, PanelAddress
from pixelwright.errors import InvalidArguments, NoDeviceConfigured, did_you_mean
from pixelwright.panel.device import Device
from pixelwright.panel.pixoo.gif_host import GifHost
from pixelwright.panel.timing import Timing
from pixelwright.pixels.size import Size
from pixelwright.settings import Settings

if TYPE_CHECKING:
    from pixelwright.panel.pixoo.device import Pixoo


class Panels:
    """Each panel is set up on first use."""

    def __init__(self, settings: Settings, timing: Timing | None = None) -> None:
        self._settings = settings
        self._timing = timing or Timing()
        self._opened: dict[PanelAddress, Device] = {}
        self._gif_host = GifHost(settings.serve_host, settings.serve_port, self._timing)

    def address(self, name: str | None = None) -> PanelAddress | None:
        """The panel of that name, else the default one; None if there is no default."""
        panels = self._settings.panels
        wanted = (name or "").strip().casefold()
        for panel in panels:
            if panel.name.casefold() == wanted:
                return panel
        if wanted in ("", DEFAULT_PANEL):
            return panels[0] if panels else None
        names = [panel.name for panel in panels]
        raise InvalidArguments(
            f'panel: none is named "{wanted[:60]}".{did_you_mean(wanted, names)}',
            hint=f"Use one of: {', '.join(names)}; or leave `panel` out for the default."
            if names
            else "Leave `panel` out, or name panels with PIXOO_PANELS=desk=HOST,hall=HOST@16.",
        )

    async def size(self, name: str | None = None) -> Size:
        """What to draw at, for that panel or for none."""
        address = self.address(name)
        if address is None:
            return self._settings.size
        return address.size if address.sized else await self.get(name).measure()

    def find(self, name: str | None = None) -> Device | None:
        return self.get(name) if self.address(name) else None

    def get(self, name: str | None = None) -> Device:
        address = self.address(name)
        if address is None:
            raise NoDeviceConfigured("No panel is configured: PIXOO_IP is not set.")
        return self.at(address)

    def at(self, address: PanelAddress) -> Device:
        """The panel at an address, which need not be a configured one."""
        if address not in (configured := self._settings.panels):
            same = (it for it in configured if it == replace(address, name=it.name, given=it.given))
            address = next(same, address)
        if address not in self._opened:
            self._opened[address] = self._open(address)
        return self._opened[address]

    def pixoo(self, name: str | None = None, feature: str = "This") -> "Pixoo":
        """For a `feature` that only a Pixoo has: channels, clock faces, gadgets, its own text."""
        from pixelwright.panel.pixoo.device import Pixoo

        if isinstance(panel := self.get(name), Pixoo):
            return panel
        raise InvalidArguments(
            f"{feature} needs a Pixoo, and this panel is a WLED matrix.",
            hint="Draw it instead, with pixoo_display_text or pixoo_compose_scene.",
        )

    async def wait_until_idle(self) -> None:
        await asyncio.gather(*(panel.wait_until_idle() for panel in self._opened.values()))

    async def aclose(self) -> None:
        for panel in self._opened.values():
            await panel.aclose()

    def _open(self, address: PanelAddress) -> Device:
        """Devices need numpy, and an emulated one the fonts too, so each is imported here."""
        interval = self._settings.push_interval_ms / 1000
        match address.kind, address.virtual:
            case "wled", True:
                from pixelwright.panel.wled.virtual import VirtualWled

                return VirtualWled(address, self._timing)
            case "wled", False:
                from pixelwright.panel.wled.device import Wled

                return Wled(address, self._timing)
            case _, True:
                from pixelwright.panel.pixoo.virtual import VirtualPixoo

                return VirtualPixoo(address, interval, self._timing)
        from pixelwright.panel.pixoo.device import Pixoo

        return Pixoo(address, interval, self._timing, self._gif_host, self._settings.discovery_url)
