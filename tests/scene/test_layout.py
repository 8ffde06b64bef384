"""Containers, text boxes, `each` and `when`."""

import numpy as np
import pytest

from tests.scene.drawing import assert_shows, draw, refused

COLORS = {"R": "#f00", "G": "#0f0", "B": "#00f"}
LONG = "Interlaken Ost via Spiez"


def holding(kind, *children, **fields):
    return {"type": kind, "children": list(children), **fields}


def rect(letter, **fields):
    return {"type": "rect", "color": COLORS[letter], **fields}


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def entries(reply):
    return {entry["path"]: entry for entry in reply.to_json()["layout"]}


def boxes(reply):
    return {path: tuple(entry["box"].values()) for path, entry in entries(reply).items()}


@pytest.mark.parametrize(
    ("fields", "picture"),
    [
        ({}, "RRG .."),
        ({"gap": 1}, "RR.G"),
        ({"justify": "end"}, "....RRG"),
        ({"justify": "center"}, "..RRG"),
        ({"justify": "between"}, "RR....G"),
        ({"align": "center"}, ". RRG"),
        ({"align": "end", "padding": [0, 2]}, ". . ..RRG"),
    ],
)
def test_a_row_places_its_children_and_a_column_is_its_mirror(fields, picture):
    row = draw(holding("row", rect("R", w=2, h=1), rect("G", w=1, h=1), w=7, h=3, **fields))
    assert_shows(row, picture)
    if "padding" in fields:
        fields = fields | {"padding": [2, 0]}
    column = draw(holding("column", rect("R", w=1, h=2), rect("G", w=1, h=1), w=3, h=7, **fields))
    assert np.array_equal(column.clip.frames[0], row.clip.frames[0].transpose(1, 0, 2))


def test_spare_room_is_shared_by_grow():
    row = holding("row", rect("R", grow=1), rect("B", w=1), rect("G", grow=3), w=9, h=1)
    assert_shows(draw(row), "RRBGGGGGG")


def test_a_grid_has_equal_cells():
    cells = map(rect, "RGBR")
    assert_shows(draw(holding("grid", *cells, columns=3, gap=1, w=8, h=3)), "RR.GG.BB . RR")


def test_a_box_stacks_and_clips():
    box = holding("box", rect("R", grow=1), rect("G", x=2, y=1, w=9, h=9), x=1, w=3, h=2)
    reply = draw(box)
    assert_shows(reply, ".RRR .RRG")
    assert [entry["fits"] for entry in entries(reply).values()] == [True, True, False]


def test_a_group_fades_as_one_picture():
    group = holding("box", rect("R", grow=1), rect("G", grow=1), opacity=50)
    assert draw(group).clip.frames[0, 0, 0].tolist() == [0, 128, 0]


def test_a_line_without_justify_follows_its_parent():
    column = holding("column", rect("R", w=1, h=1))
    assert_shows(draw(holding("row", column, align="center", w=3, h=3)), ". R")


def test_a_row_is_spread_however_deep_it_lies():
    row = holding("row", rect("R", w=1, h=1), rect("G", w=1, h=1), justify="between")
    assert_shows(draw(holding("column", holding("column", row), w=5)), "R...G")


def test_text_in_a_row_shares_a_baseline():
    reply = draw(holding("row", text("21", font="numerals"), text("H", font="small")), size=64)
    _, (_, top, _, tall), (_, y, _, h) = boxes(reply).values()
    assert top + tall == y + h == 18


@pytest.mark.parametrize(
    ("overflow", "action", "noticed"),
    [
        (None, "clipped", True),
        ("clip", "clipped", False),
        ("ellipsis", "ellipsis", False),
        ("marquee", "scrolling", False),
    ],
)
def test_long_text_stays_in_its_box(overflow, action, noticed):
    reply = draw(text(LONG, x=4, w=20, overflow=overflow), size=32)
    assert (entries(reply)["0"]["action"], bool(reply.notices)) == (action, noticed)
    lit = reply.clip.frames.any(axis=(0, 1, 3))
    assert lit[4]
    assert not lit[:4].any()
    assert not lit[24:].any()
    assert (len(reply.clip) > 1) == (overflow == "marquee")


def test_a_marquee_moves_only_if_it_must_and_says_when_it_is_hurried():
    assert len(draw(text("Hi", overflow="marquee")).clip) == 1
    needed = len(draw(text(LONG, overflow="marquee")).clip)
    (notice,) = draw(text(LONG, overflow="marquee"), frames=5).notices
    assert str(needed) in notice


def test_shrink_takes_the_largest_size_that_fits():
    largest = text("12:34", overflow="shrink", style={"scale": 8})
    entry = entries(draw(largest, size=64))["0"]
    assert entry["action"] == "shrunk"
    assert 48 < entry["box"]["w"] <= 64


def test_text_over_other_text_is_noticed():
    (notice,) = draw(text("AB"), text("CD", x=4)).notices
    assert "overlap" in notice


def test_each_repeats_and_when_frees_the_room():
    cell = {"type": "rect", "each": "{{ d.colors }}", "when": "{{ index != 1 }}", "h": 1}
    cell |= {"color": "{{ item }}", "w": "{{ index + panel.width // 16 }}"}
    reply = draw(holding("row", cell), data={"d": {"value": {"colors": ["#f00", "#0f0", "#00f"]}}})
    assert_shows(reply, "RBBB")
    assert list(boxes(reply)) == ["0", "0.0", "0.1"]


def test_a_source_named_panel_keeps_its_meaning():
    reply = draw(
        rect("R", x=0, y=0, h=1, w="{{ panel.width }}"), data={"panel": {"value": {"width": 2}}}
    )
    assert_shows(reply, "RR")


def nested(depth):
    return holding("box", nested(depth - 1)) if depth else rect("R")


@pytest.mark.parametrize(
    ("child", "named"),
    [
        (rect("R", each="{{ 5 }}"), "elements.0.children.1.each: should be a list, not 5"),
        (rect("R", each="{{ {'a': 1} }}"), "elements.0.children.1.each: should be a list"),
        (rect("R", each="{{ range(600) }}"), "elements.0.children.1: the scene has more than 500"),
        (rect("R", each="{{ range(20000) }}", when=False), "elements.0.children.1.each"),
        (nested(200), "elements.0.children.1.children.0"),
        ({"type": "rect", "each": [1, -1], "w": "{{ item }}"}, "elements.0.children.1.w"),
        (holding("grid"), "elements.0.children.1"),
        (text("A", fontFile=__file__), "elements.0.children.1"),
    ],
)
def test_a_refusal_names_the_element_as_it_was_written(child, named):
    assert named in refused(holding("row", rect("G"), child)).message
