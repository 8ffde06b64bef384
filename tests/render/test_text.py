import re
import subprocess

import numpy as np
import pytest

from pixelwright.tools.toolbox import Toolbox
from tests.emulated import connect_to, emulator
from tests.scene.text.drawing import boxes, call, colors, display, ink_box, refusal
from tests.support import (
    COMMAND,
    decode,
    environment,
    fields_of,
    pictures_of,
    settings_for,
    text_of,
)

LONG = "THE QUICK BROWN FOX"  # 111 wide in standard, 75 in compact


async def animate(size=64, **arguments):
    """The fields and every frame, which a preview sheet would thin out."""
    async with Toolbox(settings_for({"PIXOO_SIZE": size})) as toolbox:
        reply = await toolbox.call("pixoo_display_text", {"push": False, **arguments})
    return reply.to_json(), reply.clip


async def test_the_shortest_call_centres_white_text():
    fields, leds = await display(text="HELLO")
    box = {"x": 17, "y": 28, "w": 29, "h": 7}
    entry = {"element": 0, "type": "text", "box": box, "fits": True, "action": "none"}
    layout = [{**entry, "font": "standard", "scale": 1}]
    assert fields == {"pushed": False, "frames": 1, "layout": layout}
    assert ink_box(leds) == (17, 28, 29, 7)
    assert colors(leds) == {"000000", "ffffff"}


async def test_the_panel_shows_the_pixels_of_the_preview():
    arguments = {"text": ["+21.5°C 80%", "Привет 你好"], "theme": "ice", "brightness": 35}
    with emulator() as panel:
        async with connect_to(panel) as client:
            result = await client.call_tool("pixoo_display_text", arguments)
        assert fields_of(result)["pushed"] is True
        assert "notice" not in fields_of(result)
        assert np.array_equal(panel.device.clip.frames, [pictures_of(result)[0][::8, ::8]])
        assert panel.device.brightness == 35


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"text": "12:45", "font": "numerals"}, [(3, 23, 58, 18)]),
        ({"text": "HELLO", "style": {"scale": 2}}, [(3, 25, 58, 14)]),
        ({"text": "HELLO", "position": {"x": "right", "y": "bottom"}}, [(35, 57, 29, 7)]),
        ({"text": ["HELLO"], "position": {"x": 2.5, "y": -1}}, [(2.5, -1, 29, 7)]),
        ({"text": ["HELLO", "AB"]}, [(17, 24, 29, 7), (26, 32, 11, 7)]),
        ({"text": "HELLO\r\nAB\r\n"}, [(17, 24, 29, 7), (26, 32, 11, 7)]),
        ({"text": ["HELLO", "AB"], "align": "left"}, [(17, 24, 29, 7), (17, 32, 11, 7)]),
        (
            {"text": ["HELLO", "AB"], "align": "right", "position": {"x": 1, "y": "bottom"}},
            [(1, 48, 29, 7), (19, 56, 11, 7)],
        ),
        ({"text": ["A", "B"], "style": {"scale": 2}}, [(27, 17, 10, 14), (27, 32, 10, 14)]),
        ({"text": LONG, "wrap": True}, [(6, 24, 51, 7), (5, 32, 53, 7)]),
        ({"text": "你好", "font": "compact"}, [(24, 28, 15, 7)]),
        ({"text": []}, []),
    ],
)
async def test_placement(arguments, expected):
    fields, _ = await display(**arguments)
    assert boxes(fields) == expected


async def test_fractions_are_floored_when_drawn():
    _, leds = await display(text="HELLO", position={"x": 2.9, "y": 0.5})
    assert ink_box(leds) == (2, 0, 29, 7)


@pytest.mark.parametrize(
    ("arguments", "size", "font", "action", "fits"),
    [
        ({"text": "HELLO WORLD!"}, 64, "compact", "shrunk-to-compact", True),
        ({"text": "HELLO WORLD!", "effect": "auto"}, 64, "compact", "shrunk-to-compact", True),
        ({"text": "HELLO WORLD!", "font": "standard"}, 64, "standard", "none", False),
        ({"text": ["HELLO WORLD!", "A"]}, 64, "standard", "none", False),
        ({"text": LONG}, 64, "standard", "none", False),
        ({"text": "ABCD"}, 16, "compact", "shrunk-to-compact", True),
        ({"text": "12:34"}, 16, "compact", "shrunk-to-compact", False),
    ],
)
async def test_only_a_lone_line_shrinks(arguments, size, font, action, fits):
    fields, leds = await display(size, **arguments)
    entry = fields["layout"][0]
    assert (entry["font"], entry["action"], entry["fits"]) == (font, action, fits)
    assert (fields["frames"], leds.shape) == (1, (size, size, 3))


async def test_a_line_that_is_too_wide_starts_at_the_left_and_says_what_to_try():
    result = await call("pixoo_display_text", {"text": LONG, "position": {"x": "right"}})
    assert boxes(fields_of(result)) == [(0, 28, 111, 7)]
    assert 'cuts it off: try wrap: true or effect: "auto"' in text_of(result)


async def test_a_theme_gives_background_palette_and_shadow():
    _, leds = await display(text="L", theme="ember", position={"x": 0, "y": 0})
    assert [colors(leds[y, 63]) for y in (0, 63)] == [{"1a0800"}, {"000000"}]
    assert [colors(leds[y, 0]) for y in (0, 3, 6)] == [{"ffd700"}, {"e68500"}, {"cc3300"}]
    assert colors(leds[7, 1:6]) == {"140f0a"}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (
            {"theme": "ember", "background": "navy", "style": {"color": "red"}},
            "000080 140f0a ff0000",
        ),
        (
            {
                "theme": "ember",
                "background": "transparent",
                "style": {"palette": "mono", "shadow": False},
            },
            "000000 ffffff",
        ),
        ({"style": {"color": "red", "palette": {"from": "#0f0", "to": "lime"}}}, "000000 00ff00"),
    ],
)
async def test_what_is_given_beats_the_theme(arguments, expected):
    _, leds = await display(text="-", **arguments)
    assert colors(leds) == set(expected.split())


async def test_backgrounds():
    gradient = {"gradient": {"type": "h", "from": "red", "to": "blue"}}
    _, leds = await display(text=[], background=gradient)
    assert (colors(leds[:, 0]), colors(leds[:, 63])) == ({"ff0000"}, {"0000ff"})
    _, leds = await display(text=[], background="", theme="ice")
    assert colors(leds[0]) == {"001030"}


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ({"shadow": True}, ["....", ".##.", ".##s", "..ss"]),
        ({"shadow": True, "outline": True}, ["oooo", "o##o", "o##o", "oooo"]),
    ],
)
async def test_shadow_and_outline_are_one_led_at_any_scale(style, expected):
    at = {"x": 1, "y": -5}
    fields, leds = await display(
        text="·", background="blue", position=at, style={"scale": 2, **style}
    )
    keys = {"0000ff": ".", "ffffff": "#", "140f0a": "s", "000000": "o"}
    assert ["".join(keys[bytes(led).hex()] for led in row) for row in leds[:4, :4]] == expected
    assert boxes(fields) == [(1, -5, 2, 14)]


@pytest.mark.parametrize(
    ("arguments", "step", "frames"),
    [
        ({"text": "HELLO", "effect": "scroll"}, 3, 31),
        ({"text": LONG, "effect": "auto"}, 5, 35),
        ({"text": [LONG, "A"], "effect": "auto", "maxFrames": 800}, 2, 88),
    ],
)
async def test_a_scroll_enters_from_the_right_at_an_even_step(arguments, step, frames):
    fields, clip = await animate(**arguments)
    assert (fields["frames"], clip.delay_ms) == (frames, 150)
    assert {entry["action"] for entry in fields["layout"]} == {"scrolling"}
    assert "notice" not in fields
    assert not clip.frames[0].any()
    assert [ink_box(frame)[0] for frame in clip.frames[1:9]] == [64 - step * i for i in range(1, 9)]


@pytest.mark.parametrize(
    "arguments", [{"text": "HELLO", "effect": "auto"}, {"text": "", "effect": "scroll"}]
)
async def test_scrolling_is_reported_only_if_the_frames_scroll(arguments):
    fields, _ = await display(**arguments)
    assert (fields["frames"], fields["layout"][0]["action"]) == (1, "none")


async def test_a_hasty_scroll_names_the_frames_that_cure_it():
    text = " ".join([LONG] * 4)
    fields, _ = await animate(text=text + "🦄", effect="scroll")
    assert fields["frames"] <= 40
    assert fields["notice"].index("U+1F984") < fields["notice"].index("Set `maxFrames` to 268")
    fields, clip = await animate(text=text, effect="scroll", maxFrames=268, speed=60)
    assert ("notice" in fields, clip.delay_ms) == (False, 60)


PARCEL = (
    "The parcel is at the side door and the key is under the blue pot, please bring it in before "
    "the rain starts tonight"
)


@pytest.mark.parametrize("arguments", [{"text": PARCEL, "wrap": True}, {"text": [*"ABCDEFGHIJ"]}])
async def test_text_that_is_too_tall_rises_and_rests_at_both_ends(arguments):
    fields, clip = await animate(**arguments, effect="auto")
    assert ("notice" in fields, fields["layout"][0]["action"]) == (False, "scrolling")
    _, y, _, h = boxes(fields)[-1]
    for frames, top in ((clip.frames[:8], 0), (clip.frames[-8:], 64 - y - h)):
        _, leds = await display(**arguments, position={"y": top})
        assert (frames == leds).all()


@pytest.mark.parametrize(
    ("arguments", "size", "said"),
    [
        ({"text": LONG, "maxFrames": 2}, 64, "never reaches the end of the text in 2 frames"),
        ({"text": PARCEL, "wrap": True, "maxFrames": 1}, 64, "never reaches the end"),
        ({"text": PARCEL, "wrap": True}, 16, "too fast to read"),
        ({"text": PARCEL * 2, "wrap": True}, 64, "too fast to read: 5 LEDs a frame"),
    ],
)
async def test_a_scroll_that_cannot_be_read_names_a_cure_that_works(arguments, size, said):
    fields, _ = await animate(size, **arguments, effect="auto")
    assert said in fields["notice"]
    cure = int(re.search(r"`maxFrames` to (\d+)", fields["notice"])[1])
    fields, _ = await animate(size, **{**arguments, "maxFrames": cure}, effect="auto")
    assert "notice" not in fields


@pytest.mark.parametrize(
    ("text", "y", "top"),
    [("Año", 10, 8), ("Año", 1, 0), ("Año", 0, 0), ("Ano", 10, 10), ("你好", 10, 10)],
)
async def test_an_accent_rises_above_a_numeric_y_where_there_is_room(text, y, top):
    fields, leds = await display(text=text, font="small", position={"y": y})
    assert boxes(fields)[0][1] == ink_box(leds)[1] == top


async def test_float_and_pulse():
    fields, clip = await animate(text="HELLO", effect="float")
    assert (fields["frames"], boxes(fields)) == (20, [(17, 28, 29, 7)])
    assert [ink_box(frame)[1] for frame in clip.frames[::5]] == [28, 30, 28, 26]
    _, clip = await animate(text="HELLO", effect="pulse", background="#000064")
    assert [tuple(frame[28, 17]) for frame in clip.frames[::5]] == [
        (191, 191, 216),
        (255, 255, 255),
        (191, 191, 216),
        (128, 128, 178),
    ]


async def test_missing_characters_are_named_once_for_each_line():
    fields, _ = await display(text=["♥\ufe0f Año", "🦄🦄\u200b", "\x1b"])
    assert fields["notice"].endswith(': element 1 "🦄" (U+1F984), U+200B; element 2 U+001B.')


@pytest.mark.parametrize(
    ("arguments", "reason", "named"),
    [
        ({"text": "21°C", "font": "numerals"}, "invalid_arguments", '"C" (U+0043)'),
        ({"text": "A", "style": {"colour": "red"}}, "invalid_arguments", "style.colour"),
        ({"text": "A", "style": {"scale": True}}, "invalid_arguments", "style.scale"),
        ({"text": "A", "theme": "constructor"}, "invalid_arguments", "midnight"),
        ({"text": "A", "style": {"palette": "ice", "color": "0x1f"}}, "invalid_color", "0x1f"),
        ({"text": "A", "style": {"palette": {"from": "red", "to": "rde"}}}, "invalid_color", "rde"),
        ({"text": "A", "background": "__proto__"}, "invalid_color", "__proto__"),
        ({"text": "A" * 10_001}, "invalid_arguments", "10000"),
        ({"text": ["A" * 6000] * 2}, "invalid_arguments", "10000"),
        ({"text": "A\n" * 257}, "invalid_arguments", "257 lines"),
        ({"text": "A", "maxFrames": 801}, "invalid_arguments", "maxFrames"),
    ],
)
async def test_refusals(arguments, reason, named):
    error = await refusal(**arguments)
    assert error["data"]["reason"] == reason
    assert named in error["message"]


async def test_the_longest_text_at_the_largest_scale_scrolls():
    fields, clip = await animate(
        text="W" * 10_000, style={"scale": 8}, effect="auto", maxFrames=800
    )
    assert boxes(fields) == [(0, 4, 479_992, 56)]
    assert "Shorten the text" in fields["notice"]
    assert clip.frames[1:].any(axis=(1, 2, 3)).all()


def command(*words, stdin=b""):
    line = [*COMMAND, "panel", "text", *words]
    return subprocess.run(line, input=stdin, env=environment(), capture_output=True)


async def test_the_command_draws_what_the_tool_does(tmp_path):
    saved = "Größe  \r\n你好\r\n \r\n".encode("utf-16")
    ran = command("-5°C", "-", "--theme", "neon", "--x", "2", "-o", "out.png", stdin=saved)
    assert ran.returncode == 0, ran.stderr
    _, leds = await display(text=["-5°C", "Größe", "你好"], theme="neon", position={"x": 2})
    assert np.array_equal(decode((tmp_path / "out.png").read_bytes())[::8, ::8], leds)


@pytest.mark.parametrize(
    ("words", "said"),
    [(["Hello", "--colour", "red"], b"Unknown option: --colour"), (["-"], b"input is empty")],
)
def test_the_command_draws_neither_a_misspelt_option_nor_a_failed_pipe(words, said):
    ran = command(*words)
    assert (ran.returncode, said in ran.stderr) == (1, True)
