"""Games that `validate` once misjudged, and the hints that their crashes give."""

import pytest
import pyxel

from pixelwright.game.check.stubs import installed_api
from pixelwright.game.worker.inspect.renames import is_before_1_5, name_advice
from tests.support import REPO, connect, fields_of

GAMES = REPO / "tests" / "games" / "checked"


@pytest.fixture(scope="module")
async def call():
    async with connect() as client:

        async def call(tool, script, **arguments):
            return fields_of(await client.call_tool(tool, {"script": str(script), **arguments}))

        yield call


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        ("guarded_init", []),
        ("json_case", [(7, "asset.missing")]),
        ("missing_module.py", [(3, "import.missing")]),
        ("old_tilemap_after_advice.py", [(15, "api.old_meaning"), (21, "api.old_meaning")]),
    ],
)
async def test_the_issues_are_those_that_head_the_file(call, game, expected):
    issues = (await call("validate", GAMES / game))["issues"]
    assert [(issue["line"], issue["category"]) for issue in issues] == expected


@pytest.mark.parametrize(
    "guard",
    [
        "if '__main__' == __name__:",
        "if __name__ in ('__main__',) and True:",
        "if __name__ != '__main__': pass\nelse:",
    ],
)
async def test_another_modules_demo_does_not_run(call, guard, tmp_path):
    demo = "import absent; pyxel.cls(0); pyxel.init(8, 8); pyxel.load('absent.pyxres')"
    (tmp_path / "part.py").write_text(f"import pyxel\n{guard} {demo}")
    (tmp_path / "main.py").write_text("import pyxel, part\npyxel.init(8, 8)")
    assert (await call("validate", tmp_path / "main.py"))["issues"] == []
    assert len((await call("validate", tmp_path / "part.py"))["issues"]) == 3


async def test_imports_from_the_games_own_files(call, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "hero.py").write_text("class Hero: pass")
    imports = "from parts.hero import Hero, Villain\nimport parts.heros\nfrom parts import hero"
    (tmp_path / "main.py").write_text(imports)
    assert [issue["message"] for issue in (await call("validate", tmp_path))["issues"]] == [
        "hero.py has no `Villain` to import.",
        "The module `parts.heros` cannot be found. Did you mean `hero`?",
    ]


@pytest.mark.parametrize("tool", ["run", "play", "explore"])
async def test_a_crash_on_an_old_name_gives_the_replacement(call, tool):
    frames = {} if tool == "explore" else {"frames": 1}
    result = await call(tool, GAMES / "old_names_no_hint.py", **frames)
    assert "Pyxel before 1.5. Use `title`." in result["errors"][0]["hint"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("from pyxel import MOUSE_LEFT_BUTTON", "before 1.5. Use pyxel.MOUSE_BUTTON_LEFT."),
        ("from pyxel import *; GAMEPAD_1_UP", "before 1.5. Use pyxel.GAMEPAD1_BUTTON_DPAD_UP."),
        ("pyxel.tilemap(0).get(0, 0)", "before 1.5. Use Tilemap.pget"),
        ("pyxel.tilemaps[0].pget(0, 0) > 3", "a tile is a pair"),
        ("pyxel.sounds[0].set(note='c1')", "before 1.5. Use `notes`."),
        ("pyxel.framecount", "Use pyxel.frame_count."),
        ("open('Game.py')", "spelt 'game.py'"),
        ("pyxel.load('GAME.py')", "spelt 'game.py'"),
    ],
)
async def test_hints(call, code, words, tmp_path):
    (tmp_path / "game.py").write_text(f"import pyxel\npyxel.init(8, 8)\n{code}")
    result = await call("run", tmp_path / "game.py", frames=1)
    assert words in result["errors"][0]["hint"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("KEY_KP_ADD", "KEY_KP_PLUS"),
        ("KEY_KP_SUBTRACT", "KEY_KP_MINUS"),
        ("KEY_LEFT_SUPER", "KEY_LGUI"),
        ("KEY_NUM_LOCK", "KEY_NUMLOCKCLEAR"),
        ("GAMEPAD_1_LEFT_SHOULDER", "GAMEPAD1_BUTTON_LEFTSHOULDER"),
        ("MUSIC_CHANNEL_COUNT", "NUM_CHANNELS"),
    ],
)
def test_old_constants_lead_to_their_own_successors(old, new):
    assert hasattr(pyxel, new)
    assert is_before_1_5(f"pyxel.{old}")
    assert name_advice("pyxel", old, installed_api().module) == f"Use pyxel.{new}."
