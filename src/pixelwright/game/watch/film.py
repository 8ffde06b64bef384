"""What is remembered of frames that were played: their pictures, and values to plot."""

from dataclasses import dataclass

from pixelwright.game.process.outcome import Ending
from pixelwright.game.worker.wire import Json

MOST_COLUMNS = 512
# A shot's fields, as Python holds them.
_BYTES_BESIDES_PIXELS = 1500


@dataclass(frozen=True, slots=True)
class Shot:
    """The game just after one frame. `fields` are those of the worker's `shot` event."""

    frame: int
    fields: Json
    # Palette indices, deflated. Empty if the game's process died.
    pixels: bytes
    ending: Ending | None = None

    @property
    def weight(self) -> int:
        return len(self.pixels) + _BYTES_BESIDES_PIXELS


class Plot:
    """The least and greatest value of a number, in columns that widen as the frames go on."""

    def __init__(self) -> None:
        self.frames_a_column = 1
        self.columns: dict[int, tuple[float, float]] = {}

    def add(self, frame: int, value: float) -> None:
        while frame >= self.frames_a_column * MOST_COLUMNS:
            narrow, self.columns = self.columns, {}
            self.frames_a_column *= 2
            for column, extent in narrow.items():
                self._widen(column // 2, *extent)
        self._widen(frame // self.frames_a_column, value, value)

    def _widen(self, column: int, least: float, greatest: float) -> None:
        was = self.columns.get(column, (least, greatest))
        self.columns[column] = min(was[0], least), max(was[1], greatest)

    def forget_from(self, frame: int) -> None:
        kept = frame // self.frames_a_column
        self.columns = {n: extent for n, extent in self.columns.items() if n < kept}


class Film:
    """Holds the newest shots that fit in `most_bytes`, and a plot of each numeric expression."""

    def __init__(self, most_bytes: int) -> None:
        self.shots: dict[int, Shot] = {}
        self.plots: dict[str, Plot] = {}
        # Every frame before this one is in the plots.
        self.plotted = 0
        self._room = most_bytes

    def add(self, shot: Shot) -> None:
        self._drop(shot.frame)
        self.shots[shot.frame] = shot
        self._room -= shot.weight
        while self._room < 0:
            self._drop(next(iter(self.shots)))
        for source, value in shot.fields["values"].items():
            if isinstance(value, int | float) and abs(value) < 1e300:
                self.plots.setdefault(source, Plot()).add(shot.frame, +value)
        self.plotted += shot.frame == self.plotted

    def forget_from(self, frame: int) -> None:
        for later in [each for each in self.shots if each >= frame]:
            self._drop(later)
        for plot in self.plots.values():
            plot.forget_from(frame)
        self.plotted = min(self.plotted, frame)

    def _drop(self, frame: int) -> None:
        if shot := self.shots.pop(frame, None):
            self._room += shot.weight
