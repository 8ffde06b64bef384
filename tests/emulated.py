"""An emulated panel on a loopback port, in a thread of its own, for sync and async tests alike."""

import asyncio
import threading
import time
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace

import numpy as np
from mcp import Client

from pixelwright.panel.pixoo.dialects import DIALECTS
from pixelwright.panel.pixoo.emulator.device import EmulatedPixoo
from pixelwright.panel.pixoo.emulator.server import Emulator
from pixelwright.panel.registry import Panels
from pixelwright.panel.timing import Timing
from pixelwright.panel.wled.emulator.device import EmulatedWled
from pixelwright.panel.wled.emulator.server import WledEmulator
from pixelwright.pixels.size import Size
from pixelwright.server.handlers import build_server
from pixelwright.services import Services
from pixelwright.tools.toolbox import Toolbox
from tests.support import settings_for

# No pauses, and timeouts that a loaded machine does not reach by accident.
QUICK = replace(
    Timing(connect=30, reply=30, gif_fetch=30, gif_goodbye=30),
    retry=0,
    between_frames=0,
    stream_interval=0.01,
)
# For a test that waits for a timeout.
IMPATIENT = replace(QUICK, reply=0.5, gif_fetch=0.5)


class EmulatedPanel:
    def __init__(self, server):
        self.device, self.server = server.device, server

    @property
    def address(self):
        return self.server.address

    @property
    def url(self):
        return self.server.url

    @property
    def env(self):
        return {"PIXOO_IP": self.address, "PIXOO_SIZE": str(self.device.size)}

    def hang(self):
        self.device.faults.add("hang")

    def recover(self):
        self.device.faults.discard("hang")

    def wait(self, condition, seconds=30):
        """Block until `condition(device)` is true, and return its value."""
        deadline = time.monotonic() + seconds
        while not (value := condition(self.device)):
            assert time.monotonic() < deadline, (
                f"still false; got {list(self.device.records)[-20:]}"
            )
            time.sleep(0.005)
        return value

    async def until(self, condition, seconds=30):
        return await asyncio.to_thread(self.wait, condition, seconds)


class EmulatedMatrix(EmulatedPanel):
    @property
    def env(self):
        return {"PIXOO_IP": self.address}

    async def shows(self, frame):
        """Wait until the stream's last frame is this one."""
        await self.until(lambda device: np.array_equal(device.streamed, frame))


def emulator(size=64, dialect="classic", faults=(), latency=False, host="127.0.0.1", port=0):
    device = EmulatedPixoo(size, DIALECTS[dialect], faults, latency)
    return _serving(EmulatedPanel(Emulator(device)), host, port)


def wled_emulator(size=(32, 8), faults=(), now=time.monotonic):
    device = EmulatedWled(Size(*size), faults, now)
    return _serving(EmulatedMatrix(WledEmulator(device)), "127.0.0.1", 0)


@contextmanager
def _serving(panel, host, port):
    with loop_in_thread() as run:
        run(panel.server.start(host, port))
        try:
            yield panel
        finally:
            run(panel.server.aclose())


@contextmanager
def loop_in_thread():
    """Yields a function that runs a coroutine on another thread's loop and returns its result."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield lambda work: asyncio.run_coroutine_threadsafe(work, loop).result(30)
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@asynccontextmanager
async def connect_to(panel, env=None, timing=QUICK, **client_options):
    """The official client, talking to a server whose default panel is `panel`, if any."""
    settings = settings_for({**(panel.env if panel else {}), **(env or {})})
    services = Services(settings, panels=Panels(settings, timing))
    async with (
        Toolbox(settings, services) as toolbox,
        Client(build_server(toolbox), **client_options) as client,
    ):
        yield client
