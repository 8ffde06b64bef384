"""The `*.playtest.json` format."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from pixelwright.errors import InvalidPlaytest, PixelwrightError, did_you_mean
from pixelwright.files import parse_json, read_json, read_text
from pixelwright.game.contract.requests import Frame, InputEvent, Seed, Source, Word
from pixelwright.models import Request

FORMAT = 1
SUFFIX = ".playtest.json"
USUAL_TIMEOUT = 30
_PROBLEMS_TOLD = 3
_NOT_SEARCHED = ("node_modules", "site-packages", "__pycache__", "build", "dist")


class Assignment(Request):
    """A live game's `set`, made just before `frame` is played."""

    frame: Frame
    target: Source
    value: Any


class Playtest(Request):
    """Paths are relative to the file's folder, with forward slashes."""

    format: Literal[1]
    script: Word
    args: list[str] = Field(default_factory=list)
    python: Word | None = None
    keep_files: bool = False
    seed: Seed = 0
    frames: Frame
    timeout: float = Field(USUAL_TIMEOUT, gt=0, le=86_400)
    until: Source | None = None
    expect: list[Source] = Field(default_factory=list)
    invariants: list[Source] = Field(default_factory=list)
    golden: Word | None = None
    # These may be long, and a report on every bad item would take gigabytes.
    set: list[Assignment] = Field(default_factory=list, fail_fast=True)
    inputs: list[InputEvent] = Field(default_factory=list, fail_fast=True)

    def to_text(self) -> str:
        """One item a line, so that a change is a small diff."""
        fields = self.model_dump(mode="json", exclude_defaults=True) | {"seed": self.seed}
        order = (name for name in type(self).model_fields if name in fields)
        lines = (f"  {json.dumps(name)}: {_spread(fields[name])}" for name in order)
        return "{\n" + ",\n".join(lines) + "\n}\n"


def _spread(value: object) -> str:
    if not isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    items = ",\n".join(f"    {json.dumps(item, ensure_ascii=False)}" for item in value)
    return f"[\n{items}\n  ]"


def read_playtest(path: Path) -> Playtest:
    """Raises `InvalidPlaytest`."""
    try:
        text = read_text(path)
        data = parse_json(text, str(path)) if text.strip() else None
    except PixelwrightError as error:
        raise InvalidPlaytest(error.message) from None
    version = _format_of(data)
    if version is None:
        lack = f'"format" should be the whole number {FORMAT}' if text.strip() else "it is empty"
        raise InvalidPlaytest(f"{path} is not a playtest: {lack}.")
    if version > FORMAT:
        raise InvalidPlaytest(
            f"{path} is in format {version}, and this Pixelwright reads format {FORMAT}.",
            hint="Upgrade Pixelwright.",
        )
    json.loads(text, object_pairs_hook=partial(_refuse_repeats, path))
    try:
        return Playtest.model_validate_json(text)
    except ValidationError as error:
        problems = [_problem(each["loc"], each["type"], each["msg"]) for each in error.errors()]
        raise InvalidPlaytest(f"{path}: {' '.join(problems[:_PROBLEMS_TOLD])}") from None


def _refuse_repeats(path: Path, pairs: list[tuple[str, object]]) -> None:
    """JSON keeps the last of a repeated key, so a careless merge would drop checks unseen."""
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise InvalidPlaytest(f"{path} has `{name[:80]}` twice.", hint="Join the two.")


def is_replaceable(path: Path) -> bool:
    """Whether it is absent, empty, or a playtest that this version could have written."""
    if not os.path.exists(path):
        return True
    try:
        if not path.is_file() or not path.stat().st_size:
            return path.is_file()
        data = read_json(path)
    except PixelwrightError:
        return False
    return _format_of(data) == FORMAT and {"script", "frames"} <= set(data)


def _format_of(data: object) -> int | None:
    version = data.get("format") if isinstance(data, dict) else None
    return version if type(version) is int else None


def _problem(location: tuple[int | str, ...], kind: str, message: str) -> str:
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)[1:81]
    if not location:
        return f"{message}."
    if kind == "missing":
        return f"`{field}` is missing."
    if kind == "extra_forbidden":
        nested = InputEvent if location[0] == "inputs" else Assignment
        known = (Playtest if len(location) == 1 else nested).model_fields
        return f"`{field}` is not a field.{did_you_mean(str(location[-1]), known)}"
    return f"`{field}`: {message.removeprefix('Value error, ').removeprefix('Input ')}."


def find_playtests(folder: Path) -> Iterator[Path]:
    """Below the folder, in order, outside hidden folders and environments."""
    for parent, folders, files in os.walk(folder):
        kept = (name for name in folders if name[0] != "." and name not in _NOT_SEARCHED)
        folders[:] = sorted(n for n in kept if not os.path.exists(Path(parent, n, "pyvenv.cfg")))
        yield from (Path(parent, name) for name in sorted(files) if has_playtest_name(name))


def has_playtest_name(name: str) -> bool:
    # macOS leaves `._NAME` files on foreign disks.
    return name.lower().endswith(SUFFIX) and not name.startswith(".")
