"""The configured panels, by name."""

from functools import cached_property
from typing import TYPE_CHECKING

from pixelwright.addresses import DEFAULT_PANEL, PanelAddress
from pixelwright.errors import InvalidArguments, NoDeviceConfigured, did_you_mean
from pixelwright.panel.pixoo.timing import Timing
from pixelwright.pixels.size import Size
from pixelwright.settings import Settings

if TYPE_CHECKING:
    from pixelwright.panel.pixoo.device import Panel
    from pixelwright.panel.pixoo.gif_host import GifHost


class Panels:
    """Each panel is set up on first use, and has its own queue."""

    def __init__(self, settings: Settings, timing: Timing | None = None) -> None:
        self._settings = settings
        self._timing = timing or Timing()
        self._opened: dict[PanelAddress, Panel] = {}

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

    def find(self, name: str | None = None) -> "Panel | None":
        address = self.address(name)
        if address is None:
            return None
        if address not in self._opened:
            from pixelwright.panel.pixoo.device import Panel

            self._opened[address] = Panel(address, self._settings, self._timing, self._gif_host)
        return self._opened[address]

    def get(self, name: str | None = None) -> "Panel":
        if (panel := self.find(name)) is None:
            raise NoDeviceConfigured("No panel is configured: PIXOO_IP is not set.")
        return panel

    @cached_property
    def _gif_host(self) -> "GifHost":
        from pixelwright.panel.pixoo.gif_host import GifHost

        return GifHost(self._settings.serve_host, self._settings.serve_port, self._timing)

    async def aclose(self) -> None:
        for panel in self._opened.values():
            await panel.aclose()
