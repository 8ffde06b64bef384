"""SVG path data, read into closed outlines of straight edges. A point is x + y·i."""

import cmath
import math
import re

from pixelwright.errors import InvalidArguments

MAX_PATH_LENGTH = 10_000
MAX_MAGNITUDE = 1e9

Outline = list[complex]

# What each command takes: `n` is a number, and `f` a flag, which needs no separator after it.
_CURVES = {"C": "nnnnnn", "S": "nnnn", "Q": "nnnn", "T": "nn", "A": "nnnffnn"}
_ARGUMENTS = {"M": "nn", "L": "nn", "H": "n", "V": "n", "Z": "", **_CURVES}
_NUMBER = r"[+-]?(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?"
_TOKENS = {"n": re.compile(rf"[\s,]*({_NUMBER})"), "f": re.compile(r"[\s,]*([01])")}
_COMMAND = re.compile(r"[\s,]*([MLHVCSQTAZmlhvcsqtaz])")
# Within a tenth of an LED at the largest icon size.
_CURVE_STEPS = 32
_ARC_STEP = math.radians(4)
_TINY = 1 / MAX_MAGNITUDE


def read_view_box(text: str) -> list[float]:
    """Its x, y, width and height."""
    parts = text.replace(",", " ").split(None, 4)
    if len(parts) == 4 and all(re.fullmatch(_NUMBER, part) for part in parts):
        box = list(map(float, parts))
        if min(box[2:]) >= _TINY and max(map(abs, box)) <= MAX_MAGNITUDE:
            return box
    raise InvalidArguments(
        f'`viewBox` cannot be "{text[:60]}".',
        hint='Give x, y, width and height, the last two above 0, as in "0 0 24 24".',
    )


def read_path(data: str) -> list[Outline]:
    pen = _Pen()
    for command, numbers in read_commands(data):
        pen.follow(command, numbers)
    return [outline for outline in pen.outlines if len(outline) > 2]


def read_commands(data: str) -> list[tuple[str, list[float]]]:
    """Each command with its numbers. This is all that can fail, and is quick."""
    commands = []
    at, end, command = 0, len(data.rstrip(", \t\r\n")), ""
    while at < end:
        if letter := _COMMAND.match(data, at):
            command, at = letter[1], letter.end()
        elif command in ("", "Z", "z"):
            raise _unreadable(data, at, "a command, one of MLHVCSQTAZ")
        else:
            # More numbers repeat the command, though after a move they draw lines.
            command = {"M": "L", "m": "l"}.get(command, command)
        numbers = []
        for kind in _ARGUMENTS[command.upper()]:
            token = _TOKENS[kind].match(data, at)
            if not token or abs(float(token[1])) > MAX_MAGNITUDE:
                wanted = "0 or 1" if kind == "f" else "a number within ±1e9"
                raise _unreadable(data, at, f"{wanted} for `{command}`")
            numbers.append(float(token[1]))
            at = token.end()
        commands.append((command, numbers))
    return commands


def _unreadable(data: str, at: int, wanted: str) -> InvalidArguments:
    found = f'"{data[at : at + 20].strip()}"' if data[at:].strip() else "the end"
    return InvalidArguments(
        f"`d` is not an SVG path: at character {at + 1} it needs {wanted}, and has {found}.",
        hint='Give only the path data, as in "M2 2h12v12H2z".',
    )


class _Pen:
    def __init__(self) -> None:
        self.outlines: list[Outline] = [[0j]]
        # The last curve's degree and final control point, which S and T mirror.
        self._control: tuple[int, complex] | None = None

    def follow(self, command: str, numbers: list[float]) -> None:
        outline, kind = self.outlines[-1], command.upper()
        here = outline[-1]
        origin = here if command.islower() else 0j
        control, self._control = self._control, None
        if kind == "Z":
            self.outlines.append([outline[0]])
        elif kind == "H":
            outline.append(complex(origin.real + numbers[0], here.imag))
        elif kind == "V":
            outline.append(complex(here.real, origin.imag + numbers[0]))
        elif kind == "A":
            outline += _arc(here, origin + complex(*numbers[5:]), *numbers[:5])
        elif kind == "M":
            self.outlines.append([origin + complex(*numbers)])
        elif kind == "L":
            outline.append(origin + complex(*numbers))
        else:
            pairs = zip(numbers[::2], numbers[1::2], strict=True)
            points = [origin + complex(x, y) for x, y in pairs]
            degree = 3 if kind in "CS" else 2
            if kind in "ST":
                follows_on = control is not None and control[0] == degree
                points.insert(0, 2 * here - control[1] if control and follows_on else here)
            self._control = degree, points[-2]
            outline += _curve(here, points)


def _curve(start: complex, points: list[complex]) -> Outline:
    """A quadratic or cubic Bézier curve, without its start."""
    if len(points) == 2:
        control, end = points
        points = [start + (control - start) * 2 / 3, end + (control - end) * 2 / 3, end]
    first, second, end = points
    linear, square = 3 * (first - start), 3 * (second - 2 * first + start)
    cube = end - start - linear - square
    shares = (step / _CURVE_STEPS for step in range(1, _CURVE_STEPS))
    return [*(start + t * (linear + t * (square + t * cube)) for t in shares), end]


def _arc(
    start: complex, end: complex, rx: float, ry: float, degrees: float, large: float, sweep: float
) -> Outline:
    """An elliptical arc, without its start, worked out where the ellipse is a circle."""
    rx, ry, tilt = abs(rx), abs(ry), cmath.rect(1, math.radians(degrees))
    if min(rx, ry, abs(end - start)) < _TINY:
        return [end]
    half_chord = (start - end) / 2 / tilt
    half_chord = complex(half_chord.real / rx, half_chord.imag / ry)
    # Radii too short to span the chord grow until they do.
    reach = abs(half_chord)
    rise = math.sqrt(max(0, 1 - reach**2)) * (1 if large == sweep else -1)
    centre = half_chord / reach * 1j * rise
    spoke = half_chord - centre
    angle = 2 * math.asin(min(reach, 1))
    angle = (math.tau - angle if large else angle) * (1 if sweep else -1)
    steps = math.ceil(abs(angle) / _ARC_STEP)
    circle = (centre + spoke * cmath.rect(1, angle * step / steps) for step in range(1, steps))
    middle = (start + end) / 2
    return [*(middle + complex(p.real * rx, p.imag * ry) * tilt for p in circle), end]
