import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from pixelwright.pixels.read import file as decode
from tests.pixels.making import BLUE, CLEAR, GREEN, RED, WHITE, picture, save, save_animation
from tests.scene.drawing import assert_shows, box, draw, pixel, refused

EXAMPLE = Path(find_spec("pyxel").origin).parent / "examples/assets/sample.pyxres"


def image(source, **fields):
    return {"type": "image", "source": source, **fields}


@pytest.mark.parametrize("size", [16, 32, 64])
def test_an_image_is_as_large_as_the_panel_unless_told(size):
    reply = draw(image(save(picture("R"))), size=size)
    assert box(reply) == (0, 0, size, size)
    assert (reply.clip.frames == RED[:3]).all()


@pytest.mark.parametrize("mode", ["RGBA", "P"])
def test_the_layer_below_shows_through(mode):
    source = Image.new("P", (3, 1))
    source.putpalette([*RED, 255, 0, 0, 128, *CLEAR], "RGBA")
    source.putdata([0, 1, 2])
    reply = draw(image(save(source.convert(mode)), w=3, h=1), background="blue")
    assert [pixel(reply, x) for x in range(3)] == [(255, 0, 0), (128, 0, 127), (0, 0, 255)]


def test_an_image_obeys_opacity_and_its_soft_edge_only_dims():
    soft = image(save(Image.new("RGBA", (1, 1), (255, 255, 255, 64))))
    assert [pixel(draw({**soft, "opacity": o}))[0] for o in (100, 75, 50, 0)] == [64, 48, 32, 0]


def test_a_shared_file_is_decoded_once_and_placed_independently(monkeypatch):
    opened = []
    real = decode._open
    monkeypatch.setattr(decode, "_open", lambda *given: opened.append(given) or real(*given))
    shared = image(save(picture("RG")), w=2, h=1)
    recoloured = {**shared, "finish": {"palette": ["blue"]}}
    reply = draw(recoloured, {**shared, "x": 3}, {**shared, "y": 1, "w": 4, "h": 2})
    assert_shows(reply, "BB.RG RRGG RRGG")
    assert len(opened) == 1


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp"])
def test_an_animation_beside_text_plays_at_its_own_pace(name):
    source = save_animation(name, [picture(letter) for letter in "RGB"], [100, 200, 100])
    text = {"type": "text", "text": "Hi", "x": 4}

    def shown(**fields):
        reply = draw(image(source, w=2, h=2, **fields), text, frames=6, speed=100)
        return [(*pixel(reply, frame=i), 255) for i in range(6)]

    assert shown(play=True) == [RED, GREEN, GREEN, BLUE, RED, GREEN]
    assert shown() == [RED] * 6


def test_play_in_a_still_scene_is_noticed():
    source = save_animation("a.gif", [picture("R"), picture("G")], [50, 50])
    assert "nothing moves: element 0." in draw(image(source, play=True)).notice


def test_playing_images_are_limited():
    frames = [Image.new("L", (1, 1), i % 2 * 255) for i in range(600)]
    source = save_animation("long.gif", frames, [100] * 600)
    error = refused(image(source, w=256, h=256, play=True), frames=600, speed=100)
    assert error.message.startswith("elements.0: the playing images come to over")


def test_a_region_is_shown_at_its_own_size():
    source = save(picture("RGB WRG"))
    reply = draw(
        image(source, region=[1, 0, 2, 2]), image(source, region=[0, 1, 1, 1], x=3, w=2, h=2)
    )
    assert_shows(reply, "GB.WW RG.WW")
    assert (
        "elements.0.region: [2, 0, 2, 1] reaches"
        in refused(image(source, region=[2, 0, 2, 1])).message
    )


def write_resource(path, *banks):
    tables = (f"[[images]]\nwidth = 4\nheight = 3\ndata = {rows}\n" for rows in banks)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("pyxel_resource.toml", "format_version = 4\n" + "".join(tables))
    return str(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_bank_of_a_resource_file_with_its_palette(tmp_path, encoding):
    source = write_resource(tmp_path / "game.pyxres", [[0]], [[0, 1], [2, 2, 0]])
    (tmp_path / "game.pyxpal").write_bytes("FF0000\r\n00ff00\r\n0000FF\r\n".encode(encoding))
    whole = image(source, bank=1, region=[0, 0, 4, 3])
    assert_shows(draw(whole), "RGGG BBRR BBRR")
    assert_shows(draw({**whole, "colorKey": 0}), ".GGG BB BB")
    assert "2 image banks, so no bank 2" in refused(image(source, bank=2)).message


def test_a_bank_matches_what_pyxel_loads():
    script = (
        "import pyxel, sys; pyxel.init(8, 8, headless=True); pyxel.load(sys.argv[1]);"
        "pyxel.images[0].save(sys.argv[2], 1)"
    )
    saved = Path("bank").absolute()
    subprocess.run([sys.executable, "-c", script, EXAMPLE, saved], check=True)
    expected = np.asarray(Image.open(f"{saved}.png").convert("RGB"))[8:72, 16:80]
    assert expected.any()
    assert np.array_equal(
        draw(image(str(EXAMPLE), region=[16, 8, 64, 64]), size=64).clip.frames[0], expected
    )


def test_bank_is_refused_for_another_kind_of_file():
    assert refused(image(save(picture("R")), bank=1)).hint == "Leave out `bank` and `colorKey`."


def test_a_sprite_is_cropped_sampled_and_reduced_to_two_colours():
    source = picture("WWWWW WooW. Wodo. W.W..", o=(233, 144, 71, 255), d=(10, 20, 49, 255))
    sprite = {"type": "sprite", "path": save(source.resize((15, 12), 0)), "cols": 3, "rows": 2}
    assert_shows(draw({**sprite, "x": 0}), "oo odo", o=(230, 140, 70), d=(10, 20, 49))
    reply = draw({**sprite, "scale": 2, "y": 1, "bodyColor": "red", "darkColor": "blue"})
    assert_shows(reply, ". .....RRRR .....RRRR .....RRBBRR .....RRBBRR")
    assert box(reply) == (5, 1, 6, 4)


def test_a_sprite_with_nothing_visible_is_empty():
    blank = save(Image.new("RGBA", (4, 4), WHITE))
    assert_shows(draw({"type": "sprite", "path": blank, "cols": 2, "rows": 2}), "")


def test_a_sprites_failures_name_its_path(tmp_path):
    (tmp_path / "text.png").write_text("hello")
    paths = ("HTTPS://localhost/a.png", tmp_path / "none.png", tmp_path / "text.png", "a.png")
    errors = [refused({"type": "sprite", "path": str(p), "cols": 1, "rows": 1}) for p in paths]
    reasons = ["asset_not_found", "asset_not_found", "invalid_image", "invalid_arguments"]
    assert [error.reason for error in errors] == reasons
    assert [error.data["path"] for error in errors[:3]] == list(map(str, paths[:3]))
