"""What holds for every scene."""

from fractions import Fraction
from math import floor

import jsonschema
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pixelwright.errors import RequestError
from pixelwright.pixels.colors import to_hex
from pixelwright.render.scene import SceneRequest
from pixelwright.schema.advertise import input_schema
from tests.scene.drawing import DOT, call, draw, pixel

pytestmark = pytest.mark.slow

SVG = "data:image/svg+xml,<svg viewBox='0 0 4 2'><circle cx='2' cy='1' r='1' fill='teal'/></svg>"

rgb = st.tuples(*[st.integers(0, 255)] * 3)
color = rgb.map(to_hex)
blend = st.sampled_from(["normal", "add", "screen", "multiply"])
near = st.integers(-8, 24)
place = near | st.sampled_from([-100_000, 100_000])
length = st.integers(1, 20) | st.just(100_000)
number = st.floats(allow_nan=False, allow_infinity=False)
distance = st.floats(-30, 30) | place
palette = st.sampled_from(["ice", "fire"])
gradient = st.fixed_dictionaries({"type": st.sampled_from("vh"), "from": color, "to": color})


def kind(name, required, **optional):
    common = {"opacity": st.integers(0, 100), "blend": blend}
    return st.fixed_dictionaries({"type": st.just(name), **required}, optional=common | optional)


def track(values):
    return st.lists(st.tuples(st.floats(-2, 8), values).map(list), min_size=1, max_size=3)


at = {"x": place, "y": place}
stroke = {"strokeWidth": length, "antialias": st.booleans(), "color": color}
shapes = st.one_of(
    kind(
        "rect", {**at, "w": length, "h": length}, color=color, gradient=gradient, borderColor=color
    ),
    kind("circle", {"cx": place, "cy": place, "radius": length}),
    kind("circle", {"cx": place, "cy": place, "radius": length, "fill": st.just(False)}, **stroke),
    kind("line", dict.fromkeys(("x0", "y0", "x1", "y1"), place), **stroke),
    kind(
        "sparkline",
        {**at, **dict.fromkeys("wh", st.integers(2, 40)), "data": st.lists(number, min_size=2)},
        kind=st.sampled_from(["line", "bar"]),
    ),
    kind(
        "progress",
        {**at, "w": length, "h": length, "value": number, "max": number},
        palette=palette,
    ),
    kind("bitmap", {**at, "rows": st.lists(st.text("01 .é")), "palette": st.lists(color)}),
    kind("pixels", {"data": st.lists(st.fixed_dictionaries({**at, "color": color}), max_size=4)}),
    kind("icon", {"name": st.just("sun")}, x=near, y=near, w=st.integers(1, 40)),
    kind("image", {"source": st.just(SVG)}, x=near, h=st.integers(1, 40), play=st.booleans()),
)
elements = st.one_of(
    shapes,
    kind("text", {"text": st.text(max_size=8)}, x=near, y=st.just("center"), wrap=length),
    kind("progress", {**at, "w": length, "h": length, "value": near, "max": near}, label=st.text()),
)
effect = st.fixed_dictionaries(
    {"name": st.sampled_from(["float", "drift", "scroll-left", "twinkle", "blink", "fade-in"])},
    optional={"amplitude": distance, "period": st.floats(1, 9), "phase": distance},
)
tracks = st.fixed_dictionaries(
    {},
    optional={
        "dx": track(distance | distance.map(str)),
        "dy": track(distance),
        "opacity": track(distance),
        "visible": track(st.booleans()),
    },
)
motion = st.sampled_from(["effect", "animate"]).flatmap(
    lambda key: st.fixed_dictionaries({}, optional={key: effect if key == "effect" else tracks})
)
scenes = st.fixed_dictionaries(
    {
        "background": color,
        "elements": st.lists(st.builds(dict.__or__, elements, motion), min_size=1, max_size=4),
        "frames": st.integers(1, 6),
    }
)
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | number | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)
ADVERTISED = jsonschema.Draft202012Validator(input_schema(SceneRequest))
KEYS = list(ADVERTISED.schema["properties"]["elements"]["items"]["properties"])


@settings(max_examples=200)
@given(scenes)
def test_every_valid_scene_draws_and_fits_the_advertised_schema(scene):
    ADVERTISED.validate(scene)
    assert call("pixoo_compose_scene", scene).clip.frames.shape == (scene["frames"], 16, 16, 3)


@settings(max_examples=200)
@given(elements, st.data(), junk)
def test_a_spoilt_element_draws_or_is_refused_by_name(element, data, value):
    key = data.draw(
        st.sampled_from([key for key in element if key != "source"]) | st.sampled_from(KEYS[:20])
    )
    try:
        outcome = draw({**element, key: value}, frames=2).text
    except RequestError as error:
        outcome = error.message
    drawn = "Drew " if key in ("each", "when") else "Drew 1 element"
    assert outcome.startswith((drawn, "elements.0"))


@settings(max_examples=150)
@given(shapes, near, near)
def test_nothing_is_drawn_outside_its_box(element, dx, dy):
    reply = draw({**element, "dx": dx, "dy": dy})
    x, y, w, h = (int(value) for _, value in reply.result.layout[0].box)
    outside = reply.clip.frames[0].copy()
    outside[max(y, 0) : max(y + h, 0), max(x, 0) : max(x + w, 0)] = 0
    assert not outside.any()


@settings(max_examples=80)
@given(elements, st.lists(st.tuples(place, near, st.integers(0, 100)), min_size=2, max_size=5))
def test_each_frame_of_an_animation_is_the_still_of_its_pose(element, poses):
    names = ("dx", "dy", "opacity")
    animate = {name: [[i, pose[k]] for i, pose in enumerate(poses)] for k, name in enumerate(names)}
    clip = draw({**element, "animate": animate}, frames=len(poses), background="teal").clip
    for frame, pose in zip(clip.frames, poses, strict=True):
        still = draw(element | dict(zip(names, pose, strict=True)), background="teal").clip
        assert np.array_equal(frame, still.frames[0])


@settings(max_examples=200)
@given(rgb, rgb, st.integers(0, 100), blend)
def test_blending_follows_its_formula(source, backdrop, opacity, mode):
    def blended(s, b):
        a, s, b = Fraction(opacity, 100), Fraction(s, 255), Fraction(b, 255)
        mixed = {"normal": s, "add": b + s, "multiply": b * s, "screen": b + s - b * s}[mode]
        return floor(min(1, b + a * (mixed - b)) * 255 + Fraction(1, 2))

    element = {**DOT, "color": to_hex(source), "opacity": opacity, "blend": mode}
    assert pixel(draw(element, background=to_hex(backdrop))) == tuple(
        map(blended, source, backdrop)
    )
