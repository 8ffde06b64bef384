import numpy as np
import pytest

from pixelwright.tools.toolbox import Toolbox
from tests.scene.text.drawing import (
    boxes,
    colors,
    compose,
    display,
    element_refusal,
    ink_box,
    letters,
)
from tests.support import settings_for

TEXT = {"type": "text", "text": "HELLO"}
STOP = {"type": "icon", "name": "stop"}


async def frames_of(element, frames):
    scene = {"background": "black", "elements": [element], "frames": frames, "push": False}
    async with Toolbox(settings_for()) as toolbox:
        return (await toolbox.call("pixoo_compose_scene", scene)).clip.frames


@pytest.mark.parametrize(
    ("element", "box", "fits"),
    [
        (TEXT, (0, 0, 29, 7), True),
        ({**TEXT, "x": "right", "y": "bottom", "dx": 1}, (36, 57, 29, 7), False),
        ({**TEXT, "x": 1.5, "style": {"scale": 2, "outline": True}}, (1.5, 0, 58, 14), True),
        ({**TEXT, "text": "HELLO HELLO", "wrap": 40}, (0, 0, 29, 15), True),
        ({**TEXT, "text": ""}, (0, 0, 0, 7), True),
        (STOP, (0, 0, 12, 12), True),
        ({**STOP, "x": "center", "y": "center", "w": 256, "h": 9}, (-96, 27, 256, 9), False),
    ],
)
async def test_boxes(element, box, fits):
    fields, _ = await compose(element)
    assert (boxes(fields), fields["layout"][0]["fits"]) == ([box], fits)


async def test_an_element_draws_what_display_text_does():
    style = {"palette": "fire", "shadow": True, "outline": True}
    text = "Größe\n你好 🔥"
    _, element = await compose(
        {**TEXT, "text": text, "x": 3, "y": 5, "style": style}, background="navy"
    )
    _, sign = await display(text=text, position={"x": 3, "y": 5}, style=style, background="navy")
    assert np.array_equal(element, sign)


@pytest.mark.parametrize(("x", "start"), [("left", 0), (4, 4), ("center", 26), ("right", 53)])
async def test_lines_align_as_the_anchor_does(x, start):
    _, leds = await compose({**TEXT, "text": "HELLO\nAB", "x": x})
    assert ink_box(leds[8:])[0] == start


@pytest.mark.parametrize(
    ("more", "ink"),
    [
        ({"color": "red"}, "ff0000"),
        ({"color": "red", "style": {"color": "blue"}}, "0000ff"),
        ({"style": {"color": "blue", "palette": "mono"}}, "ffffff"),
    ],
)
async def test_palette_beats_style_color_beats_color(more, ink):
    _, leds = await compose({**TEXT, **more})
    assert colors(leds) == {"000000", ink}


@pytest.mark.parametrize(
    ("element", "inks"),
    [
        ({**TEXT, "style": {"shadow": True}}, ["ff0000 140f0a", "800080 140f0a", "0000ff 140f0a"]),
        ({**TEXT, "style": {"color": "gold"}}, ["ffd700"] * 3),
        (STOP, ["ff0000", "800080", "0000ff"]),
        ({**STOP, "palette": "mono"}, ["ffffff"] * 3),
    ],
)
async def test_a_color_track_stands_in_for_color(element, inks):
    frames = await frames_of({**element, "animate": {"color": [[0, "red"], [2, "blue"]]}}, 3)
    assert [colors(frame) - {"000000"} for frame in frames] == [set(ink.split()) for ink in inks]


async def test_a_long_text_shows_its_far_end_when_moved_there():
    text = {**TEXT, "text": "A" * 9994 + " HELLO", "animate": {"dx": [[0, 0], [1, -9995 * 6]]}}
    _, hello = await compose(TEXT)
    assert np.array_equal((await frames_of(text, 2))[1], hello)


async def test_hidden_text_still_reports_missing_characters():
    fields, leds = await compose(STOP | {"opacity": 0}, {**TEXT, "text": "🦄", "visible": False})
    assert 'element 1 "🦄" (U+1F984)' in fields["notice"]
    assert not leds.any()


@pytest.mark.parametrize(("y", "first", "last"), [(0, 1, 10), (-5, 0, 5), (58, 59, 63)])
async def test_an_icon_palette_spans_the_ink_that_shows(y, first, last):
    _, leds = await compose({**STOP, "y": y, "color": "red", "palette": "ice"})
    assert ink_box(leds)[1::2] == (first, last - first + 1)
    assert (colors(leds[first, 5]), colors(leds[last, 5])) == ({"ffffff"}, {"2266cc"})


async def test_a_path_is_drawn_unless_a_name_is_given():
    path = {"type": "icon", "d": "M10 10h2v1h-2z", "viewBox": "10 10 4 2", "w": 4, "h": 2}
    _, leds = await compose(path)
    assert letters(leds[:2, :4].any(axis=-1)) == ["##..", "...."]
    assert np.array_equal((await compose({**STOP, "d": "M0 0h9v9z"}))[1], (await compose(STOP))[1])


@pytest.mark.parametrize(
    ("element", "reason", "named"),
    [
        ({"type": "icon"}, None, "`name` or `d`"),
        ({**STOP, "name": "haert"}, "unknown_icon", "Did you mean `heart`?"),
        ({**STOP, "name": "__proto__"}, "unknown_icon", "check-circle"),
        ({**STOP, "name": "constructor", "visible": False}, "unknown_icon", "constructor"),
        ({**STOP, "palette": "ice", "color": "blurple"}, "invalid_color", "blurple"),
        ({**STOP, "w": 257}, "invalid_arguments", "elements.0.w"),
        ({"type": "icon", "d": "M0 0L5"}, "invalid_arguments", "at character 7"),
        ({"type": "icon", "d": '<path d="M0 0"/>'}, "invalid_arguments", "at character 1"),
        ({"type": "icon", "d": "M0 0L1e999 4"}, "invalid_arguments", "1e999"),
        ({"type": "icon", "d": "M0 0h4v4z", "viewBox": "0 0 0 9"}, "invalid_arguments", "viewBox"),
        ({**TEXT, "text": "9a", "font": "numerals"}, "invalid_arguments", '"a" (U+0061)'),
    ],
)
async def test_refusals_name_the_element(element, reason, named):
    error = await element_refusal(element)
    assert (error["code"], error["data"].get("reason")) == (-32602, reason)
    assert named in error["message"]
    assert "elements.0" in error["message"]
