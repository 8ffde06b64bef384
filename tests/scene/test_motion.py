import pytest

from tests.scene.drawing import DOT, assert_shows, box, draw, pixel, refused

COLORED = [
    DOT,
    {"type": "rect", "x": 0, "y": 0, "w": 2, "h": 2},
    {"type": "text", "text": "H", "style": {"shadow": True}},
    {"type": "icon", "d": "M0 0H16V16H0Z"},
    {"type": "circle", "cx": 0, "cy": 0, "radius": 2},
    {"type": "line", "x0": 0, "y0": 0, "x1": 5, "y1": 3, "antialias": True},
    {"type": "sparkline", "x": 0, "y": 0, "w": 4, "h": 4, "data": [1, 0]},
    {"type": "pixels", "data": [{"x": 0, "y": 0, "color": "lime"}]},
]


def places(frames, **motion):
    """Where a dot that rests at 32, 32 is on each frame."""
    clip = draw({**DOT, "x": 32, "y": 32, **motion}, size=64, frames=frames).clip
    _, ys, xs = clip.frames[..., 0].nonzero()
    return (xs - 32).tolist(), (ys - 32).tolist()


def percents(frames, **motion):
    clip = draw({**DOT, "color": "#646464", **motion}, frames=frames).clip
    return clip.frames[:, 0, 0, 0].tolist()


@pytest.mark.parametrize(
    ("effect", "xs", "ys"),
    [
        ({"name": "float"}, [0] * 4, [0, 2, 0, -2]),
        ({"name": "float", "amplitude": 2.5}, [0] * 4, [0, 3, 0, -2]),
        ({"name": "float", "period": 2, "phase": 0.25}, [0] * 4, [2, -2, 2, -2]),
        ({"name": "drift"}, [0, 8, 0, -8], [0] * 4),
        ({"name": "scroll-left"}, [0, -4, -8, -12], [0] * 4),
        ({"name": "scroll-left", "amplitude": 0.25}, [0, -1, -1, -2], [0] * 4),
        ({"name": "scroll-right", "amplitude": 1}, [0, 2, 4, 6], [0] * 4),
    ],
)
def test_effects_that_move(effect, xs, ys):
    assert places(4, effect=effect) == (xs, ys)


@pytest.mark.parametrize(
    ("effect", "expected"),
    [
        ({"name": "pulse"}, [75, 100, 75, 50]),
        ({"name": "pulse", "amplitude": 3}, [0, 100, 0, 0]),
        ({"name": "pulse", "amplitude": -1}, [100] * 4),
        ({"name": "fade-in"}, [0, 33, 67, 100]),
        ({"name": "fade-out"}, [100, 67, 33, 0]),
        ({"name": "blink"}, [100, 100, 0, 0]),
        ({"name": "blink", "period": 3}, [100, 0, 0, 100]),
        ({"name": "blink", "phase": 0.5}, [0, 0, 100, 100]),
    ],
)
def test_effects_that_dim(effect, expected):
    assert percents(4, effect=effect) == expected


def test_twinkle_is_fixed_and_differs_by_element():
    stars = [{**DOT, "x": x, "color": "#646464", "effect": {"name": "twinkle"}} for x in (0, 1)]
    first, again = (draw(*stars, frames=4).clip.frames[:, 0, :2, 0].T.tolist() for _ in range(2))
    assert first == again
    assert first[0] != first[1]
    assert first[0] == [75, 99, 64, 41]


def test_offsets_add_while_opacity_and_visibility_replace():
    assert places(2, dx=5, animate={"dx": [[0, 1], [1, 2]]})[0] == [6, 7]
    assert percents(2, opacity=10, animate={"opacity": [[0, 150], [1, 50]]}) == [100, 50]
    assert percents(2, visible=False, animate={"visible": [[0, True], [1, False]]}) == [100, 0]


def test_keyframes_hold_at_both_ends_and_are_read_as_given():
    assert places(6, animate={"dx": [[1, 2], [4, 8]]})[0] == [2, 2, 4, 6, 8, 8]
    assert places(5, animate={"dx": [[0, 0], [2, 2], [2, 10], [4, 12]]})[0] == [0, 1, 2, 11, 12]
    assert places(4, animate={"dx": [[2, 5], [0, 9]]})[0] == [5, 5, 5, 9]


def test_a_whole_step_each_frame_never_stutters():
    assert places(50, animate={"dx": [[0, -25], [49, 24]]})[0] == list(range(-25, 25))


def test_visibility_switches_at_the_midpoint():
    assert percents(5, animate={"visible": [[0, False], [4, True]]}) == [0, 0, 100, 100, 100]


def test_a_numeric_string_is_a_number_and_a_number_on_a_colour_track_is_digits():
    assert percents(3, animate={"opacity": [[0, "100"], [2, "0"]]}) == [100, 50, 0]
    assert pixel(draw({**DOT, "animate": {"color": [[0, 123]]}})) == (0x11, 0x22, 0x33)


def test_fractions_add_before_they_are_floored_and_boxes_keep_them():
    text = {"type": "text", "text": "|", "font": "compact", "x": 0.5}
    reply = draw({**text, "animate": {"dx": [[0, 0.25], [1, 0.5]]}}, frames=2)
    assert box(reply) == (0.75, 0, 1, 5)
    assert_shows(reply, "W " * 5)
    assert_shows(reply, ".W " * 5, frame=1)


@pytest.mark.parametrize("element", COLORED, ids=lambda element: element["type"])
def test_colours_interpolate_on_every_coloured_kind(element):
    reply = draw({**element, "animate": {"color": [[0, "red"], [2, "blue"]]}}, frames=3)
    assert [pixel(reply, frame=i) for i in range(3)] == [(255, 0, 0), (128, 0, 128), (0, 0, 255)]


def test_a_colour_track_loses_to_what_beats_the_colour():
    track = {"animate": {"color": [[0, "red"]]}}
    assert pixel(draw({"type": "text", "text": "H", "style": {"color": "blue"}, **track})) == (
        0,
        0,
        255,
    )
    assert_shows(draw({**DOT, "w": 3, "h": 3, "borderColor": "blue", **track}), "BBB BRB BBB")


def test_every_colour_is_checked_even_if_it_never_shows():
    late = {**DOT, "animate": {"color": [[0, "red"], [99, "nope"]]}}
    beaten = {"type": "icon", "name": "sun", "palette": "ice", "color": "nope"}
    assert [refused(element).reason for element in (late, beaten)] == ["invalid_color"] * 2


@pytest.mark.parametrize(
    "element",
    [
        {"type": "bitmap", "x": 0, "y": 0, "rows": [], "palette": []},
        {"type": "progress", "x": 0, "y": 0, "w": 1, "h": 1, "value": 1, "max": 1},
        {"type": "image", "source": "data:,"},
    ],
)
def test_a_colour_track_is_unknown_where_there_is_no_colour(element):
    message = refused({**element, "animate": {"color": [[0, "red"]]}}).message
    assert message == "elements.0.animate.color: unknown key. Accepted: dx, dy, opacity, visible."


def test_a_one_frame_scene_says_what_cannot_move_after_what_is_missing():
    reply = draw(
        {**DOT, "effect": {"name": "fade-in"}},
        {**DOT, "effect": {"name": "blink"}},
        {**DOT, "x": 1, "animate": {"dx": [[0, 0], [5, 5]]}},
        {**DOT, "x": 2, "animate": {"dx": [[0, 0]]}},
        {"type": "text", "text": "\U0010fffc", "visible": False},
        {
            "type": "progress",
            "x": 0,
            "y": 99,
            "w": 9,
            "h": 9,
            "value": 1,
            "max": 1,
            "label": "\U0010fffd",
        },
    )
    assert_shows(reply, ".WW")
    assert reply.result.frames == 1
    assert [entry.element for entry in reply.result.layout] == [0, 2, 3, 5]
    missing, stuck = reply.notices
    assert "element 4 U+10FFFC; element 5 U+10FFFD" in missing
    assert "element 0 (not drawn), element 1 (not drawn), element 2. Try `frames" in stuck
    assert not draw({**DOT, "effect": {"name": "blink"}}, frames=2).notices


def test_a_vast_shape_that_roams_far_shows_the_right_part():
    ramp = {"type": "h", "from": "black", "to": "white"}
    track = [[0, 0], [2, -99_990]]
    vast = {
        **DOT,
        "w": 99_991,
        "h": 100_000,
        "gradient": ramp,
        "animate": {"dx": track, "dy": track},
    }
    assert draw(vast, frames=3).clip.frames[:, 0, 0, 0].tolist() == [0, 128, 255]
