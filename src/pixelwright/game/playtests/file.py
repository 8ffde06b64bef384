"""The `*.playtest.json` format."""

import json
import os
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from pixelwright.errors import InvalidPlaytest, PixelwrightError, did_you_mean
from pixelwright.files import parse_json, read_json, read_text
from pixelwright.game.contract.requests import Frame, InputEvent, Seed, Source, Word
from pixelwright.models import Request

NEWEST_FORMAT = 2
SUFFIX = ".playtest.json"
USUAL_TIMEOUT = 30
_PROBLEMS_TOLD = 3
# Of the fields whose items have several forms, which would each be reported.
_SHAPES: dict[int | str, str] = {
    "call": 'like {"frame": 0, "statement": "self.load(2)"}',
    "files": 'text, null, or {"base64": "…"}',
}
_NOT_SEARCHED = ("node_modules", "site-packages", "__pycache__", "build", "dist")


class Assignment(Request):
    """A live game's `set`, made just before `frame` is played."""

    frame: Frame
    target: Source
    value: Any


class StoredCall(Request):
    """A `call`, run just before `frame` is played, and after that frame's `set`s."""

    frame: Frame
    statement: Source


class Binary(Request):
    """The content of a file that is not text."""

    base64: str

    @field_validator("base64")
    @classmethod
    def _check(cls, text: str) -> str:
        b64decode(text, validate=True)
        return text


class Playtest(Request):
    """Paths are relative to the file's folder, with forward slashes."""

    format: Literal[1, 2]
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
    # An assignment here is one that was made after a statement of the same frame.
    call: list[StoredCall | Assignment] = Field(default_factory=list, fail_fast=True)
    files: dict[Word, str | Binary | None] = Field(default_factory=dict)
    inputs: list[InputEvent] = Field(default_factory=list, fail_fast=True)

    @model_validator(mode="after")
    def _check_format(self) -> Self:
        if self.format == 1 and (self.call or self.files):
            raise ValueError('`call` and `files` need "format": 2')
        return self

    def file_contents(self) -> dict[str, str | bytes | None]:
        return {
            path: b64decode(content.base64) if isinstance(content, Binary) else content
            for path, content in self.files.items()
        }

    def to_text(self) -> str:
        """One item a line, so that a change is a small diff."""
        fields = self.model_dump(mode="json", exclude_defaults=True) | {"seed": self.seed}
        order = (name for name in type(self).model_fields if name in fields)
        lines = (f"  {json.dumps(name)}: {_spread(fields[name])}" for name in order)
        return "{\n" + ",\n".join(lines) + "\n}\n"


def _spread(value: object) -> str:
    spell = partial(json.dumps, ensure_ascii=False)
    if isinstance(value, list):
        return "[\n" + ",\n".join(f"    {spell(item)}" for item in value) + "\n  ]"
    if isinstance(value, dict):
        items = (f"    {spell(name)}: {spell(item)}" for name, item in value.items())
        return "{\n" + ",\n".join(items) + "\n  }"
    return spell(value)


def stored(content: str | bytes | None) -> str | Binary | None:
    """A file's content as a playtest holds it: as text, where that gives the same bytes back."""
    if not isinstance(content, bytes):
        return content
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError:
        return Binary(base64=b64encode(content).decode())


def read_playtest(path: Path) -> Playtest:
    """Raises `InvalidPlaytest`."""
    try:
        text = read_text(path)
        data = parse_json(text, str(path)) if text.strip() else None
    except PixelwrightError as error:
        raise InvalidPlaytest(error.message) from None
    version = _format_of(data)
    if version is None:
        lack = '"format" should be a whole number, such as 1' if text.strip() else "it is empty"
        raise InvalidPlaytest(f"{path} is not a playtest: {lack}.")
    if version > NEWEST_FORMAT:
        raise InvalidPlaytest(
            f"{path} is in format {version}, and this Pixelwright reads 1 to {NEWEST_FORMAT}.",
            hint="Upgrade Pixelwright.",
        )
    json.loads(text, object_pairs_hook=partial(_refuse_repeats, path))
    try:
        return Playtest.model_validate_json(text)
    except ValidationError as error:
        problems = [_problem(each["loc"], each["type"], each["msg"]) for each in error.errors()]
        raise InvalidPlaytest(
            f"{path}: {' '.join([*dict.fromkeys(problems)][:_PROBLEMS_TOLD])}"
        ) from None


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
    return _format_of(data) in range(1, NEWEST_FORMAT + 1) and {"script", "frames"} <= set(data)


def _format_of(data: object) -> int | None:
    version = data.get("format") if isinstance(data, dict) else None
    return version if type(version) is int else None


def _problem(location: tuple[int | str, ...], kind: str, message: str) -> str:
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)[1:81]
    if not location:
        return f"{message.removeprefix('Value error, ')}."
    if location[0] in _SHAPES and len(location) > 1:
        return f"`{location[0]}[{str(location[1])[:80]}]` should be {_SHAPES[location[0]]}."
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
