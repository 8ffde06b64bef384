import io

import numpy as np
import pytest
import resvg_py
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pixelwright.errors import InvalidArguments
from pixelwright.scene.icons.catalog import all_icons, emoji_icons, find_icon
from pixelwright.scene.icons.filling import path_mask
from pixelwright.scene.icons.scaling import icon_mask
from pixelwright.scene.text.fonts import load_font
from tests.scene.text.drawing import letters

ICONS = list(all_icons().values())


def mask(name, side):
    return icon_mask(find_icon(name), side, side)


def cropped(ink):
    ys, xs = np.nonzero(ink)
    return ink[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1]


def pieces(ink):
    """How many separate shapes there are, counting pixels that touch at a corner as joined."""
    left, count = {tuple(point) for point in np.argwhere(ink)}, 0
    while left:
        count, edge = count + 1, [left.pop()]
        while edge:
            y, x = edge.pop()
            near = left & {(y + dy, x + dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)}
            left -= near
            edge += near
    return count


@pytest.mark.parametrize("side", [8, 12, 16])
def test_each_icon_has_a_drawing_of_its_own_at(side):
    for icon in ICONS:
        shown = cropped(icon_mask(icon, side, side))
        assert tuple(letters(shown)) == icon.drawings[side], icon.name
        assert max(shown.shape) >= side * 3 // 4, icon.name
    assert len({icon.drawings[side] for icon in ICONS}) == len(ICONS) >= 60


@pytest.mark.parametrize("side", [8, 10, 12, 14, 16, 20, 24, 27, 32, 50])
def test_rays_shafts_and_rings_survive(side):
    # On the smallest sun, the diagonal rays touch the disc.
    assert pieces(mask("sun", side)) == (9 if side > 10 else 5)
    arrow = cropped(mask("arrow-up", side))
    assert pieces(arrow) == 1
    assert 0 < arrow[-1].sum() < arrow.shape[1] / 2
    for name in ("check-circle", "x-circle", "alert-circle", "info"):
        badge = mask(name, side)
        assert badge.mean() < 0.5
        assert badge[side // 4 : -side // 4, side // 4 : -side // 4].any()
        assert all(edge.any() for edge in (badge[0], badge[-1], badge[:, 0], badge[:, -1]))


@pytest.mark.parametrize("side", [12, 14, 16, 20, 23])
def test_a_ring_stays_whole_and_one_pixel_thick(side):
    badge = mask("alert-circle", side)
    assert pieces(badge) == 3
    assert letters(badge[side // 2 : side // 2 + 1, :3]) == ["#.."]


@given(st.sampled_from(ICONS), st.integers(1, 256), st.integers(1, 256))
def test_any_size_shows_something(icon, width, height):
    ink = icon_mask(icon, width, height)
    assert ink.shape == (height, width)
    assert ink.any()


@given(st.sampled_from(["sun", "heart", "star", "snow", "bell", "home"]), st.integers(8, 64))
def test_symmetry_is_kept(name, side):
    ink = cropped(mask(name, side))
    assert np.array_equal(ink, ink[:, ::-1])


def test_each_emoji_draws_its_own_icon():
    assert len(emoji_icons()) == sum(len(icon.emoji) for icon in ICONS)
    for emoji, icon in emoji_icons().items():
        assert load_font("standard").glyph(emoji).rows == icon.drawings[8], emoji


def test_a_path_is_filled_even_odd_at_pixel_centres():
    frame = path_mask("M0.6 0.4H5.4V4.6H0.6Z M2 2h2v1h-2z", "0 0 6 5", 6, 5)
    assert letters(frame) == [".####.", ".####.", ".#..#.", ".####.", ".####."]


def test_the_view_box_is_stretched_from_its_origin():
    assert letters(path_mask("M-2 10h2v1h-2z", "-2,10, 4 2", 8, 2)) == ["####....", "........"]


@pytest.mark.parametrize(
    "path",
    [
        "M1 1 15 2 8 15z m3 2 6 1-3 6",
        "M2 8C2 1 8 1 8 8S14 15 14 4V15H2Z",
        "m2 8c0-7 6-7 6 0s6 7 6-4v11h-12z",
        "M1 8Q4 0 8 8T15 8L8 15Z",
        "m1 8q2-8 4 0t4 0 4 0l-5 7z",
        "M1 8Q4 0 8 8S15 15 15 2z",
        "M2 2L14 2T8 14z",
        "M1 8A7 7 0 1 1 15 8A7 7 0 1 1 1 8M5 8a3 3 0 106 0 3 3 0 10-6 0",
        *(f"M6 6A5 3 30 {large} {sweep} 10 9z" for large in "01" for sweep in "01"),
        "M2 8A1 2 0 0 0 9 8A0 4 0 0 0 5 1z",
        "M.5.5l1.5e1.5-.5+12zl4 14h-4",
        "M-20 8L8-20 40 12z",
    ],
)
def test_paths_match_an_independent_renderer(path):
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="96" height="96" viewBox="0 0 16 16">'
        f'<path fill-rule="evenodd" d="{path}"/></svg>'
    )
    drawn = Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg))))
    cover = np.asarray(drawn.convert("RGBA"))[..., 3]
    ours = path_mask(path, "0 0 16 16", 96, 96)
    assert (cover > 224).sum() > 20
    assert ours[cover > 224].all()
    assert not ours[cover < 32].any()


@given(st.lists(st.sampled_from([*"MLHVCSQTAZmlcsqtaz01,-.e", " 1", " 0", " 1e9", " 1e-300"])))
def test_any_path_is_filled_or_refused(tokens):
    try:
        assert path_mask("M0 0" + "".join(tokens), "0 0 16 16", 9, 7).shape == (7, 9)
    except InvalidArguments as error:
        refusal = str(error)
        assert "at character" in refusal


extremes = st.sampled_from([0, 1e-9, 1e-300, 1, 3, 1e9, -1e9])


@given(st.tuples(*[extremes] * 5), st.sampled_from(["0 0", "0 1", "1 0", "1 1"]))
def test_extreme_arcs_are_filled(numbers, flags):
    rx, ry, tilt, x, y = numbers
    path = f"M0 0A{rx} {ry} {tilt} {flags} {x} {y}"
    assert path_mask(path, "0 0 1e-9 1e9", 4, 4).shape == (4, 4)
