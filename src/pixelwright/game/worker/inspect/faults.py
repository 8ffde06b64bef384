"""How a game ended, and what went wrong in its own terms: its file, line, frames and locals."""

import re
import sys
import traceback
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Literal, NamedTuple

from ..process.limits import Limits
from ..process.program import Program, is_ours
from ..wire import Json
from .expressions import nearest
from .hints import for_letter_case, for_pyxel_mistake
from .values import clean_text, fields_of, to_tree

_ASSET_FAILURE = re.compile(r"(?i)failed to (open|read|parse|load|decode)|unsupported .*file")
_MOST_LOCALS = 12
_MOST_FRAMES = 12
_MOST_MESSAGE = 600

Place = tuple[FrameType, int]


class Ending(NamedTuple):
    """`fault` has the fields of one of a result's `errors`. A `quit` has a `reason` instead."""

    kind: Literal["quit", "crash", "hang"]
    fault: Json | None = None
    reason: str = ""
    exit_code: int | None = None


class Faults:
    def __init__(self, program: Program, limits: Limits, frame: Callable[[], int | None]) -> None:
        """`frame` gives the game's present one, or None while its script is loading."""
        self._program, self._limits, self._frame = program, limits, frame
        self.memory_mb = 0

    def of_exception(self, error: BaseException) -> Json:
        if isinstance(error, MemoryError):
            self._limits.lift_memory_limit()
        places = self._places_of(error)
        message, hint = self._explain(error, places)
        fault = self._describe(message, places, hint)
        fault["traceback"] = self._format_chain(error)
        if isinstance(error, SyntaxError) and error.filename:
            fault.update(path=self._program.shown(error.filename), line=error.lineno, locals={})
        missing = isinstance(error, FileNotFoundError) or _ASSET_FAILURE.search(message)
        if missing and self._frame() is None:
            fault["phase"] = "asset_load"
        return fault

    def at(self, stack: FrameType | None, message: str, hint: str | None = None) -> Json:
        """A fault at the place where the game now stands."""
        places = self._own(list(traceback.walk_stack(stack))[::-1] if stack else [])
        fault = self._describe(message, places, hint)
        if places:
            fault["traceback"] = self._format(places, message)
        return fault

    def hang(self, stack: FrameType | None, seconds: float) -> Json:
        what = "The script" if self._frame() is None else "The frame"
        return self.at(
            stack,
            f"{what} was still running at the time limit of {seconds:g} s.",
            "Look for a loop or a wait at this line that never ends. If it is only slow, raise "
            "`timeout`.",
        )

    def out_of_memory(self, stack: FrameType | None) -> Json:
        return self.at(stack, *self._memory_words())

    def _memory_words(self) -> tuple[str, str]:
        return (
            f"MemoryError: the game went over its memory limit of {self.memory_mb} MB.",
            "Look for something that grows without end, or raise PIXELWRIGHT_GAME_MEMORY_MB.",
        )

    def _explain(self, error: BaseException, places: list[Place]) -> tuple[str, str | None]:
        kind, text = type(error).__name__, _text_of(error)
        if isinstance(error, MemoryError):
            return self._memory_words()
        if kind == "PanicException":
            if "not initialized" not in text:
                return f"Pyxel panicked: {text}", None
            line = (_summary(places[-1]).line or "") if places else ""
            call = re.search(r"\b(?:pyxel|px)\.\w+(?=\()", line)
            name = f"{call[0]}()" if call else "A Pyxel call"
            return f"{name} on this line ran before pyxel.init().", "Call pyxel.init() first."
        message = f"{kind}: {text}" if text else kind
        source = (_summary(places[-1]).line or "") if places else ""
        if hint := for_pyxel_mistake(error, text, source) or for_letter_case(error, text):
            return message, hint
        if isinstance(error, ModuleNotFoundError):
            return message, (
                f"The game ran under {sys.executable}. Install the module there, or set `python` "
                "to the interpreter of the game's own environment."
            )
        if isinstance(error, SyntaxError | ValueError) and re.search("null bytes|utf-8", text):
            return message, "Python reads source as UTF-8. Save the file in that encoding."
        return message, _for_unknown_name(error, places[-1][0]) if places else None

    def _describe(self, message: str, places: list[Place], hint: str | None) -> Json:
        fault = {
            "phase": "script_import" if self._frame() is None else "game_loop",
            "message": self._program.shown(message),
            "path": self._program.shown(self._program.entry),
            "frame": self._frame(),
            "hint": hint,
        }
        if not places:
            return fault
        stack, line = places[-1]
        path = clean_text(self._program.shown(stack.f_code.co_filename))
        return {**fault, "path": path, "line": line, "locals": _locals_of(stack)}

    def _places_of(self, error: BaseException) -> list[Place]:
        """A callback that cannot even be called is the fault of the line that gave it."""
        places = self._own(list(traceback.walk_tb(error.__traceback__)))
        return places or self._own(list(traceback.walk_stack(sys._getframe()))[::-1])

    def _own(self, places: list[Place]) -> list[Place]:
        return [place for place in places if self._program.owns(place[0].f_code.co_filename)]

    def _format_chain(self, error: BaseException, depth: int = 0) -> str:
        places = self._places_of(error)
        last = "".join(traceback.format_exception_only(error)).rstrip()
        text = self._format(places, clean_text(last, _MOST_MESSAGE))
        cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        if isinstance(cause, Exception) and depth < 2 and not _raised_by_us(cause):
            return f"{self._format_chain(cause, depth + 1)}\nThat led to:\n\n{text}"
        return text

    def _format(self, places: list[Place], last: str) -> str:
        half = _MOST_FRAMES // 2
        left_out = max(0, len(places) - _MOST_FRAMES)
        kept = places[:half] + places[half + left_out :]
        lines = traceback.StackSummary.from_list([_summary(place) for place in kept]).format()
        if left_out:
            lines.insert(min(half, len(lines) - 1), f"  [{left_out} more calls]\n")
        heading = "Traceback (most recent call last):\n" if places else ""
        body = "".join(clean_text(line, 400) for line in lines)
        return self._program.shown(f"{heading}{body}{last}\n")


def _for_unknown_name(error: BaseException, stack: FrameType) -> str | None:
    if not isinstance(error, AttributeError | NameError) or not error.name:
        return None
    if isinstance(error, NameError):
        known = {name: name for name in (*stack.f_locals, *stack.f_globals)}
        own = fields_of(stack.f_locals.get("self"))
        known |= {f"self.{name}": name for name in own}
    else:
        known = {name: name for name in (*fields_of(error.obj), *vars(type(error.obj)))}
    near = nearest(error.name, {k: v for k, v in known.items() if not v.startswith("__")})
    return f"Did you mean `{near[0]}`?" if near and near[0] != error.name else None


def _summary(place: Place) -> traceback.FrameSummary:
    code = place[0].f_code
    return traceback.FrameSummary(code.co_filename, place[1], code.co_name)


def _raised_by_us(error: BaseException) -> bool:
    trace = error.__traceback__
    return trace is not None and is_ours(trace.tb_frame.f_code.co_filename) and not trace.tb_next


def _text_of(error: BaseException) -> str:
    try:
        return clean_text(str(error), _MOST_MESSAGE)
    except Exception:
        return ""


def _locals_of(stack: FrameType) -> Json:
    found = dict(stack.f_locals)
    if stack.f_locals is stack.f_globals or not found:
        used = stack.f_code.co_names
        found = {name: stack.f_globals[name] for name in used if name in stack.f_globals}
    data = [
        (name, value)
        for name, value in found.items()
        if not (name.startswith(("__", ".")) or callable(value) or isinstance(value, ModuleType))
    ]
    return {name: to_tree(value, nodes=30, text=120) for name, value in data[:_MOST_LOCALS]}
