import numpy as np
import pytest

from tests.scene.drawing import DOT, assert_shows, box, draw, pixel, refused

GREEN, TRACK, CHART = (0, 200, 100), (30, 30, 30), (100, 200, 255)


def test_a_border_grows_inward():
    rect = {**DOT, "x": 1, "w": 6, "h": 5, "color": "red", "borderColor": "blue", "strokeWidth": 2}
    assert_shows(draw(rect), ".BBBBBB .BBBBBB .BBRRBB .BBBBBB .BBBBBB")
    assert_shows(draw({**rect, "h": 1, "strokeWidth": 9}), ".BBBBBB")


def test_a_rect_without_a_colour_has_no_fill():
    frame = {"type": "rect", "x": 0, "y": 0, "w": 3, "h": 3, "borderColor": "white"}
    assert_shows(draw({**DOT, "x": 1, "y": 1, "color": "red"}, frame), "WWW WRW WWW")


@pytest.mark.parametrize(("direction", "picture"), [("h", "RmB RmB RmB"), ("v", "RRR mmm BBB")])
def test_a_gradient_beats_the_colour_and_includes_both_ends(direction, picture):
    gradient = {"type": direction, "from": "red", "to": "blue"}
    assert_shows(draw({**DOT, "w": 3, "h": 3, "gradient": gradient}), picture, m=(128, 0, 128))


def test_a_gradient_cut_by_the_edge_keeps_its_place():
    gradient = {"type": "h", "from": "black", "to": "white"}
    assert pixel(draw({**DOT, "x": -100, "w": 256, "gradient": gradient})) == (100, 100, 100)


def test_a_disc_and_its_ring():
    circle = {"type": "circle", "cx": 3, "cy": 3, "radius": 3}
    reply = draw({**circle, "color": "red"}, {**circle, "fill": False})
    assert_shows(
        reply,
        """
        ..WWW..
        .WRRRW.
        WRRRRRW
        WRRRRRW
        WRRRRRW
        .WRRRW.
        ..WWW..
        """,
    )
    assert box(reply) == box(reply, 1) == (0, 0, 7, 7)


@pytest.mark.parametrize("radius", [1, 2, 5, 12, 31])
def test_a_ring_is_the_midpoint_circle_and_the_disc_ends_on_it(radius):
    expected = np.zeros((64, 64), bool)
    x, y, decision = radius, 0, 1 - radius
    while x >= y:
        for a, b in ((x, y), (y, x)):
            expected[[31 + a, 31 + a, 31 - a, 31 - a], [31 + b, 31 - b, 31 + b, 31 - b]] = True
        y += 1
        x -= decision >= 0
        decision += 2 * y + 1 if decision < 0 else 2 * (y - x) + 1
    circle = {"type": "circle", "cx": 31, "cy": 31, "radius": radius}
    ring, disc = (
        draw({**circle, "fill": f}, size=64).clip.frames[0, ..., 0] > 0 for f in (False, True)
    )
    assert (ring == expected).all()
    assert (disc == (ring.cumsum(1) > 0) & (ring[:, ::-1].cumsum(1)[:, ::-1] > 0)).all()


def test_a_line_has_both_ends():
    reply = draw({"type": "line", "x0": 6, "y0": 2, "x1": 0, "y1": 0})
    assert_shows(reply, "WW..... ..WWW.. .....WW")
    assert box(reply) == (0, 0, 7, 3)
    assert_shows(draw({"type": "line", "x0": 1, "y0": 0, "x1": 1, "y1": 0}), ".W")


@pytest.mark.parametrize("ends", [(1, 3), (3, 1)])
@pytest.mark.parametrize(("width", "picture"), [(2, ".WWW .WWW"), (3, ".WWW .WWW .WWW")])
def test_a_stroke_is_centred_whichever_end_comes_first(ends, width, picture):
    line = {"type": "line", "x0": ends[0], "y0": 1, "x1": ends[1], "y1": 1, "strokeWidth": width}
    assert_shows(draw(line), picture)


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("width", [1, 2, 3, 6])
@pytest.mark.parametrize(
    "shape",
    [
        {"type": "circle", "cx": 30, "cy": 30, "radius": 9, "fill": False},
        {"type": "line", "x0": 10, "y0": 40, "x1": 50, "y1": 23},
        {"type": "line", "x0": 20, "y0": 10, "x1": 20, "y1": 30},
        {"type": "line", "x0": 20, "y0": 20, "x1": 20, "y1": 20},
    ],
)
def test_a_strokes_box_is_what_it_touches(shape, width, antialias):
    reply = draw({**shape, "strokeWidth": width, "antialias": antialias}, size=64)
    ys, xs = reply.clip.frames[0, ..., 0].nonzero()
    assert box(reply) == (xs.min(), ys.min(), np.ptp(xs) + 1, np.ptp(ys) + 1)


def test_antialiasing_shades_by_coverage():
    line = {"type": "line", "x0": 0, "y0": 1, "x1": 2, "y1": 1, "strokeWidth": 2, "antialias": True}
    assert_shows(draw(line), "hhh WWW hhh", h=(128, 128, 128))


@pytest.mark.parametrize(
    ("value", "most", "picture"),
    [(1, 2, "ggg--"), (9, 2, "ggggg"), (0, 2, "-----"), (-1, 2, "-----"), (1, 0, "-----")],
)
def test_progress_rounds_half_up(value, most, picture):
    bar = {"type": "progress", "x": 0, "y": 0, "w": 5, "h": 1, "value": value, "max": most}
    assert_shows(draw(bar), picture, g=GREEN, **{"-": TRACK})


def test_a_progress_palette_spans_the_filled_part():
    bar = {"type": "progress", "x": 0, "y": 0, "w": 4, "h": 1, "value": 1, "max": 2}
    reply = draw({**bar, "palette": "ice", "trackColor": "red"})
    assert_shows(reply, "WeRR", e=(0x22, 0x66, 0xCC))


def test_a_label_is_centred_even_on_a_thinner_bar():
    bar = {"type": "progress", "x": 0, "y": 2, "w": 7, "h": 1, "value": 0, "max": 1}
    reply = draw({**bar, "trackColor": "blue", "label": "H"})
    assert_shows(reply, "..l.l.. ..l.l.. BBlllBB ..l.l.. ..l.l..", l=(200, 200, 200))
    assert box(reply) == (0, 2, 7, 1)


def test_a_line_sparkline_stays_in_its_box():
    chart = {"type": "sparkline", "x": 1, "y": 1, "w": 5, "h": 3}
    assert_shows(draw({**chart, "data": [1, 9, 1]}), ". ...c ..c.c .c...c", c=CHART)
    assert_shows(draw({**chart, "data": [4, 4]}), ". . . .ccccc", c=CHART)
    vast = draw({**chart, "data": [-1e308, 1e308, -1e308]})
    assert_shows(vast, ". ...c .zczcz .c...c", c=CHART, z=(80, 80, 80))


@pytest.mark.parametrize(
    ("width", "data", "picture"),
    [
        (10, [0, 2, 3], "......WW ...WW.WW WW.WW.WW"),
        (3, [0, 2, 3], "..W .WW WWW"),
        (3, [0, 0, 2, 0, 3], "..W .WW WWW"),
    ],
)
def test_bars_are_never_thinner_than_an_led_nor_outside_their_box(width, data, picture):
    chart = {"type": "sparkline", "kind": "bar", "x": 0, "y": 0, "h": 3, "color": "white"}
    assert_shows(draw({**chart, "w": width, "data": data}), picture)


def test_a_bitmap_maps_hex_digits():
    palette = ["red", "lime", *["black"] * 8, "blue"]
    reply = draw(
        {**DOT, "x": 2, "color": "lime"},
        {"type": "bitmap", "x": 0, "y": 0, "rows": ["01.aA", " fz😀", ""], "palette": palette},
    )
    assert_shows(reply, "RGGBB .WWW")
    assert box(reply, 1) == (0, 0, 5, 3)


def test_pixels_and_their_box():
    points = [(1, 0, "red"), (3, 1, "blue"), (3, 1, "lime"), (-2, 0, "white")]
    data = [{"x": x, "y": y, "color": color} for x, y, color in points]
    reply = draw({"type": "pixels", "data": data}, {"type": "pixels", "data": []})
    assert_shows(reply, ".R ...G")
    assert (box(reply), box(reply, 1)) == ((-2, 0, 6, 2), (0, 0, 0, 0))


def test_boxes_include_offsets_and_fit_up_to_the_last_led():
    nudged = [
        {**DOT, "dx": dx, "dy": dy} for dx, dy in ((15, 15), (16, 0), (0, 16), (-1, 0), (0, -1))
    ]
    reply = draw(*nudged, {**DOT, "visible": False})
    assert [entry.fits for entry in reply.result.layout] == [True, False, False, False, False]
    assert box(reply) == (15, 15, 1, 1)
    assert "past an edge: 1 (rect), 2 (rect)" in reply.text


@pytest.mark.parametrize(
    ("background", "corner", "middle", "far"),
    [
        ("transparent", 0, 0, 0),
        ("", 0, 0, 0),
        ("F00", 255, 255, 255),
        ({"theme": "ember"}, 26, 12, 0),
        ({"gradient": {"type": "h", "from": "black", "to": "red"}}, 0, 136, 255),
        ({"gradient": {"type": "r", "from": "red", "to": "black"}}, 0, 255, 0),
    ],
)
def test_backgrounds(background, corner, middle, far):
    reply = draw(background=background)
    assert [pixel(reply, k, k)[0] for k in (0, 8, 15)] == [corner, middle, far]


@pytest.mark.parametrize(
    ("element", "named"),
    [
        ({**DOT, "strokeWidth": 1}, "borderColor"),
        ({"type": "circle", "cx": 0, "cy": 0, "radius": 1, "antialias": False}, "fill: false"),
        ({"type": "circle", "cx": 0, "cy": 0, "radius": 1, "strokeWidth": 2}, "fill: false"),
        ({**DOT, "effect": {"name": "float"}, "animate": {}}, "not both"),
        ({**DOT, "effect": {"name": "float", "period": 0}}, "effect.period"),
        ({**DOT, "w": True}, "elements.0.w"),
        ({**DOT, "colour": "red"}, "elements.0.colour: unknown key. Did you mean `color`?"),
        ({**DOT, "type": "constructor"}, "is not one of text, icon"),
        ({**DOT, "animate": {"__proto__": [[0, 1]]}}, "elements.0.animate.__proto__"),
        ({**DOT, "animate": {"dx": []}}, "elements.0.animate.dx"),
        ({**DOT, "animate": {"dx": [[0, "wide"]]}}, "elements.0.animate.dx.0.1"),
        ({**DOT, "animate": {"dx": [[0, "nan"]]}}, "elements.0.animate.dx.0.1"),
        ({**DOT, "animate": {"visible": [[0, 1]]}}, "elements.0.animate.visible.0.1"),
    ],
)
def test_mistakes_are_named(element, named):
    error = refused(element)
    assert error.reason == "invalid_arguments"
    assert named in error.message


@pytest.mark.parametrize(
    "background", [{}, {"theme": "ice", "gradient": {"type": "v", "from": "red", "to": "red"}}]
)
def test_a_background_object_holds_one_thing(background):
    assert "background: give exactly one" in refused(background=background).message


@pytest.mark.parametrize(
    "color", ["0x1", "+12", "1_2", "#ffff", "#１２３", "rgb(1,2)", "constructor"]
)
def test_a_colour_is_three_or_six_ascii_digits_or_a_name(color):
    assert refused({**DOT, "color": color}).reason == "invalid_color"
    assert refused(background=color).reason == "invalid_color"
