"""What any display can do. Everything above `panel/` knows a display by this alone."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from pixelwright.addresses import PanelAddress
from pixelwright.errors import DeviceError
from pixelwright.panel.state import DeviceState
from pixelwright.pixels.size import Size
from pixelwright.progress import Progress, ignore_progress

# These need numpy, which listing the tools must not wait for.
if TYPE_CHECKING:
    from pixelwright.panel.playable import Playable
    from pixelwright.panel.record import DeviceRecord
    from pixelwright.pixels.clip import Clip, Pixels


@dataclass(frozen=True)
class Pushed:
    state: DeviceState
    notices: Sequence[str] = ()
    # Whether it moves only while a process keeps sending it.
    needs_sender: bool = False


@dataclass(frozen=True)
class Showing:
    """Enough to put back what a device showed."""

    state: DeviceState
    # A picture of ours.
    clip: "Clip | None" = None
    # What the device was set to show, as a number that only the device interprets.
    mode: int | None = None
    # Why the device could not be asked.
    problem: DeviceError | None = None

    def or_raise(self) -> "Showing":
        """Itself, if the device could be asked."""
        if self.problem:
            raise self.problem
        return self


class FrameStream(Protocol):
    """Stills, at the rate that a display can take them."""

    async def ready(self) -> None:
        """Wait until it can take another frame. Choose the frame afterwards."""

    async def show(self, frame: "Pixels") -> bool:
        """Whether it was sent: a frame that already shows need not be."""


class Device(Protocol):
    """Each method waits for its turn at `record`. Failures are `DeviceError`s."""

    address: PanelAddress
    name: str
    # As last known: see `measure`.
    size: Size
    record: "DeviceRecord"
    # The page of an emulated device, once it runs.
    viewer_url: str | None

    async def measure(self) -> Size:
        """The size to draw at. If the device has to be asked and cannot be, the best guess."""

    async def push(
        self,
        picture: "Clip | Playable",
        *,
        brightness: int | None = None,
        progress: Progress = ignore_progress,
    ) -> Pushed:
        """Return once the device has the whole picture."""

    def stream(self) -> AbstractAsyncContextManager[FrameStream]: ...

    async def read_state(self) -> DeviceState:
        """A device that cannot be asked is not `reachable`, which is no error."""

    async def set_brightness(self, level: int) -> None: ...

    async def set_screen(self, on: bool) -> None: ...

    async def beep(self, milliseconds: int = ...) -> None: ...

    async def remember(self) -> Showing:
        """What shows now. If the device cannot be asked, `problem` says why."""

    async def restore(self, showing: Showing) -> None: ...

    def taken_over(self, showing: Showing) -> bool:
        """Whether someone chose something else after our last picture arrived whole."""

    async def wait_until_idle(self) -> None:
        """Until what this process has pushed no longer needs it."""

    async def aclose(self) -> None: ...
