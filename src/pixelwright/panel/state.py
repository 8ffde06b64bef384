"""What a panel says about itself."""

from typing import Literal

from pixelwright.models import CamelResult

Channel = Literal["faces", "cloud", "visualizer", "custom"]
DIM_BRIGHTNESS = 10


class DeviceState(CamelResult):
    """Firmware differs in what it reports, so all but `reachable` may be missing."""

    reachable: bool
    channel: Channel | Literal["unknown"] | None = None
    brightness: int | None = None
    screen_on: bool | None = None
    clock_id: int | None = None

    def describe(self) -> str:
        if not self.reachable:
            return "not reachable"
        facts = (
            self.channel and f"channel {self.channel}",
            self.brightness is not None and f"brightness {self.brightness}",
            self.screen_on is not None and f"screen {'on' if self.screen_on else 'off'}",
            self.clock_id is not None and f"clock face {self.clock_id}",
        )
        return ", ".join(["reachable", *(fact for fact in facts if fact)])
