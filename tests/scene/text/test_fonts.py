import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelwright.errors import InvalidArguments
from pixelwright.scene.grids import to_mask
from pixelwright.scene.text import fallback
from pixelwright.scene.text.fonts import load_font
from pixelwright.scene.text.layout import lay_out
from pixelwright.scene.text.paint import paint_text
from pixelwright.scene.text.style import Look
from pixelwright.scene.themes import PALETTES
from tests.scene.text.drawing import letters

CORE = "".join(map(chr, range(32, 127))) + "°←↑→↓▲▼♥·…"
NARROW = {
    "standard": {1: "!'.:|·", 2: ",;", 3: '"()1I[]il{}`', 4: "<>jk°"},
    "compact": {1: "!'.:i|·", 2: ",;()[]j`"},
}
CELLS = {"standard": (5, 7), "compact": (3, 5)}
both_fonts = pytest.mark.parametrize("font", CELLS)
texts = st.text(st.sampled_from(CORE + "  \n\néÅệЖ你好。안🔥\u0301\ufe0fא"), max_size=60)


def line(text, font="standard"):
    (only,) = lay_out(text, font).lines
    return only


def picture(text, font="standard"):
    return tuple(letters(line(text, font).mask))


def span(first, last):
    return "".join(map(chr, range(first, last + 1)))


def test_a_word_as_drawn():
    assert picture("Hi é") == (
        "#...#..#...........#.",
        "#...#.............#..",
        "#...#.##.........###.",
        "#####..#........#...#",
        "#...#..#........#####",
        "#...#..#........#....",
        "#...#.###........####",
    )


@both_fonts
def test_core_glyphs_have_their_promised_size_and_fill_it(font):
    cell_width, cell_height = CELLS[font]
    widths = {character: width for width, some in NARROW[font].items() for character in some}
    for character in CORE:
        mask = line(character, font).mask
        assert mask.shape == (cell_height, widths.get(character, cell_width)), character
        assert character == " " or (mask[:, 0].any() and mask[:, -1].any()), character


@both_fonts
def test_no_two_core_glyphs_are_alike(font):
    assert len({picture(character, font) for character in CORE}) == len(CORE)


def test_small_has_five_rows_and_room_for_its_wide_letters():
    assert picture("WMNwm→", "small") == (
        "#...#.#...#.#..#...............#..",
        "#...#.##.##.##.#.#...#.####.....#.",
        "#.#.#.#.#.#.#.##.#.#.#.#.#.#.#####",
        "#.#.#.#...#.#..#.#.#.#.#.#.#....#.",
        ".#.#..#...#.#..#..#.#..#.#.#...#..",
    )
    assert line(CORE, "small").height == 5
    assert len({picture(character, "small") for character in CORE}) == len(CORE)


def test_numerals_have_fixed_advances():
    advances = dict.fromkeys("0123456789 %?", 13) | {
        ":": 6,
        ".": 4,
        "-": 9,
        "+": 10,
        "/": 10,
        "°": 8,
    }
    for character, advance in advances.items():
        mask = line(character, "numerals").mask
        assert mask.shape == (18, advance)
        if character != " ":
            inked = np.flatnonzero(mask.any(axis=0))
            assert inked[0] == (2 if character == ":" else 1), character
            assert inked[-1] < advance - 1, character


def test_numerals_name_what_they_cannot_draw():
    with pytest.raises(InvalidArguments, match=r'"C" \(U\+0043\), "é" \(U\+00E9\)\.'):
        lay_out("21°C é C", "numerals")


@both_fonts
@pytest.mark.parametrize(
    "characters",
    [
        span(0xA0, 0x17F) + "ȘșȚțẞ",
        span(0x1EA0, 0x1EF9) + "ƠơƯư",
        span(0x391, 0x3A1) + span(0x3A3, 0x3CE) + "ΆΈΉΊΌΎΏΐ",
        span(0x400, 0x45F) + "Ґґ",
        "€£¥±×²µ‘’“”–—−℃",
        span(0x3041, 0x3096) + span(0x30A1, 0x30F6) + "、。「」！？",
        span(0xAC00, 0xD7A3),
    ],
    ids=["latin", "vietnamese", "greek", "cyrillic", "signs", "kana", "hangul"],
)
def test_whole_alphabets_are_covered(font, characters):
    assert lay_out(characters, font).missing == ""


@pytest.mark.parametrize(
    ("encoding", "rows"),
    [("gb2312", range(0xB0, 0xF8)), ("euc_jp", range(0xB0, 0xF5)), ("big5", range(0xA4, 0xC6))],
)
def test_the_national_standards_ideographs_are_covered(encoding, rows):
    pairs = (bytes([row, cell]) for row in rows for cell in range(0xA1, 0xFF))
    decoded = "".join(pair.decode(encoding, "ignore") for pair in pairs)
    assert len(decoded) > 3000
    assert [character for character in decoded if not fallback.find(character)] == []


def test_a_fallback_glyph_as_stored():
    assert picture("十") == ("...#...",) * 2 + ("#######",) + ("...#...",) * 4


@both_fonts
@pytest.mark.parametrize(
    "family", ["aàáâãäåąă", "AÀÁÂÃÄÅ", "eèéêëěę", "EÈÉÊË", "iìíîïı", "oòóôõöøő", "uùúûüůű", "nñńň"]
)
def test_each_accent_looks_different(font, family):
    assert len({picture(character, font) for character in family}) == len(family)


def test_marks_above_stay_in_the_standard_cell():
    assert line(span(0xC0, 0xFF) + "ČŠŽŐİЁЙёйΆώ").height == 7


def test_a_line_grows_for_what_the_compact_cell_cannot_hold():
    assert [line(text, "compact").height for text in ("Ano", "Año", "你好", "ç")] == [5, 7, 7, 7]


@both_fonts
def test_text_is_drawn_the_same_however_it_was_typed(font):
    composed = "Größe й 한"
    assert picture(unicodedata.normalize("NFD", composed), font) == picture(composed, font)
    assert picture("\ufeff♥\ufe0f\u00a0👍🏽", font) == picture("♥ 👍", font)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\u2028"])
def test_any_newline_breaks_the_line(newline):
    block = lay_out(newline.join(["a", "", "b", ""]))
    assert [line.text for line in block.lines] == ["a", "", "b"]
    assert (block.height, block.missing) == (23, "")


def test_a_missing_code_point_is_one_question_mark():
    assert picture("a🦄b") == picture("a?b")
    assert lay_out("🦄\u200b🦄").missing == "🦄\u200b"


@pytest.mark.parametrize(
    ("text", "width", "expected"),
    [
        ("The quick brown fox", 64, ["The quick", "brown fox"]),
        ("HELLO HELLO", 29, ["HELLO", "HELLO"]),
        ("ABCDEFGHABCD ok", 47, ["ABCDEFGH", "ABCD ok"]),
        ("well-known", 40, ["well-", "known"]),
        ("now at -25", 52, ["now at", "-25"]),
        ("今天天气很好。明天", 47, ["今天天气很", "好。明天"]),
        ("a\n\nb", 64, ["a", "", "b"]),
        ("AB", 1, ["A", "B"]),
        ("     ", 6, [" "]),
    ],
)
def test_wrapping(text, width, expected):
    assert [line.text.strip() for line in lay_out(text, wrap=width).lines] == [
        text.strip() for text in expected
    ]


@given(texts, st.sampled_from(list(CELLS)), st.integers(1, 3), st.integers(30, 90))
def test_wrapping_keeps_every_character_within_the_width(text, font, scale, width):
    plain, wrapped = lay_out(text, font, scale), lay_out(text, font, scale, width)
    assert wrapped.width <= width
    kept = ["".join(line.text for line in block.lines) for block in (plain, wrapped)]
    assert kept[0].replace(" ", "") == kept[1].replace(" ", "")


@given(texts, st.integers(1, 3), st.integers(-60, 20), st.integers(-30, 20), st.booleans())
def test_painting_a_window_equals_cropping_the_whole(text, scale, x, y, outline):
    block, look = lay_out(text, scale=scale), Look(PALETTES["fire"], shadow=True, outline=outline)
    window = np.zeros((16, 16, 4), np.uint8)
    paint_text(window, block, x, y, look, "center")
    whole = np.zeros((block.height + 80, block.width + 110, 4), np.uint8)
    paint_text(whole, block, 25, 25, look, "center")
    assert np.array_equal(window, whole[25 - y : 41 - y, 25 - x : 41 - x])


@both_fonts
def test_every_character_is_found_or_missing(font):
    found = [glyph for glyph in map(load_font(font).glyph, span(0, 0x3000)) if glyph]
    assert len(found) > 900
    assert all(to_mask(glyph.rows).shape == (len(glyph.rows), glyph.width) for glyph in found)
