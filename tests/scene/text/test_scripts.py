"""Text beyond one glyph after another: other scripts, and font files."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelwright.scene.text import installed
from pixelwright.scene.text.font_file import FontFile
from pixelwright.scene.text.fonts import load_font
from pixelwright.scene.text.layout import lay_out
from tests.render.test_text import animate
from tests.scene.text.drawing import boxes, compose, display, ink_box, letters, refusal
from tests.support import connect, error_of, pictures_of, require

BDF = """STARTFONT 2.1
FONT -test-tiny-medium-r-normal--4-40-75-75-c-40-iso10646-1
SIZE 4 75 75
FONTBOUNDINGBOX 3 4 0 -1
STARTPROPERTIES 4
FONT_ASCENT 3
FONT_DESCENT 1
CHARSET_REGISTRY "ISO10646"
CHARSET_ENCODING "1"
ENDPROPERTIES
CHARS 2
STARTCHAR H
ENCODING 72
SWIDTH 1000 0
DWIDTH 4 0
BBX 3 3 0 0
BITMAP
A0
E0
A0
ENDCHAR
STARTCHAR p
ENCODING 112
SWIDTH 750 0
DWIDTH 3 0
BBX 2 3 0 -1
BITMAP
C0
C0
80
ENDCHAR
ENDFONT
"""
SCENE = "pixoo_compose_scene"
HP = ["#.#...", "###.##", "#.#.##", "....#."]


def picture(text, font="standard"):
    return letters(lay_out(text, font).lines[0].mask)


def lit(leds):
    x, y, w, h = ink_box(leds)
    return letters(leds[y : y + h, x : x + w].any(axis=-1))


@pytest.fixture
def ttf():
    return require(installed._find("Thai", installed._folders()), "no Thai font is installed")


@pytest.fixture
def no_fonts(monkeypatch):
    monkeypatch.setattr(installed, "_folders", lambda: ())


def test_arabic_is_joined_and_hebrew_runs_from_the_right(no_fonts):
    assert picture("باب") == [
        "........#...",
        "........#...",
        "........#...",
        "........#...",
        "#.....#.#..#",
        "#.....#.#..#",
        ".######.####",
        "............",
        "...#.......#",
    ]
    assert picture("דג 12", "small") == [
        ".#..###....##..####",
        "##....#......#...#.",
        ".#..###......#...#.",
        ".#..#.......##...#.",
        "###.###....#.#...#.",
    ]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("مَرْحَبًا", "مرحبا"),
        ("שָׁלוֹם", "שלום"),
        ("\ufeb3\ufefc\ufee1", "سلام"),
        ("\u200eHi \u202aé\u202c", "Hi é"),
        ("🤷🏽\u200d♀\ufe0f 1\ufe0f\u20e3 🇩🇪", "🤷 1 DE"),
    ],
)
def test_text_is_drawn_the_same_with_marks_that_have_no_room(typed, plain):
    assert picture(typed) == picture(plain)


@pytest.mark.parametrize("font", ["standard", "small", "compact"])
def test_alphabets_signs_and_the_most_used_emoji_need_no_installed_font(font, no_fonts):
    codes = (*range(0x5D0, 0x5EB), *range(0x621, 0x63B), *range(0x640, 0x66D), *range(0x6F0, 0x6FA))
    text = "".join(map(chr, codes)) + "پچژکگیٹڈڑںھہے،؟₪ ↕⇒⇄↩△☐✈⚫🔴"
    text += "😂❤🤣👍😭🙏😘🥰😍😊🎉😁💕🥺😅🔥🤦🤷🙄😆🤗😉🎂🤔👏🙂😳🥳😎👌💜😔💪✨💖👀😋😏😢👉💯"
    assert lay_out(text, font).missing == ""


@given(
    st.text(st.sampled_from("عسلامبي ًשלום 12(a)\u200d\u202e\u2067\n\x1cกำเนं्कि"), max_size=50),
    st.integers(1, 70),
)
def test_wrapping_shaped_text_loses_nothing_and_keeps_within_the_width(text, width):
    plain, wrapped = lay_out(text), lay_out(text, wrap=width)
    kept = ["".join(line.text for line in block.lines) for block in (plain, wrapped)]
    assert kept[0].replace(" ", "") == kept[1].replace(" ", "")
    assert wrapped.width <= max(width, 40)
    assert all(line.mask.shape == (line.height, line.width) for line in wrapped.lines)


def test_a_wrapped_line_keeps_the_direction_of_its_paragraph():
    first, second = lay_out("שלום עולם Hello!", wrap=50).lines
    assert (first.text, second.rtl) == ("שלום עולם", True)
    assert letters(second.mask) == picture("!Hello")


async def test_text_from_the_right_scrolls_in_from_the_left_and_is_cut_at_its_end():
    text = "שלום עולם ובוקר טוב לכולם"
    fields, clip = await animate(text=text, effect="auto")
    assert clip.frames[3, :, :16].any()
    assert not clip.frames[3, :, 16:].any()
    fields, _ = await display(text=text)
    x, _, w, _ = boxes(fields)[0]
    assert (x < 0, x + w) == (True, 64)


async def test_thai_and_indic_are_shaped_from_an_installed_font(ttf):
    fields, _ = await display(text=["नमस्ते", "ನಮಸ್ಕಾರ", "สวัสดี"])
    assert "notice" not in fields
    assert all(entry["fits"] for entry in fields["layout"])
    # A conjunct is narrower than its letters, and a vowel above takes no room.
    assert lay_out("क्ष").width < lay_out("कष").width
    assert lay_out("ดี").width == lay_out("ด").width
    assert lay_out("ดี").height > lay_out("ด").height


async def test_without_a_font_the_notice_names_the_one_to_install(no_fonts):
    fields, _ = await display(text=["नमस्ते", "สวัสดี"])
    assert "Install Noto Sans Devanagari, Noto Sans Thai (" in fields["notice"]


@pytest.mark.parametrize(
    "saved",
    [BDF.encode(), BDF.replace("\n", "\r\n").encode("utf-16"), BDF.strip().encode("utf-8-sig")],
    ids=["plain", "utf-16", "bom"],
)
async def test_a_bdf_draws_its_own_pixels_and_the_built_in_font_the_rest(tmp_path, saved):
    (tmp_path / "tiny.bdf").write_bytes(saved)
    fields, leds = await display(text="Hp", fontFile=str(tmp_path / "tiny.bdf"))
    assert (lit(leds), fields["layout"][0]["font"]) == (HP, "tiny.bdf")
    _, leds = await display(text="H1", font="small", fontFile=str(tmp_path / "tiny.bdf"))
    assert lit(leds) == [".....#.", "....##.", "#.#..#.", "###..#.", "#.#.###"]


async def test_an_outline_font_takes_a_size(ttf):
    heights = []
    for size in (12, 24):
        _, leds = await display(text="ก", fontFile=str(ttf), fontSize=size)
        heights.append(ink_box(leds)[3])
    assert heights[1] == pytest.approx(2 * heights[0], abs=2)


def test_a_pixel_font_takes_the_size_that_it_was_drawn_for():
    assets = Path(find_spec("pyxel").origin).parent / "examples" / "assets"
    for size in (10, 12):
        data = (assets / f"PixelMplus{size}-Regular.ttf").read_bytes()
        found, told = (load_font("standard").behind(FontFile(data, em)) for em in (None, size))
        assert picture("Wifi 日本", found) == picture("Wifi 日本", told)


async def test_a_damaged_font_is_refused_by_name(tmp_path, ttf):
    whole = Path(ttf).read_bytes()
    damaged = {
        "not a BDF": b"<html>Not found</html>",
        "cut short": whole[: len(whole) // 2],
        "damaged": whole[:300] + np.random.default_rng(1).bytes(len(whole) - 300),
        "damaged (": BDF[:-60].encode(),
    }
    for number, (said, data) in enumerate(damaged.items()):
        (path := tmp_path / f"{number}.ttf").write_bytes(data)
        error = await refusal(text="Hp", fontFile=str(path))
        assert error["data"]["reason"] == "invalid_arguments"
        assert "fontFile: " in error["message"]
        assert said in error["message"]


async def test_a_font_is_read_under_the_rules_for_pictures(tmp_path):
    (inside := tmp_path / "inside").mkdir()
    (tmp_path / "tiny.bdf").write_text(BDF)
    reasons = {
        tmp_path / "tiny.bdf": "path_outside_roots",
        inside / "gone.bdf": "asset_not_found",
        inside: "asset_not_found",
        "tiny.bdf": "invalid_arguments",
    }
    async with connect({"PIXELWRIGHT_ROOTS": inside}) as client:
        for path, reason in reasons.items():
            arguments = {"text": "H", "fontFile": str(path), "push": False}
            error = error_of(await client.call_tool("pixoo_display_text", arguments))
            assert (error["data"]["reason"], "fontFile" in error["message"]) == (reason, True)


async def test_a_scene_draws_a_font_file_and_its_saved_screen_reopens(tmp_path):
    (font := tmp_path / "tiny.bdf").write_text(BDF)
    text = {"type": "text", "text": "Hp", "fontFile": str(font)}
    scene = {"background": "black", "elements": [{"type": "row", "children": [text]}]}
    async with connect() as client:
        result = await client.call_tool(SCENE, {**scene, "push": False, "saveAs": "tiny"})
    assert lit(pictures_of(result)[0][::8, ::8]) == HP
    async with connect() as client:
        shown = await client.call_tool(
            "pixoo_playlist", {"action": "show", "name": "tiny", "push": False}
        )
        assert np.array_equal(pictures_of(shown)[0], pictures_of(result)[0])
        font.write_text(BDF[:-60])
        error = error_of(await client.call_tool(SCENE, {**scene, "push": False}))
    assert "elements.0.children.0.fontFile: cannot use" in error["message"]


async def test_a_scene_keeps_accented_and_plain_text_on_one_row():
    words = [{"type": "text", "text": text, "font": "small", "y": 9} for text in ("Año", "Ano")]
    fields, _ = await compose(words[0], {**words[1], "x": 30})
    assert [(y, y + h) for _, y, _, h in boxes(fields)] == [(7, 14), (9, 14)]


def test_latin_text_loads_no_shaping_library():
    program = """import sys, pixelwright
with pixelwright.Session({"PIXOO_IP": "virtual"}) as session:
    session.call("pixoo_display_text", text="Größe 21° ☀", push=False)
print({"bidi", "freetype", "uharfbuzz"} & set(sys.modules))"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, env=os.environ)
    assert ran.stdout.strip() == b"set()", ran.stderr
