"""`validate` on whole games, and on files as people save them."""

import json
import subprocess

import pytest

from pixelwright.game.check.categories import Category
from pixelwright.game.check.checker import review_script
from pixelwright.game.check.stubs import parse_stubs
from pixelwright.game.installation import bundled_apps, bundled_examples, stubs_path
from tests.support import COMMAND, REPO, connect, environment, error_of, fields_of, text_of

GAMES = REPO / "tests" / "games"
MISTAKE = "import pyxel\npyxel.init(8, 8)  # café\npyxel.circle(1, 1, 1, 1)\n"


async def validate(script, env=None):
    async with connect(env) as client:
        return fields_of(await client.call_tool("validate", {"script": str(script)}))


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def places(result, folder):
    return [(i["path"].removeprefix(f"{folder}/"), i["line"]) for i in result["issues"]]


async def test_all_twelve_mistakes_are_found():
    result = await validate(GAMES / "api_mistakes.py")
    assert [issue["line"] for issue in result["issues"]] == [*range(9, 16), *range(21, 26)]
    assert not result["ok"]
    assert "KEY_RETURN" in result["summary"]


async def test_no_bundled_game_has_an_error():
    games = [*(example.path for example in bundled_examples()), *bundled_apps()]
    assert len(games) >= 27
    for game in games:
        result = await validate(game)
        assert result["ok"], result


async def test_an_app_is_checked_through_its_imports():
    app = next(app for app in bundled_apps() if app.stem == "laser-jetman")
    issues = (await validate(app))["issues"]
    (skipping,) = (issue for issue in issues if issue["category"] == "anti_pattern.iter_modify")
    assert skipping["path"].startswith(str(app))
    assert skipping["path"].endswith("gameplay.py")


async def test_imports_of_every_form_are_followed(tmp_path):
    write(
        tmp_path,
        {
            "game/__init__.py": "",
            "game/__main__.py": "from .common import *\nfrom game.art import sky\npx.init(8, 8)\n"
            "px.playm(TUNE)\nfrom . import broken",
            "game/common.py": "import pyxel as px\nfrom . import __main__\nTUNE = 8",
            "game/art/sky.py": "from ..common import px\npx.colours",
            "game/broken.py": "\ndef (",
            "game/unused.py": "import pyxel\npyxel.nothing",
        },
    )
    expected = [("game/__main__.py", 4), ("game/art/sky.py", 2), ("game/broken.py", 2)]
    assert places(await validate(tmp_path / "game"), tmp_path) == expected


@pytest.mark.parametrize(
    "added",
    ["'../lib'", "os.path.join(os.path.dirname(__file__), '..', 'lib')", "str(ROOT / 'lib')"],
)
async def test_imports_are_followed_through_sys_path(tmp_path, added):
    start = f"import os, sys\nsys.path.insert(0, {added})\nimport art"
    write(tmp_path, {"bin/start.py": start, "lib/art.py": "import pyxel\npyxel.colours"})
    assert places(await validate(tmp_path / "bin/start.py"), tmp_path) == [("lib/art.py", 2)]


@pytest.mark.parametrize(("count", "severity"), [(19, "warning"), (20, "info")])
async def test_a_game_full_of_solid_sprites_means_them(tmp_path, count, severity):
    blits = "pyxel.blt(4, 4, 0, 0, 0, 8, 8)\n" * count
    write(tmp_path, {"a.py": f"import pyxel\npyxel.init(64, 64)\n{blits}"})
    issues = (await validate(tmp_path / "a.py"))["issues"]
    assert [issue["severity"] for issue in issues] == [severity] * count


async def test_an_import_can_use_pyxel_before_init(tmp_path):
    files = {
        "main.py": "import pyxel, art\npyxel.init(8, 8)",
        "art.py": "import pyxel\npyxel.cls(0)",
    }
    write(tmp_path, files)
    (issue,) = (await validate("main.py"))["issues"]
    assert issue["path"].endswith("art.py")
    assert "main.py, line 2" in issue["message"]


async def test_assets_are_sought_where_pyxel_seeks_them(tmp_path):
    loads = ("art/hero.png", "art/Hero.png", "hero.png", "../lib/art/hero.png")
    start = "import pyxel\npyxel.init(8, 8)\n"
    start += "".join(f"pyxel.Image.from_image({name!r})\n" for name in loads)
    write(tmp_path, {"main.py": "import lib.start", "lib/start.py": start, "lib/art/hero.png": ""})
    issues = (await validate("main.py"))["issues"]
    assert [issue["line"] for issue in issues] == [4, 5]
    assert all("Did you mean 'art/hero.png'?" in issue["message"] for issue in issues)


async def test_nothing_is_run(tmp_path):
    write(tmp_path, {"game.py": "open('ran', 'w')\nimport other", "other.py": "open('ran', 'w')"})
    assert (await validate("game.py"))["ok"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "data",
    [
        MISTAKE.encode("utf-8-sig"),
        MISTAKE.replace("\n", "\r\n").encode(),
        MISTAKE.replace("import pyxel\n", "# coding: latin-1\nimport pyxel; ").encode("latin-1"),
    ],
)
async def test_a_file_is_read_as_python_reads_it(data, tmp_path):
    (tmp_path / "ゲーム 1.py").write_bytes(data)
    assert places(await validate("ゲーム 1.py"), tmp_path) == [("ゲーム 1.py", 3)]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (MISTAKE.encode("utf-16"), "UTF-16"),
        ("x = 'é'".encode("cp1252"), "Save it as UTF-8"),
        (b"x = 1\0", "null bytes"),
        (b"x = " + b"(" * 999, "nested"),
    ],
)
async def test_a_file_that_python_cannot_read_says_why(data, words, tmp_path):
    (tmp_path / "game.py").write_bytes(data)
    (issue,) = (await validate("game.py"))["issues"]
    assert (issue["severity"], issue["category"]) == ("error", "syntax")
    assert words in issue["message"]


async def test_long_chains_are_checked_without_overflow(tmp_path):
    names = "".join(f"n{i + 1} = n{i}\n" for i in range(2000))
    write(tmp_path, {"game.py": f"{MISTAKE}n0 = 0\n{names}pyxel.cls(n2000{' + 0' * 400})"})
    assert places(await validate("game.py"), tmp_path) == [("game.py", 3)]


async def test_a_flood_of_issues_is_cut_with_errors_kept(tmp_path):
    warnings = "pyxel.cls(20)\n" * 300
    write(tmp_path, {"game.py": f"import pyxel\npyxel.init(8, 8)\n{warnings}pyxel.circle"})
    async with connect() as client:
        reply = await client.call_tool("validate", {"script": "game.py"})
    result = fields_of(reply)
    assert len(text_of(reply)) < 10_000
    assert result["issues"][-1]["line"] == 303
    with open(result["result_path"], encoding="utf-8") as file:  # noqa: ASYNC230
        assert len(json.load(file)["issues"]) == 301


async def test_roots_confine_the_script_and_its_imports(tmp_path):
    write(tmp_path, {"in/game.py": "from .. import out", "out.py": MISTAKE})
    roots = {"PIXELWRIGHT_ROOTS": tmp_path / "in"}
    assert not (await validate("in/game.py"))["ok"]
    assert (await validate("in/game.py", roots))["ok"]
    async with connect(roots) as client:
        error = error_of(await client.call_tool("validate", {"script": "out.py"}))
    assert error["data"]["reason"] == "path_outside_roots"


def test_the_checks_follow_the_stubs(tmp_path):
    write(tmp_path, {"game.py": MISTAKE + "pyxel.play(7, 0)\npyxel.play(8, 0)"})
    stubs = stubs_path().read_text(encoding="utf-8").replace("def circ(", "def circle(")
    later = parse_stubs(stubs.replace("(Channel instances) (0-3)", "(Channel instances) (0-7)"))
    assert [issue.line for issue in review_script(tmp_path / "game.py", api=later).issues] == [5]


def test_the_command_prints_each_issue_and_fails():
    def check(*arguments):
        command = [*COMMAND, "game", "check", *arguments]
        return subprocess.run(command, cwd=GAMES, env=environment(), capture_output=True, text=True)

    failed = check("multi/main.py", "btn_edges.py")
    assert failed.returncode == 1
    assert "multi/world.py:11:9: error: pyxel.rectangle does not exist" in failed.stdout
    passed = check("btn_edges.py", "--json")
    assert (passed.returncode, json.loads(passed.stdout)["issues"]) == (0, [])


async def test_info_leads_to_every_resource():
    async with connect() as client:

        async def read(uri):
            return (await client.read_resource(uri)).contents[0].text

        info = fields_of(await client.call_tool("pyxel_info", {}))
        uris = info["resources"]
        jump = next(each for each in info["examples"] if each["name"] == "02_jump_game")
        assert "jump game" in jump["description"]
        assert "class App" in await read(uris["examples"].format(name=jump["name"]))
        assert "| 8 | COLOR_RED | #d4186c |" in await read(uris["default_palette"])
        patterns = await read(uris["validation_patterns"])
        assert all(category.label in patterns for category in Category)
        schema = await read(uris["run_snapshots_schema"])
        assert all(f"## {kind}" in schema for kind in ("state", "video", "sheet", "sounds"))
        with pytest.raises(Exception, match="Did you mean `07_snake`"):
            await read("pyxel://examples/snake")
