import shutil
import wave
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from pixelwright.game.installation import bundled_apps, pyxel_folder
from tests.support import REPO, connect, decode, error_of, fields_of, pictures_of, text_of

BANKS = str(Path(__file__).with_name("banks.py"))
EXAMPLES = pyxel_folder() / "examples"


@pytest.fixture(scope="module")
async def client():
    async with connect() as client:
        yield client


@pytest.fixture
def read(client):
    async def read(what, script=BANKS, **arguments):
        reply = await client.call_tool(f"read_{what}", {"script": str(script), **arguments})
        assert len(text_of(reply)) < 10_000
        return {**fields_of(reply), "pictures": pictures_of(reply)}

    return read


async def test_the_palette_is_read_before_any_frame(read):
    result = await read("palette")
    assert (result["palette_size"], result["extended_palette"]) == (17, True)
    assert result["colors"]["16"] == "#123456"
    assert result["used_indices"] == list(range(17))


async def test_an_image_is_cut_to_the_bank_and_enlarged(read):
    result = await read("image", image=1, x=2, y=2, w=3, h=2, scale=5, inline=True)
    assert result["pixels"] == [[0, 0, 0], [0, 16, 0]]
    assert result["color_count"] == {"0": 5, "16": 1}
    (picture,) = result["pictures"]
    assert picture.shape == (10, 15, 3)
    assert (picture[5:, 5:10] == (0x12, 0x34, 0x56)).all()
    assert np.array_equal(picture, decode(Path(result["rendered"]).read_bytes()))

    corner = await read("image", image=0, x=254, y=255, w=9, h=9)
    assert corner["region"] == {"x": 254, "y": 255, "w": 2, "h": 1}
    whole = await read("image", image=0)
    assert whole["pixels"] is None
    assert "within 16x8 at 0,0" in whole["summary"]


async def test_a_part_of_a_tilemap_is_listed_in_the_maps_own_coordinates(read):
    result = await read("tilemap", tilemap=0, x=2, y=3, w=2, h=1, inline=True)
    assert result["tiles"] == [[[1, 0], [0, 0]]]
    assert (result["usage"], result["size"]) == ({"1,0": 1}, [256, 256])
    assert result["region"] == {"x": 2, "y": 3, "w": 1, "h": 1}
    assert result["pictures"][0].shape == (8, 16, 3)
    assert "tile 0,0, which is not blank" in result["summary"]


async def test_a_tilemap_is_drawn_as_pyxel_draws_it(read, client, tmp_path):
    resources = EXAMPLES / "assets" / "platformer.pyxres"
    game = tmp_path / "game.py"
    game.write_text(
        f"import pyxel\npyxel.init(320, 128)\npyxel.load({str(resources)!r})\n"
        "pyxel.run(lambda: None, lambda: pyxel.bltm(0, 0, 0, 80, 0, 320, 128))",
        encoding="utf-8",
    )
    shot = [{"kind": "screen_image", "frame": 0, "inline": True}]
    drawn = await client.call_tool("run", {"script": str(game), "frames": 1, "snapshots": shot})
    result = await read("tilemap", resources, tilemap=0, x=10, w=40, h=16, inline=True)
    assert len(result["usage"]) > 5
    assert np.array_equal(result["pictures"][0], pictures_of(drawn)[0])


async def test_notes_and_samples_agree(read, tmp_path):
    path = tmp_path / "new folder" / "音.WAV"
    result = await read("audio", target={"sound": 0}, output_path=str(path))
    assert [note["note"] for note in result["notes"]] == ["C0", "C#1", "rest", "B4", "D#2"]
    assert result["notes"][4] == {
        "frame": 4,
        "note": "D#2",
        "tone": "9",
        "volume": 7,
        "effect": "h",
    }
    with wave.open(str(path)) as file:
        assert file.getnframes() / file.getframerate() == pytest.approx(0.5, abs=1e-3)
    assert result["peak_amplitude"] > 0.05


@pytest.mark.parametrize(
    ("target", "seconds", "length", "warning"),
    [
        ({"music": 0}, None, 10, "Music loops"),
        ({"music": 0}, 1.5, 1.5, None),
        ({"sound": 2}, None, 10, "never ends"),
        ({"sound": 9}, None, 1, "empty"),
    ],
)
async def test_lengths(read, tmp_path, target, seconds, length, warning):
    path = str(tmp_path / "a.wav")
    result = await read("audio", target=target, output_path=path, seconds=seconds, inline=True)
    assert result["duration_seconds"] == pytest.approx(length, abs=1e-3)
    assert [warning in each for each in result["warnings"]] == [True] * bool(warning)
    assert len(result["pictures"]) == 1


@pytest.mark.parametrize("sound", [1, 3], ids=["MML", "notes"])
async def test_the_picture_of_a_rising_tune_rises(read, tmp_path, sound):
    path = str(tmp_path / "a.wav")
    result = await read("audio", target={"sound": sound}, output_path=path, inline=True)
    redness = result["pictures"][0][115:350, :, 0]
    early, late = (int(redness[:, x].argmax()) for x in (120, 610))
    assert min(redness[early, 120], redness[late, 610]) > 100
    assert late < early


async def test_apps_and_flip_loops_are_read(read):
    assert len((await read("palette", bundled_apps()[0]))["used_indices"]) > 4
    assert (await read("palette", REPO / "tests/games/flip_loop.py"))["ok"]


async def test_a_bare_resource_file_brings_its_palette(read, tmp_path):
    shutil.copy(EXAMPLES / "assets/sample.pyxres", tmp_path / "my art.pyxres")
    (tmp_path / "my art.pyxpal").write_text("102030\n405060\n", encoding="utf-8")
    result = await read("palette", tmp_path / "my art.pyxres")
    assert result["colors"] == {"0": "#102030", "1": "#405060"}
    assert "beyond the 2-colour palette" in result["summary"]

    (tmp_path / "bad.pyxres").write_bytes(b"PK")
    (error,) = (await read("palette", tmp_path / "bad.pyxres"))["errors"]
    assert (error["phase"], error["path"]) == ("asset_load", str(tmp_path / "bad.pyxres"))


async def test_the_start_options_apply(read, tmp_path):
    game = tmp_path / "game.py"
    game.write_text(
        "import sys, pyxel\npyxel.init(8, 8)\nopen('made', 'w').close()\n"
        "pyxel.colors[0] = int(sys.argv[1])\npyxel.run(print, print)",
        encoding="utf-8",
    )
    result = await read("palette", game, args=["255"], keep_files=False)
    assert result["colors"]["0"] == "#0000ff"
    assert not (tmp_path / "made").exists()
    await read("audio", game, args=["0"], target={"sound": 0}, output_path=str(tmp_path / "a.wav"))
    assert (tmp_path / "made").exists()
    hidden = {"args": ["0"], "keep_files": False, "output_path": str(tmp_path / "b.wav")}
    assert (await read("audio", game, target={"sound": 0}, **hidden))["ok"]
    assert (tmp_path / "b.wav").exists()


@pytest.mark.parametrize(
    ("code", "phase", "words"),
    [
        ("1 / 0", "script_import", "game.py:3"),
        ("pass", "script_import", "without calling pyxel.run"),
        ("pyxel.quit()", "script_import", "pyxel.quit() before pyxel.run()"),
        (
            "import atexit; atexit.register(lambda: 1 / 0); pyxel.show()",
            "script_exit",
            "16 colours",
        ),
    ],
)
async def test_a_games_failure_is_an_observation(read, tmp_path, code, phase, words):
    (tmp_path / "game.py").write_text(f"import pyxel\npyxel.init(8, 8)\n{code}", encoding="utf-8")
    result = await read("palette", tmp_path / "game.py")
    assert (result["ok"], result["errors"][0]["phase"]) == (False, phase)
    assert words in result["summary"]


@pytest.mark.parametrize(
    ("what", "arguments", "words"),
    [
        ("image", {"image": 3}, "no image 3: the game has 0 to 2"),
        ("image", {"image": 0, "x": 256}, "outside image 0"),
        ("image", {"image": 0, "render_path": "a.png"}, "absolute"),
        ("image", {"image": 0, "scale": 1000, "inline": True}, "64 megapixels"),
        ("tilemap", {"tilemap": 8}, "no tilemap 8"),
        ("audio", {"target": {"music": 8}, "output_path": "~/a.wav"}, "no music 8"),
        ("audio", {"target": {"sound": 0}, "output_path": "~/a.mp3"}, "end with .wav"),
    ],
)
async def test_a_wrong_request_says_what_is_there(read, what, arguments, words):
    result = await read(what, **arguments)
    assert not result["ok"]
    assert words in result["summary"]


@pytest.mark.parametrize("name", ["notes.png", "notes.gif"])
async def test_only_a_picture_is_replaced(read, tmp_path, name):
    path = tmp_path / name
    path.write_text("mine", encoding="utf-8")
    result = await read("image", image=0, w=1, h=1, render_path=str(path))
    assert (result["errors"][0]["phase"], result["pixels"]) == ("artifact", [[3]])
    assert path.read_text(encoding="utf-8") == "mine"

    Image.new("RGB", (9, 9)).save(path)
    assert (await read("image", image=0, w=1, h=1, render_path=str(path)))["ok"]
    assert decode(path.read_bytes()).tolist() == [[[0x19, 0x95, 0x9C]]]


async def test_outputs_stay_inside_the_roots(tmp_path):
    arguments = {"script": BANKS, "image": 0, "render_path": str(tmp_path / "a.png")}
    async with connect({"PIXELWRIGHT_ROOTS": REPO}) as client:
        error = error_of(await client.call_tool("read_image", arguments))
    assert error["data"]["reason"] == "path_outside_roots"
