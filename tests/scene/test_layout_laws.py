"""What holds for every tree of containers."""

from itertools import combinations, count

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scene.drawing import draw

SIDE = 32
ALIGN = ["start", "center", "end"]
length = st.integers(2, 24)
sized = {"w": length, "h": length, "grow": st.integers(1, 3)}
overflow = st.sampled_from(["clip", "ellipsis", "shrink", "marquee"])


def kind(name, required, **optional):
    return st.fixed_dictionaries({"type": name, **required}, optional=sized | optional)


leaves = st.one_of(
    kind(st.just("rect"), {}),
    kind(st.just("rect"), {}, x=st.integers(-4, 20), y=st.just("bottom")),
    kind(st.just("text"), {"text": st.text("WiÉg 1", min_size=1, max_size=9)}, overflow=overflow),
    kind(st.just("icon"), {"name": st.just("sun")}),
    kind(st.just("sparkline"), {"data": st.just([1, 3, 2]), "kind": st.just("bar")}),
)


def containers(children):
    held = {"children": st.lists(children, min_size=1, max_size=4)}
    spaced = {
        "gap": st.integers(0, 3),
        "padding": st.integers(0, 3),
        "align": st.sampled_from(ALIGN),
    }
    lines = st.sampled_from(["row", "column"])
    return st.one_of(
        kind(lines, held, justify=st.sampled_from([*ALIGN, "between"]), **spaced),
        kind(st.just("grid"), held | {"columns": st.integers(1, 3)}, **spaced),
        kind(st.just("box"), held, **spaced),
    )


def coloured(element, numbers, path, elements):
    """Each leaf gets a red of its own, by which its LEDs are known."""
    if "children" in element:
        children = enumerate(element["children"])
        more = {"children": [coloured(c, numbers, f"{path}.{k}", elements) for k, c in children]}
    else:
        more = {"color": [next(numbers), 0, 0]}
    elements[path] = element | more
    return elements[path]


def mask(box):
    x, y, w, h = box.values()
    leds = np.zeros((SIDE, SIDE), bool)
    leds[max(y, 0) : max(y + h, 0), max(x, 0) : max(x + w, 0)] = True
    return leds


@settings(max_examples=150)
@given(containers(st.recursive(leaves, containers, max_leaves=5)))
def test_children_keep_apart_and_inside_and_are_painted_where_reported(tree):
    elements = {}
    reply = draw(coloured(tree, count(1), "0", elements), size=SIDE, frames=1)
    reds = reply.clip.frames[0, :, :, 0]
    masks = {entry["path"]: mask(entry["box"]) for entry in reply.to_json()["layout"]}
    assert masks.keys() == elements.keys()

    for path, element in elements.items():
        if element["type"] in ("row", "column"):
            children = [masks[f"{path}.{k}"] for k in range(len(element["children"]))]
            assert not any((a & b).any() for a, b in combinations(children, 2))

    covered = np.zeros_like(reds, bool)
    for path in sorted(elements, reverse=True):
        if "color" not in (element := elements[path]):
            continue
        room = np.all([leds for other, leds in masks.items() if path.startswith(other)], axis=0)
        painted = reds == element["color"][0]
        assert not (painted & ~room).any()
        if element["type"] == "rect":
            assert np.array_equal(painted & ~covered, room & ~covered)
        covered |= room
