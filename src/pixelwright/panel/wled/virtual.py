"""`virtual` at a size that no Pixoo has: a WLED matrix whose emulator runs in this process."""

import asyncio

from pixelwright.addresses import PanelAddress
from pixelwright.panel.timing import Timing
from pixelwright.panel.wled.device import Wled
from pixelwright.panel.wled.emulator.device import EmulatedWled
from pixelwright.panel.wled.emulator.server import WledEmulator


class VirtualWled(Wled):
    def __init__(self, address: PanelAddress, timing: Timing) -> None:
        super().__init__(address, timing)
        self._emulator = WledEmulator(EmulatedWled(address.size))
        self._starting = asyncio.Lock()

    async def aclose(self) -> None:
        await super().aclose()
        await self._emulator.aclose()

    async def _start(self) -> None:
        await super()._start()
        async with self._starting:
            if self.viewer_url is None:
                emulator = self._emulator
                await emulator.start_virtual(self.address.port)
                self._client.host, self._client.port = emulator.host, emulator.port
                self._ddp_port, self.viewer_url = emulator.ddp_port, emulator.url
