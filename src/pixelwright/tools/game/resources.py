"""The pyxel:// resources, each derived from what it describes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import get_args

from pixelwright.errors import AssetNotFound, did_you_mean
from pixelwright.game.contract.requests import Snapshot
from pixelwright.game.contract.results import SnapshotResult
from pixelwright.game.installation import bundled_examples
from pixelwright.models import JsonObject
from pixelwright.schema.advertise import branches, full_schema
from pixelwright.tools.declaration import Call, Resource
from pixelwright.wording import compact_json

_MARKDOWN = "text/markdown"
_SNAPSHOTS = """# Snapshots for `run` and `play`

`snapshots` is a list of objects, each with a `kind`. A snapshot is taken after its frame's draw,
and frames count from 0. A kind that has both `frame` and `frames` takes exactly one of them.
Results come in frame order, then the "end" ones, then those of the whole run, then videos.
Output paths are absolute. A field marked * is required.
"""
_KINDS: dict[str, tuple[str, JsonObject]] = {
    "state": (
        "Values of Python expressions. Without `attrs`: the App's scalars, and `names` to read.",
        {"frame": "end", "attrs": ["player.x", "len(enemies)"]},
    ),
    "screen_image": (
        "A PNG of the screen. An inline one needs no path; a reply holds 12.",
        {"frame": "end", "inline": True, "scale": 3},
    ),
    "screen_grid": ("Rows of palette indices.", {"frame": 0, "bbox": [0, 0, 16, 16]}),
    "text": ("What `pyxel.text` drew, where, and whether it was cut.", {"frame": "end"}),
    "video": (
        "A GIF, or with ffmpeg an MP4. `end_frame` is excluded.",
        {"start_frame": 0, "end_frame": 60, "output": "/tmp/game.gif"},
    ),
    "sheet": ("Many frames, numbered, in one inline picture.", {"frames": "0:60:10"}),
    "trace": ("Each change of some expressions, and their extremes.", {"attrs": ["score"]}),
    "sounds": ("Every sound and music that was started or stopped.", {}),
    "draws": (
        "A frame's drawing calls, each with its line and how much of it can still be seen.",
        {"frame": "end", "bbox": [0, 0, 32, 32]},
    ),
    "profile": ("How long update and draw take, and the costliest functions.", {}),
}


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    cells = ([str(cell).replace("|", "\\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def _type_in_words(schema: JsonObject) -> str:
    return " or ".join(
        compact_json(branch["const"]) if "const" in branch else branch["type"]
        for branch in branches(schema)
    )


def _snapshot_sections() -> Iterator[str]:
    results = {kind.model_fields["kind"].default: kind for kind in get_args(SnapshotResult)}
    for model in get_args(Snapshot):
        schema = full_schema(model)
        kind = schema["properties"]["kind"]["const"]
        rows = [
            (
                f"`{name}`{'*' * (name in schema['required'])}",
                _type_in_words(field),
                "" if field.get("default") is None else compact_json(field["default"]),
                field.get("description", ""),
            )
            for name, field in schema["properties"].items()
            if name != "kind"
        ]
        purpose, example = _KINDS[kind]
        yield f"## {kind}\n\n{purpose}\n\n`{compact_json({'kind': kind, **example})}`\n"
        if rows:
            yield _table(("Field", "Type", "Default", "Meaning"), rows)
        yield f"Result: {', '.join(f'`{name}`' for name in results[kind].model_fields)}.\n"


async def _snapshots(values: Mapping[str, str], call: Call) -> str:
    return "\n".join([_SNAPSHOTS, *_snapshot_sections()])


async def _patterns(values: Mapping[str, str], call: Call) -> str:
    from pixelwright.game.check.categories import Category

    rows = [(kind.label, kind.severity, kind.meaning, kind.remedy) for kind in Category]
    table = _table(("Category", "Severity", "Meaning", "Remedy"), rows)
    return f"# What `validate` reports\n\nOnly an error makes `ok` false.\n\n{table}"


async def _palette(values: Mapping[str, str], call: Call) -> str:
    import pyxel

    names = {getattr(pyxel, name): name for name in dir(pyxel) if name.startswith("COLOR_")}
    rows = [(n, names[n], f"#{color:06x}") for n, color in enumerate(pyxel.DEFAULT_COLORS)]
    table = _table(("Index", "Constant", "Colour"), rows)
    advice = "Drawing takes the index. `pyxel.colors` can be changed, and extended to 256."
    return f"# Pyxel's default palette\n\n{advice}\n\n{table}"


async def _example(values: Mapping[str, str], call: Call) -> str:
    name = values["name"].removesuffix(".py")
    paths = {game.name: game.path for game in bundled_examples()}
    if name not in paths:
        raise AssetNotFound(
            f"Pyxel has no example `{name[:80]}`.{did_you_mean(name, paths)}",
            hint="pyxel_info lists them.",
        )
    return paths[name].read_text(encoding="utf-8")


RESOURCES_BY_KEY = {
    "run_snapshots_schema": Resource(
        uri="pyxel://run-snapshots-schema",
        name="Snapshot kinds",
        description="Every field of every snapshot of `run` and `play`, with an example.",
        read=_snapshots,
        mime_type=_MARKDOWN,
    ),
    "validation_patterns": Resource(
        uri="pyxel://validation-patterns",
        name="Validation categories",
        description="What each category of `validate` means, and its remedy.",
        read=_patterns,
        mime_type=_MARKDOWN,
    ),
    "default_palette": Resource(
        uri="pyxel://palette/default",
        name="Pyxel's default palette",
        description="The 16 colours: index, constant and value.",
        read=_palette,
        mime_type=_MARKDOWN,
    ),
    "examples": Resource(
        uri="pyxel://examples/{name}",
        name="A Pyxel example",
        description="The source of one of the examples that `pyxel_info` lists.",
        read=_example,
        mime_type="text/x-python",
    ),
}
