"""`PIXOO_IP=virtual`: a Pixoo whose emulator runs in this process."""

import asyncio
from dataclasses import replace

from pixelwright.addresses import PanelAddress
from pixelwright.panel.pixoo.device import Pixoo
from pixelwright.panel.pixoo.emulator.device import EmulatedPixoo
from pixelwright.panel.pixoo.emulator.server import Emulator
from pixelwright.panel.pixoo.gif_host import GifHost
from pixelwright.panel.timing import Timing


class VirtualPixoo(Pixoo):
    def __init__(self, address: PanelAddress, interval: float, timing: Timing) -> None:
        # An emulated panel needs no pauses, and hangs up once it shows a GIF.
        eager = replace(timing, between_frames=0, gif_goodbye=timing.gif_fetch)
        # PIXOO_SERVE_HOST and PIXOO_SERVE_PORT describe the way in from a real panel.
        super().__init__(address, interval, eager, GifHost(None, None, eager))
        self._emulator = Emulator(EmulatedPixoo(address.size.width))
        self._starting = asyncio.Lock()

    async def aclose(self) -> None:
        await self._emulator.aclose()
        await super().aclose()

    async def _start(self) -> None:
        await super()._start()
        async with self._starting:
            if self.viewer_url:
                return
            await self._emulator.start_virtual(self.address.port)
            self.client.host, self.client.port = self._emulator.host, self._emulator.port
            self.viewer_url = self._emulator.url
