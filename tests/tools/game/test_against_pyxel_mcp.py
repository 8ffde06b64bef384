"""The same calls go to pyxel-mcp 1.3.2 and to us. Every field of its answer must be in ours.

Values must be equal too, and so must files and inline pictures, apart from wording, paths and
timings. Any other difference is deliberate, and is listed beside its call with the reason. A
listed difference that no longer exists fails the test as well.
"""

import asyncio
import json
import re
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image, ImageSequence

from pixelwright.game.installation import pyxel_folder
from tests.support import REPO, connect, environment, pictures_of, require

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
EXAMPLES = pyxel_folder() / "examples"
GAMES = REPO / "tests" / "games"
BANKS, HABITS, WALKER = (str(HERE / name) for name in ("banks.py", "anti_patterns.py", "walker.py"))
PLATFORMER = str(EXAMPLES / "10_platformer.py")

# Only their type is compared.
WORDING = {"message", "elapsed_seconds", "pyxel_mcp_version"}
# Where the peer gives one, so do we; and we may where it gives none.
OPTIONAL_WORDING = {"traceback", "description"}
FILES = {"path", "rendered"}


@dataclass
class Case:
    tool: str
    # $OUT is a folder of each server's own.
    arguments: dict
    # The path of each field that differs, and why.
    differences: dict = field(default_factory=dict)


def run(script, frames, *snapshots, differences=None, **more):
    arguments = {"script": str(script), "frames": frames, "snapshots": list(snapshots), **more}
    return Case("run", arguments, differences or {})


def audio(differences=None, **target):
    arguments = {"script": BANKS, "target": target, "output_path": "$OUT/a.wav"}
    return Case("read_audio", arguments, differences or {})


def diff(other, differences=None):
    arguments = {"frame_a": "$IN/a.png", "frame_b": f"$IN/{other}.png"}
    return Case("diff_frames", arguments, differences or {})


END = {"kind": "state", "frame": "end"}
WALK = [
    {"frame": 1, "buttons": ["KEY_RIGHT"], "mouse_pos": [9, 4]},
    {"frame": 4, "buttons": ["KEY_RIGHT", "KEY_SPACE"], "axes": {"GAMEPAD1_AXIS_LEFTX": -0.5}},
    {"frame": 7, "buttons": []},
]
ENLARGED = "A picture is compared with its whole-number enlargement."

CASES = {
    "info": Case("pyxel_info", {}),
    "the ten habits": Case("validate", {"script": HABITS}),
    "a clean game": Case("validate", {"script": PLATFORMER}),
    "a syntax error": Case("validate", {"script": "$IN/unfinished.py"}),
    "a missing script": Case("validate", {"script": "$IN/absent.py"}),
    "a backdrop": Case(
        "validate",
        {"script": str(EXAMPLES / "18_audio_playback.py")},
        {"issues": "A picture that covers the screen needs neither colkey nor cls."},
    ),
    "a wrong name": Case(
        "validate",
        {"script": str(GAMES / "multi" / "main.py")},
        dict.fromkeys(["ok", "issues"], "Imports are followed, and Pyxel's names are checked."),
    ),
    "palette": Case("read_palette", {"script": BANKS}),
    "a reader's crash": Case("read_palette", {"script": "$IN/crash.py"}),
    "part of an image": Case(
        "read_image",
        {"script": BANKS, "image": 0, "x": 6, "w": 12, "h": 9, "render_path": "$OUT/a.png"},
    ),
    "a whole image": Case("read_image", {"script": PLATFORMER, "image": 0, "inline": True}),
    "no such image": Case("read_image", {"script": BANKS, "image": 3}),
    "a sparse tilemap": Case("read_tilemap", {"script": BANKS, "tilemap": 0, "inline": True}),
    "a small tilemap": Case(
        "read_tilemap", {"script": BANKS, "tilemap": 1, "render_path": "$OUT/a.png"}
    ),
    "an empty tilemap": Case("read_tilemap", {"script": BANKS, "tilemap": 2, "inline": True}),
    "a level": Case("read_tilemap", {"script": PLATFORMER, "tilemap": 0, "inline": True}),
    "notes": audio(sound=0),
    "endless MML": audio(sound=2),
    "no volumes": audio(
        dict.fromkeys(["notes.0.volume", "notes.1.volume"], "Pyxel plays them at 7, not at 0."),
        sound=3,
    ),
    "an empty sound": audio(sound=9),
    "music": audio(music=0),
    "no target": audio(),
    "equal pictures": diff("a"),
    "changed pictures": diff("changed"),
    "unequal sizes": diff("wider"),
    "a missing picture": diff("absent"),
    "an enlargement": diff(
        "doubled", dict.fromkeys(["identical", "changed_pixels", "total_pixels", "ratio"], ENLARGED)
    ),
    "input and state": run(
        WALKER,
        10,
        END,
        {"kind": "state", "frames": "0:10:3", "attrs": ["x", "jumps", "trail[0]", "stick"]},
        {"kind": "screen_grid", "frames": [8, 2], "bbox": [2, 2, 12, 6]},
        inputs=WALK,
        random_seed=7,
    ),
    "pictures": run(
        EXAMPLES / "02_jump_game.py",
        40,
        {"kind": "video", "start_frame": 5, "end_frame": 14, "output": "$OUT/a.gif"},
        {"kind": "screen_image", "frame": "end", "inline": True, "scale": 2},
        {"kind": "screen_image", "frames": [0, 20], "output_pattern": "$OUT/{frame}.png"},
        {"kind": "screen_image", "frame": 3, "output": "$OUT/a.png"},
        inputs=WALK,
        random_seed=1,
    ),
    "a GIF's length": run(
        EXAMPLES / "01_hello_pyxel.py",
        13,
        *(
            {"kind": "video", "start_frame": 0, "end_frame": n, "fps": fps}
            | {"output": f"$OUT/{fps}.gif"}
            for n, fps in ((13, 24), (1, 40), (7, 60), (9, 120), (3, 1000))
        ),
    ),
    "until": run(WALKER, 30, END, inputs=WALK, until="x >= 3", random_seed=0),
    "until never": run(WALKER, 3, until="later > 1"),
    "until raises": run(WALKER, 3, until="1 / x"),
    "a quit": run(WALKER, 9, END, inputs=[{"frame": 4, "buttons": ["KEY_Q"]}], random_seed=0),
    "a crash": run(
        WALKER,
        9,
        {"kind": "state", "frame": 1, "attrs": ["x"]},
        inputs=[{"frame": 4, "buttons": ["KEY_C"]}],
    ),
    "a crash at the start": run("$IN/crash.py", 3),
    "a missing asset": run("$IN/no_asset.py", 3),
    "a stall": run(
        WALKER, 30, {"kind": "state", "frames": "all", "attrs": ["x"]}, stall_window_frames=3
    ),
    "a crash's last state": run(
        WALKER,
        9,
        END,
        inputs=[{"frame": 4, "buttons": ["KEY_C"]}],
        differences={"snapshots": 'Evidence survives: "end" is captured after an exception too.'},
    ),
    "two events on a frame": run(
        WALKER,
        3,
        inputs=[{"frame": 1, "buttons": ["KEY_RIGHT"]}, {"frame": 1, "mouse_pos": [1, 1]}],
        differences=dict.fromkeys(
            ["ok", "errors", "exit_status", "frame_count", "log"], "They merge; the peer refuses."
        ),
    ),
    "a thirteenth picture": run(
        WALKER,
        13,
        {
            "kind": "screen_image",
            "frames": "all",
            "inline": True,
            "output_pattern": "$OUT/{frame}.png",
        },
        differences={"snapshots.12.inline": "`inline` says whether the picture is in the reply."},
    ),
    "the mouse cursor": run(
        GAMES / "mouse_cursor.py",
        2,
        {"kind": "screen_image", "frame": 1, "output": "$OUT/a.png"},
        inputs=[{"frame": 0, "mouse_pos": [9, 9]}],
        differences={"snapshots.0.path": "A visible cursor is in the picture, as in real Pyxel."},
    ),
    "a wrong button": run(WALKER, 3, inputs=[{"frame": 0, "buttons": ["KEY_NOPE"]}]),
    "a frame past the end": run(WALKER, 3, {"kind": "state", "frame": 3}),
    "no frames": run(WALKER, 0),
}


@pytest.fixture(scope="module")
async def servers():
    program = shutil.which("pyxel-mcp", path=Path(sys.executable).parent)
    command = require(program, "pyxel-mcp is not installed")
    peer = StdioServerParameters(command=command, env=environment())
    async with Client(peer) as theirs, connect() as ours:
        yield theirs, ours


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    start = "import pyxel\npyxel.init(8, 8)\n"
    scripts = {"unfinished": "def f(:", "crash": "1 / 0", "no_asset": "pyxel.load('a.pyxres')"}
    for name, code in scripts.items():
        (folder / f"{name}.py").write_text(f"{start}{code}\n", encoding="utf-8")
    a = np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint8)
    changed = a.copy()
    changed[2:4, 3] ^= 1
    doubled = a.repeat(2, 0).repeat(2, 1)
    for name, pixels in {
        "a": a,
        "changed": changed,
        "wider": a.repeat(2, 1),
        "doubled": doubled,
    }.items():
        Image.fromarray(pixels).save(folder / f"{name}.png")
    return folder


def contents(path):
    """What a file shows or sounds like, however it is encoded."""
    if not re.search(r"\.(png|gif|wav)$", path) or not Path(path).exists():
        return path
    if path.endswith(".wav"):
        return Path(path).read_bytes()
    with Image.open(path) as picture:
        frames = ImageSequence.Iterator(picture)
        return [(each.size, each.convert("RGB").tobytes()) for each in frames]


def unequal(theirs, ours, path=()):
    """The paths at which we lack one of their fields, or hold another value."""
    name = path[-1] if path else ""
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key, value in theirs.items():
            if key in ours:
                yield from unequal(value, ours[key], (*path, key))
            else:
                yield (*path, key), value, "(absent)"
        return
    if name == "warnings":
        same = isinstance(ours, list) and len(ours) >= len(theirs)
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        for index, pair in enumerate(zip(theirs, ours, strict=True)):
            yield from unequal(*pair, (*path, index))
        return
    elif name == "log":
        # The peer adds its own remarks to the game's prints. Ours are in `warnings` and `ended`.
        same = re.sub(r"(?m)^\[pyxel-mcp\].*\n", "", theirs) == ours
    elif name in WORDING:
        same = type(theirs) is type(ours)
    elif name in OPTIONAL_WORDING:
        same = theirs is None or isinstance(ours, str)
    elif name in FILES and isinstance(ours, str):
        same = theirs is None or contents(theirs) == contents(ours)
    else:
        same = theirs == ours and isinstance(theirs, bool) == isinstance(ours, bool)
    if not same:
        yield path, theirs, ours


@pytest.mark.parametrize("name", CASES)
async def test_our_answer_holds_the_peers(name, servers, inputs, tmp_path):
    case = CASES[name]

    async def ask(client, folder):
        folder.mkdir()
        text = json.dumps(case.arguments).replace("$OUT", folder.as_posix())
        return await client.call_tool(case.tool, json.loads(text.replace("$IN", inputs.as_posix())))

    theirs, ours = await asyncio.gather(*map(ask, servers, (tmp_path / "peer", tmp_path / "we")))

    assert ours.is_error == theirs.is_error
    if theirs.is_error:
        return
    found = {
        ".".join(map(str, path)): values
        for path, *values in unequal(theirs.structured_content, ours.structured_content)
    }
    assert set(found) == set(case.differences), str(found)[:2000]
    for pair in zip(pictures_of(theirs), pictures_of(ours), strict=True):
        assert np.array_equal(*pair)


async def test_we_offer_every_tool_argument_and_resource(servers):
    async def offered(client):
        tools = (await client.list_tools()).tools
        templates = (await client.list_resource_templates()).resource_templates
        return {
            *(tool.name for tool in tools),
            *((tool.name, key) for tool in tools for key in tool.input_schema["properties"]),
            *((each.uri, each.mime_type) for each in (await client.list_resources()).resources),
            *((each.uri_template, each.mime_type) for each in templates),
        }

    theirs, ours = await asyncio.gather(*map(offered, servers))
    assert theirs <= ours
    assert {case.tool for case in CASES.values()} == {n for n in theirs if isinstance(n, str)}
