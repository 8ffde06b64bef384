"""The `pixoo` global draws what a scene's text and icon elements draw."""

import json
import random

import numpy as np
import pytest

from pixelwright.html import glyphs as art
from pixelwright.html.isolation import ART_URL
from pixelwright.html.job import Job
from pixelwright.pixels.size import Size
from pixelwright.scene.background import Fill
from pixelwright.scene.elements.icon import IconElement
from pixelwright.scene.elements.text import TextElement
from pixelwright.scene.icons.catalog import all_icons
from pixelwright.scene.painter import paint
from pixelwright.scene.themes import PALETTES

ASCII = "".join(map(chr, range(32, 127)))
TEXTS = [
    *(ASCII[start : start + 10] for start in range(0, 95, 10)),
    "°←↑→↓▲▼♥·…",
    "Åçéñøßőž",
    "e\u0301 ♥\ufe0f ℃\tﬁ",
    "Ωμέγα Жизнь",
    "€£¥±×²µ“–”",
    "日本語かナ",
    "한글 汉字",
    "☀⭐🎵👍🏽",
    "ก\U00010348\0?",
    "one\r\n\nÉ日 three\n",
    "שלום (12) é\nصباح الخير",
    "🤣🤷\u200d♀🇩🇪⇒",
    "__proto__",
    "",
]
NUMERALS = ["0123", "4567", "89:.", "-+/%", "°? 1", "1\n23"]
# One frame draws one list of calls. The page reports any box that differs.
PLAYER = """<body style="background: #123456"><script>
const ctx = pixoo.context(), plan = PLAN;
render = (t, frame) => {
  ctx.clearRect(0, 0, pixoo.width, pixoo.height);
  for (const [kind, what, x, y, options, box] of plan[frame]) {
    const got = pixoo[kind](ctx, what, x, y, options);
    if (Object.keys(box).some((key) => got[key] !== box[key])) console.error(what, got, box);
  }
};</script>"""


def position(chance, anchors):
    return chance.choice([*anchors, chance.randint(-9, 50), chance.randint(-9, 50) + 0.5])


def some_place(chance):
    return position(chance, ("left", "center", "right")), position(
        chance, ("top", "center", "bottom")
    )


def some_ink(chance):
    color = {"color": chance.choice(["Claude", "#0F8", "12ab9c"])}
    return chance.choice([{}, color, {**color, "palette": chance.choice(list(PALETTES))}])


def text_frames(chance):
    """Each text once plainly, where all of it shows, and once in a style and place by chance."""
    for font in ("standard", "small", "compact", "numerals"):
        texts = NUMERALS if font == "numerals" else TEXTS
        for text in texts:
            style = {"font": font, "scale": chance.randint(1, 3), **some_ink(chance)}
            style |= {"shadow": chance.random() < 0.5, "outline": chance.random() < 0.5}
            yield [("text", text, *some_place(chance), style), ("text", text, 0, 0, {"font": font})]
    yield [("text", "Año", 3, y, {"font": "small", "scale": 2}) for y in (1.5, 30)]
    yield [("text", "Hg", 0, 0, {"scale": 8, "palette": {"from": "red", "to": "#00f"}})]


def icon_frames(chance):
    for name in all_icons():
        shape = {"w": chance.randint(1, 50), "h": chance.randint(1, 50), **some_ink(chance)}
        yield [
            ("icon", name, *some_place(chance), shape),
            ("icon", name, 0, 0, {}),
            ("icon", name, 13, 0, {"w": 8, "h": 8}),
            ("icon", name, 22, 0, {"w": 16, "h": 16, "palette": "ice"}),
        ]
    yield [("icon", "sun", -100, -30, {"w": 256, "h": 256, "palette": "fire"})]


def as_element(kind, what, x, y, options):
    if kind == "icon":
        return IconElement(type="icon", name=what, x=x, y=y, **options)
    style = {key: value for key, value in options.items() if key != "font"}
    font = options.get("font", "standard")
    return TextElement(type="text", text=what, x=x, y=y, font=font, style=style)


async def assert_same_as_scene(studio, frames, size, scale):
    backdrop = Fill.flat((0x12, 0x34, 0x56))
    scenes = [paint(backdrop, [as_element(*call) for call in calls], size) for calls in frames]
    plan = [
        [(*call, entry.box.to_json()) for call, entry in zip(calls, scene.layout, strict=True)]
        for calls, scene in zip(frames, scenes, strict=True)
    ]
    drawn = await studio.frames(
        PLAYER.replace("PLAN", json.dumps(plan)), len(plan), 100, scale, size
    )
    for calls, scene, frame in zip(frames, scenes, drawn, strict=True):
        assert np.array_equal(frame, scene.clip.frames[0]), calls


@pytest.mark.parametrize("make", [text_frames, icon_frames])
@pytest.mark.parametrize("scale", [1, 8])
async def test_every_font_and_icon_matches_the_scene_renderer(studio, make, scale):
    await assert_same_as_scene(studio, list(make(random.Random(scale))), Size.square(64), scale)


@pytest.mark.parametrize("size", [Size(32, 32), Size(32, 8), Size(16, 40), Size(128, 64)], ids=str)
async def test_anchors_follow_the_panel_in_either_browser(either, size):
    calls = [("text", "é日", "right", "bottom", {}), ("icon", "heart", "center", "top", {})]
    cut_off = [("icon", "sun", 10, 2, {"w": 40, "h": 40, "palette": "fire"})]
    await assert_same_as_scene(either, [calls, cut_off], size, 1)


async def test_a_page_knows_and_fills_a_panel_that_is_not_square(studio):
    html = """<body style="background: lime"><script>
        console.error([innerWidth, innerHeight, pixoo.size, pixoo.width, pixoo.height])</script>"""
    page = await studio.renderer.render(Job(html, Size(32, 8), scale=8))
    assert page.errors == ["[32,8,32,32,8]"]
    assert page.clip.size == (32, 8)
    assert (page.clip.frames == (0, 255, 0)).all()


async def test_the_context_is_one_canvas_on_top_whose_state_is_kept(studio):
    script = """
        const ctx = pixoo.context();
        ctx.fillStyle = "#abcdef";
        const box = pixoo.text(ctx, 12.5, 1.5, 2, { outline: true });
        pixoo.icon(ctx, "sun", 0, 0);
        say(ctx === pixoo.context(), ctx.fillStyle, ctx.canvas.width, pixoo.size, box.x);
        say(document.elementFromPoint(1, 1) === ctx.canvas, pixoo.palettes.ember);"""
    assert await studio.said(script) == [
        [True, "#abcdef", 64, 64, 1.5],
        [False, {"from": "#ffd700", "to": "#cc3300"}],
    ]


async def test_the_canvas_works_from_the_head_and_outlasts_the_page_around_it(studio):
    html = """<html><head><style>canvas { margin: 9px; width: 5px }</style><script>
        const ctx = pixoo.context();
        ctx.fillStyle = "red";
        ctx.fillRect(63, 63, 1, 1);
        render = () => document.documentElement.innerHTML +=
          "<p style='position: fixed; inset: 0; margin: 0; z-index: 9999; background: blue'>";
        </script></head></html>"""
    (frame,) = await studio.frames(html)
    assert frame[63, 62:].tolist() == [[0, 0, 255], [255, 0, 0]]


async def test_mistakes_throw_and_are_named(studio):
    mistakes = {
        "text(ctx, 'a', 0, 0, { font: 'constructor' })": 'Unknown font "constructor"',
        "text(ctx, 'a', 0, 0, { palette: '__proto__' })": 'Unknown palette "__proto__"',
        "text(ctx, 'a', 0, 0, { color: 'toString' })": 'Unknown colour "toString"',
        "text(ctx, 'a', 0, 0, { color: '#12345' })": 'Unknown colour "#12345"',
        "text(ctx, '1€', 0, 0, { font: 'numerals' })": '"€" (U+20AC)',
        "text(ctx, 'a', 0, 0, { scale: 9 })": "scale should be",
        "text(ctx, 'a', 'top', 0)": "x should be",
        "text(ctx, undefined, 0, 0)": "The text should be",
        "text(ctx, 'a'.repeat(10001), 0, 0)": "10000 characters",
        "text(null, 'a', 0, 0)": "2D context",
        "icon(ctx, 'constructor', 0, 0)": 'Unknown icon "constructor"',
        "icon(ctx, 'sun', 0, 0, { color: 'rgb(1,2)', palette: 'ice' })": "Unknown colour",
        "icon(ctx, 'sun', 0, 0, { h: 257 })": "h should be",
    }
    scripts = "".join(
        f"<script>var ctx = pixoo.context(); pixoo.{call}</script>" for call in mistakes
    )
    page = await studio.renderer.render(Job(scripts))
    for words, error in zip(mistakes.values(), page.errors, strict=True):
        assert words in error
    assert not page.clip.frames.any()


async def test_ascii_needs_no_request_and_other_glyphs_one_each(studio, monkeypatch):
    asked = []
    answer = art.answer
    monkeypatch.setattr(art, "answer", lambda url: asked.append(url) or answer(url))
    script = "render = (t, i) => pixoo.text(pixoo.context(), i ? `${i}日本` : 'Plain', 0, 0)"
    await studio.frames(f"<script>{script}</script>", 4)
    assert asked == [f"{ART_URL}glyphs/standard/65e5,672c,"]


@pytest.mark.parametrize(
    "path",
    [
        "",
        "icons/sun/0x5",
        "icons/sun/5x257",
        "icons/nope/5x5",
        "glyphs/x/41,",
        "glyphs/compact/110000,",
    ],
)
def test_a_page_gets_nothing_else_from_the_art_address(path):
    assert art.answer(ART_URL + path) is None
