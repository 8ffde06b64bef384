"""The configured panels, by name."""

from typing import TYPE_CHECKING

from pixelwright.addresses import DEFAULT_PANEL, PanelAddress
from pixelwright.errors import InvalidArguments, NoDeviceConfigured, did_you_mean
from pixelwright.panel.device import Device
from pixelwright.panel.pixoo.gif_host import GifHost
from pixelwright.panel.pixoo.timing import Timing
from pixelwright.pixels.size import Size
from pixelwright.settings import Settings

if TYPE_CHECKING:
    from pixelwright.panel.pixoo.device import Pixoo


class Panels:
    """Each panel is set up on first use."""

    def __init__(self, settings: Settings, timing: Timing | None = None) -> None:
        self._settings = settings
        self._timing = timing or Timing()
        self._opened: dict[PanelAddress, Pixoo] = {}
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

    def size(self, name: str | None = None) -> Size:
        address = self.address(name)
        return address.size if address else Size.square(self._settings.size)

    def find(self, name: str | None = None) -> Device | None:
        return self.get(name) if self.address(name) else None

    def get(self, name: str | None = None) -> Device:
        return self.pixoo(name)

    def pixoo(self, name: str | None = None) -> "Pixoo":
        """For what only a Pixoo has: channels, clock faces, gadgets and its own text."""
        address = self.address(name)
        if address is None:
            raise NoDeviceConfigured("No panel is configured: PIXOO_IP is not set.")
        if address not in self._opened:
            self._opened[address] = self._open(address)
        return self._opened[address]

    async def aclose(self) -> None:
        for panel in self._opened.values():
            await panel.aclose()

    def _open(self, address: PanelAddress) -> "Pixoo":
        """Devices need numpy, and an emulated one the fonts too, so each is imported here."""
        interval = self._settings.push_interval_ms / 1000
        if address.virtual:
            from pixelwright.panel.pixoo.virtual import VirtualPixoo

            return VirtualPixoo(address, interval, self._timing)
        from pixelwright.panel.pixoo.device import Pixoo

        return Pixoo(address, interval, self._timing, self._gif_host)
