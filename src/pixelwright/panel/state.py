"""What a panel says about itself."""

from typing import Literal

from pydantic import ConfigDict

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


class Light(CamelResult):
    """A brightness and an on/off switch, either of which may be left unsaid."""

    model_config = ConfigDict(frozen=True)

    brightness: int | None = None
    screen_on: bool | None = None
    # The local time of the schedule's entry that it belongs to, if any.
    since: str | None = None

    def over(self, other: "Light") -> "Light":
        """`other` fills in what this leaves unsaid."""
        return other.model_copy(update={key: value for key, value in self if value is not None})

    def without(self, other: "Light") -> "Light":
        """What `other` speaks of is left unsaid."""
        return self.model_copy(update={key: None for key, value in other if value is not None})
