"""Observations of a frame. Each goes to the server at once, so that a crash loses none."""

from collections.abc import Iterator
from typing import Any

from ..drawing.calls import DrawnFrame
from ..drawing.listing import list_calls
from ..drawing.recorder import MOST_CALLS
from ..inspect.expressions import Expression
from ..inspect.overview import Overview, plain_values
from ..inspect.values import to_tree
from ..pyxel.screen import ScreenCopy
from ..wire import Json
from .game import Game
from .profile import FrameProfile

MOST_CHANGES = 1000
MOST_SOUNDS = 1000
NEVER = 2**62


def frames_of(request: Json, first_frame: int) -> Iterator[int]:
    """A capture's frames in rising order, counted from the game's start."""
    spans = (range(a + first_frame, b + first_frame, step) for a, b, step in request["frames"])
    return (frame for span in spans for frame in span)


class Capturer:
    """`read` is quick and keeps all that `report` needs, since the next frame may never finish."""

    def __init__(self, game: Game, number: int, request: Json, first_frame: int) -> None:
        self.game, self.number, self.request = game, number, request
        self.at_end: bool = request["end"]
        self._frames = frames_of(request, first_frame)
        self.due = next(self._frames, NEVER)

    def take(self, frame: int) -> Any:
        self.due = next(self._frames, NEVER)
        reading = self.read()
        self.report(frame, reading)
        return reading

    def read(self) -> Any:
        raise NotImplementedError

    def report(self, frame: int | None, reading: Any) -> None:
        raise NotImplementedError

    def signal(self, reading: Any) -> object:
        """What must stay the same for the game to count as stalled; None if this has no say."""
        return None

    def close(self) -> None:
        pass

    def send(self, frame: int | None, blob: bytes = b"", **fields: Any) -> None:
        self.game.send("capture", blob, number=self.number, frame=frame, **fields)


class _Attribute:
    def __init__(self, expression: Expression) -> None:
        self.expression = expression
        self.resolved = False
        self._problem: tuple[str, str] = ("", "")

    def problem(self, error: BaseException) -> str:
        """Finding the nearest names is slow, and the same failure recurs on every frame."""
        if self._problem[0] != repr(error):
            words = f"`{self.expression.source}`: {self.expression.why_not(error)}"
            self._problem = (repr(error), words)
        return self._problem[1]


class _OfAttributes(Capturer):
    def __init__(self, game: Game, number: int, request: Json, first_frame: int) -> None:
        super().__init__(game, number, request, first_frame)
        self._attributes = [_Attribute(game.expression(source)) for source in request["attrs"]]
        self._last_errors: list[tuple[_Attribute, BaseException]] = []

    def read(self) -> tuple[Json, list[tuple[_Attribute, BaseException]]]:
        values, errors = {}, []
        for attribute in self._attributes:
            try:
                value = attribute.expression.evaluate()
            except BaseException as error:
                errors.append((attribute, error))
                continue
            attribute.resolved = True
            if type(value) is not bool and not (type(value) is int and -NEVER < value < NEVER):
                value = to_tree(value)
            values[attribute.expression.source] = value
        self._last_errors = errors
        return values, errors

    def close(self) -> None:
        for attribute, error in self._last_errors:
            if not attribute.resolved:
                self.game.send("unresolved", message=attribute.problem(error))


class _Values(_OfAttributes):
    def report(self, frame: int | None, reading: Any) -> None:
        values, errors = reading
        warnings = [attribute.problem(error) for attribute, error in errors]
        self.send(frame, values=values, warnings=warnings)

    def signal(self, reading: Any) -> object:
        return reading[0]


class _Trace(_OfAttributes):
    def __init__(self, game: Game, number: int, request: Json, first_frame: int) -> None:
        super().__init__(game, number, request, first_frame)
        self._last: Json = {}
        self._summaries: dict[str, Json] = {}

    def report(self, frame: int | None, reading: Any) -> None:
        changed = {}
        for source, value in reading[0].items():
            if source in self._last and self._last[source] == value:
                continue
            self._last[source] = value
            summary = self._summaries.setdefault(source, {"count": 0})
            summary.update(count=summary["count"] + 1, last=[frame, value])
            if isinstance(value, int | float):
                summary["min"] = min(summary.get("min", value), value)
                summary["max"] = max(summary.get("max", value), value)
            if summary["count"] < MOST_CHANGES:
                changed[source] = value
        if changed:
            self.send(frame, values=changed)

    def close(self) -> None:
        super().close()
        self.send(None, summaries=self._summaries)


class _Overview(Capturer):
    """A `state` without `attrs`."""

    def __init__(self, game: Game, number: int, request: Json, first_frame: int) -> None:
        super().__init__(game, number, request, first_frame)
        self._names: Json | None = None
        self._overview = Overview(game.scope)
        game.when_loaded(self._overview.note_start)

    def read(self) -> Json:
        return self.game.scope.top_level()

    def signal(self, reading: Json) -> Json:
        return plain_values(reading)

    def report(self, frame: int | None, reading: Json) -> None:
        scope, values = self.game.scope, self._overview.values(plain_values(reading))
        warnings = ["There is no App object, so these are the script's variables."]
        fields: Json = {"values": values, "warnings": warnings if scope.app is None else []}
        if self._names is None:
            # Once is enough for a run of frames.
            fields["names"] = self._names = scope.names(
                {name: each for name, each in values.items() if not isinstance(each, list | dict)}
            )
        self.send(frame, **fields)


class _Picture(Capturer):
    _last: ScreenCopy | None = None

    def read(self) -> ScreenCopy:
        return self.game.display.capture()

    def report(self, frame: int | None, screen: ScreenCopy) -> None:
        if screen == self._last:
            self.send(frame, same=True)
            return
        self._last = screen
        self.game.display.check_pixels(screen)
        size = [screen.width, screen.height]
        self.send(frame, screen.pixels, size=size, palette=screen.palette)


class _Grid(Capturer):
    def read(self) -> ScreenCopy:
        return self.game.display.capture()

    def signal(self, screen: ScreenCopy) -> tuple[list[int], bytes]:
        x, y, w, h = self.request["bbox"] or (0, 0, screen.width, screen.height)
        x, y = min(x, screen.width), min(y, screen.height)
        w, h = min(w, screen.width - x), min(h, screen.height - y)
        starts = range(y * screen.width + x, (y + h) * screen.width + x, screen.width)
        return [x, y, w, h], b"".join(screen.pixels[start : start + w] for start in starts)

    def report(self, frame: int | None, screen: ScreenCopy) -> None:
        region, pixels = self.signal(screen)
        self.send(frame, pixels, region=region)


class _Text(Capturer):
    def read(self) -> Any:
        return self.game.text.drawn, self.game.sight.drawn()

    def report(self, frame: int | None, reading: Any) -> None:
        texts, drawn = reading
        items = self.game.text.items(texts)
        if drawn and drawn.frame == frame:
            shares = self.game.sight.legibility(drawn).shares(texts, len(items))
            items = [{**item, "visible": share} for item, share in zip(items, shares, strict=True)]
        self.send(frame, items=items, count=len(texts))


class _Draws(Capturer):
    def read(self) -> DrawnFrame | None:
        return self.game.sight.drawn()

    def report(self, frame: int | None, drawn: DrawnFrame | None) -> None:
        if drawn and drawn.frame == frame:
            self.send(frame, **list_calls(drawn, self.request["bbox"], self.game.program.shown))
            return
        why = "No frame has been played yet."
        if frame is not None:
            why = f"The frame was cut short, or made over {MOST_CALLS:,} calls, so none was kept."
        self.send(frame, calls=[], warnings=[why])


class _Profile(Capturer):
    def __init__(self, game: Game, number: int, request: Json, first_frame: int) -> None:
        super().__init__(game, number, request, first_frame)
        self.due = NEVER
        self._profile = FrameProfile(game.program, game.timer, frames_of(request, first_frame))
        game.profiles.append(self._profile)

    def close(self) -> None:
        self.game.profiles.remove(self._profile)
        self.send(None, **self._profile.summary(self.game.fps))


class _Sounds(Capturer):
    def __init__(self, game: Game, number: int, request: Json, first_frame: int) -> None:
        super().__init__(game, number, request, first_frame)
        self._count = 0
        self._next = game.audio.listener
        game.audio.listener = self._hear

    def _hear(self, event: Json) -> None:
        self._count += 1
        if self._count <= MOST_SOUNDS:
            self.send(self.game.frame, sound=event)
        if self._next:
            self._next(event)

    def close(self) -> None:
        self.game.audio.listener = None
        self.send(None, count=self._count)


def make_capture(game: Game, number: int, request: Json, first_frame: int) -> Capturer:
    kinds = {"trace": _Trace, "screen": _Picture, "grid": _Grid, "text": _Text, "sounds": _Sounds}
    kinds |= {"draws": _Draws, "profile": _Profile}
    state = _Overview if request["attrs"] is None else _Values
    return kinds.get(request["kind"], state)(game, number, request, first_frame)
