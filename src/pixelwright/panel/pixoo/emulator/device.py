"""The emulated panel's state, and how pictures come to show on it."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from pixelwright.panel.emulator.viewer import LoggedCommand
from pixelwright.panel.pixoo.commands import CUSTOM_INDEX
from pixelwright.panel.pixoo.dialects import CLASSIC, Dialect
from pixelwright.panel.pixoo.emulator.faults import DeviceFault
from pixelwright.pixels.clip import Clip, Pixels
from pixelwright.pixels.colors import Rgb

HISTORY = 1000
_FRAMES_PLAYED = 60
_FREEZES_AFTER = 300
_IDLE_SECONDS = 12
_LOOP_LINGERS_SECONDS = 5
_VISIBLE_AFTER_SECONDS = 0.3
_FASTEST_SAFE_SECONDS = 0.22


@dataclass(frozen=True)
class DeviceText:
    text: str
    x: int
    y: int
    width: int
    color: Rgb
    speed: int
    align: int
    rightwards: bool
    since: float


@dataclass(frozen=True)
class Gadget:
    name: str
    text: str = ""
    seconds: float = 0
    # -1 counts down, 1 counts up.
    pace: int = 0
    since: float = 0


@dataclass
class Upload:
    picture_id: int
    count: int
    speed: int
    began: float
    frames: dict[int, Pixels] = field(default_factory=dict)


class EmulatedPixoo:
    """Passive: whatever depends on time is worked out from `now` when it is looked at."""

    def __init__(
        self,
        size: int = 64,
        dialect: Dialect = CLASSIC,
        faults: Iterable[str] = (),
        latency: bool = False,
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        self.size = size
        self.dialect = dialect
        self.faults: set[str] = {DeviceFault(name) for name in faults}
        self.latency = latency
        self.now = now
        self.brightness = 80
        self.screen_on = True
        self.clock_id = 182
        self.records: deque[LoggedCommand] = deque(maxlen=HISTORY)
        self.beeps: list[int] = []
        self.pictures = 0
        self.abandoned_uploads = 0
        self.restarts = 0
        self._back_at = 0.0
        self._power_on()

    def _power_on(self) -> None:
        self.channel = 0
        self.gadget: Gadget | None = None
        self.overlays: dict[int, DeviceText] = {}
        self.last_id = 0
        self.upload: Upload | None = None
        # A GIF from the network, over which the device draws no text.
        self.downloaded = False
        self._since_reset = 0
        self._hurried = 0
        self._last_picture_at: float | None = None
        self._held_until = 0.0
        # Each picture with the time from which it shows. The first may be showing already.
        self._line: tuple[tuple[float, Clip], ...] = ()

    @property
    def commands(self) -> list[str]:
        return [record.command for record in list(self.records)]

    @property
    def clip(self) -> Clip | None:
        """The pushed picture that shows now."""
        due = self._due()
        return due[1] if due and self.channel == CUSTOM_INDEX and not self.gadget else None

    @property
    def has_uploaded_picture(self) -> bool:
        """Whether frames show or are about to, which the device's own text needs beneath it."""
        ours = bool(self._line) and self.channel == CUSTOM_INDEX
        return ours and not (self.downloaded or self.gadget)

    @property
    def shown_at(self) -> float:
        due = self._due()
        return due[0] if due else 0

    @property
    def loading(self) -> bool:
        upload = self.upload
        return bool(upload and (len(upload.frames) >= 3 or self.now() - upload.began >= 1.2))

    @property
    def restarting(self) -> bool:
        return self.now() < self._back_at

    def restart(self) -> None:
        self.restarts += 1
        self._back_at = self.now() + (30 if self.latency else 1)
        self._power_on()

    def select_channel(self, index: int) -> None:
        """Pushed pictures go, unless they have been waiting for this channel."""
        waiting = index == CUSTOM_INDEX and self.channel != CUSTOM_INDEX
        self._line = self._line if waiting else ()
        self.channel, self.gadget = index, None
        self._abandon_upload()

    def reset_ids(self) -> None:
        self._abandon_upload()
        self.last_id = self._since_reset = 0
        if DeviceFault.RESET_BLANKS in self.faults and self.clip:
            black = np.zeros((1, self.size, self.size, 3), np.uint8)
            self._line = ((self.now(), Clip(black)),)

    def take_frame(
        self, pixels: Pixels, picture_id: int, offset: int, count: int, speed: int
    ) -> str:
        """A note on why it was dropped, if it was. The client is not told."""
        if picture_id <= self.last_id:
            return f"dropped: id {picture_id} is not above {self.last_id}"
        if self.upload is None or (self.upload.picture_id, self.upload.count) != (
            picture_id,
            count,
        ):
            self._abandon_upload()
            if offset and DeviceFault.FRAME_ORDER in self.faults:
                return "dropped: frame 0 must come first"
            self.upload = Upload(picture_id, count, speed, self.now())
        if offset >= _FRAMES_PLAYED:
            self.upload = self.upload if self.upload.frames else None
            return f"dropped: only {_FRAMES_PLAYED} frames are kept"
        frames = self.upload.frames
        frames[offset] = pixels
        if len(frames) < min(count, _FRAMES_PLAYED):
            return ""
        clip = Clip(np.stack([frames[number] for number in sorted(frames)]), self.upload.speed)
        self.upload, self.last_id = None, picture_id
        return self.show(clip)

    def show(self, clip: Clip, *, downloaded: bool = False) -> str:
        now = self.now()
        gap = None if self._last_picture_at is None else now - self._last_picture_at
        self._last_picture_at = now
        self._since_reset += 1
        if self._wears_out(gap):
            self.faults.add(DeviceFault.HANG)
        if self.latency and gap is not None and gap < _FASTEST_SAFE_SECONDS:
            self._hurried += 1
            if self._hurried % 20 == 0:
                return "dropped: more than four a second"
        self._queue(clip, now)
        self.pictures += 1
        self.downloaded, self.gadget = downloaded, None
        if DeviceFault.NEEDS_CHANNEL not in self.faults:
            self.channel = CUSTOM_INDEX
        if DeviceFault.FRAME_WIPES_TEXT in self.faults:
            self.overlays = {}
        return ""

    def _wears_out(self, gap: float | None) -> bool:
        frozen = DeviceFault.FREEZE in self.faults and self._since_reset >= _FREEZES_AFTER
        return frozen or (DeviceFault.IDLE_HANG in self.faults and (gap or 0) >= _IDLE_SECONDS)

    def _queue(self, clip: Clip, now: float) -> None:
        at = now + (_VISIBLE_AFTER_SECONDS if self.latency else 0)
        if len(clip) == 1 and (old := self.clip) and len(old) > 1:
            if DeviceFault.STUCK_LOOP in self.faults:
                return
            at += _LOOP_LINGERS_SECONDS if DeviceFault.SLOW_STILL in self.faults else 0
        if DeviceFault.HELD_STILLS in self.faults:
            at = max(at, self._held_until)
            self._held_until = at + (clip.delay_ms / 1000 if len(clip) == 1 else 0)
        current = self._due()
        ahead = [entry for entry in self._line if now < entry[0] < at][-HISTORY:]
        self._line = (*([current] if current and at > now else []), *ahead, (at, clip))

    def _due(self) -> tuple[float, Clip] | None:
        now = self.now()
        return next((entry for entry in reversed(self._line) if entry[0] <= now), None)

    def _abandon_upload(self) -> None:
        self.abandoned_uploads += self.upload is not None
        self.upload = None
