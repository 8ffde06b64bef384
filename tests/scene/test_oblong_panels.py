"""Width and height each do their own part on a panel that is not square."""

import io

import numpy as np
import pytest

from pixelwright.pixels.colors import BLACK, WHITE
from pixelwright.pixels.read.file import PictureFile
from pixelwright.pixels.size import Size
from pixelwright.pixels.write.png import encode_png
from pixelwright.scene.arrange import arrange
from pixelwright.scene.assets import Assets, Use
from pixelwright.scene.background import Fill
from pixelwright.scene.painter import paint, paint_placed
from pixelwright.scene.request import Scene
from pixelwright.scene.text.sign import Scroll, Sign, letter, place_lines
from pixelwright.scene.text.style import Look
from tests.scene.drawing import DOT
from tests.scene.text.drawing import ink_box

UNLIT = Fill.flat(BLACK)

pytestmark = pytest.mark.parametrize("size", [Size(32, 8), Size(16, 48), Size(128, 64)], ids=str)


def parsed(*elements):
    return Scene.model_validate({"background": "black", "elements": [*elements]}).elements


def test_anchors_and_the_fit_report_use_each_side(size):
    width, height = size
    painting = paint(
        UNLIT,
        parsed(
            {"type": "text", "text": "H", "x": "right", "y": "bottom"},
            {"type": "icon", "name": "sun", "x": "center", "y": "center", "w": 8, "h": 8},
            {**DOT, "x": width},
            {**DOT, "y": height},
        ),
        size,
    )
    assert [(entry.box.x, entry.box.y, entry.fits) for entry in painting.layout] == [
        (width - 5, height - 7, True),
        (width // 2 - 4, height // 2 - 4, True),
        (width, 0, False),
        (0, height, False),
    ]
    assert painting.clip.size == size
    assert painting.clip.frames[0, -1, -1].tolist() == list(WHITE)


def test_gradients_reach_every_edge(size):
    across, down, out = (
        paint(Fill(BLACK, WHITE, direction), [], size).clip.frames[0, ..., 0] for direction in "hvr"
    )
    assert across[:, [0, -1]].tolist() == [[0, 255]] * size.height
    assert down[[0, -1]].T.tolist() == [[0, 255]] * size.width
    x, y = size.width // 2, size.height // 2
    assert (out[y, x], out[y, 0], out[0, x]) == (0, 255, 255)
    assert out[y, x // 2] == out[y // 2, x] == 128


def test_a_moving_shape_reaches_the_far_corner(size):
    x, y = size.width - 1, size.height - 1
    dot = {**DOT, "animate": {"dx": [(0, 0), (1, x)], "dy": [(0, 0), (1, y)]}}
    frames = paint(UNLIT, parsed(dot), size, 2).clip.frames
    assert np.argwhere(frames[..., 0]).tolist() == [[0, 0, 0], [1, y, x]]


def test_an_image_fills_the_panel_unless_told(size):
    elements = parsed({"type": "image", "source": "data:,", "fit": "fill"})
    file = PictureFile(io.BytesIO(encode_png(np.full((3, 3, 3), 255, np.uint8))), "white")
    assets = Assets(size, 1, 100)
    assets.load(file.picture, {(0,): Use(elements[0], None)}, lambda: None)
    painting = paint_placed(UNLIT, arrange(elements, size), size, 1, 100, assets.pictures)
    assert painting.layout[0].fits
    assert painting.clip.frames.all()


def test_a_sign_wraps_to_the_width_and_scrolls_in_from_the_right(size):
    wrapped = letter(["H" * 40], "standard", 1, size, wrap=True, may_scroll=False).block
    assert size.width - 6 < wrapped.width <= size.width
    block = letter(["H"], None, 1, size, wrap=False, may_scroll=False).block
    sign = Sign(block.lines, place_lines(block, "right", "bottom", None, size), Look(), UNLIT, size)
    x, y = size.width - 5, size.height - 7
    assert ink_box(sign.still()[0]) == ink_box(sign.looping("pulse", 4)[0]) == (x, y, 5, 7)
    first, second = sign.scrolling(Scroll(10, 5), rtl=False)
    assert not first.any()
    assert ink_box(second) == (x, y, 5, 7)
