import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from pixelwright.errors import InvalidColor
from pixelwright.pixels.clip import Clip, enlarge
from pixelwright.pixels.colors import parse_color
from pixelwright.pixels.indexed import index_closely
from pixelwright.pixels.write.gif import encode_gif
from pixelwright.pixels.write.png import encode_png
from pixelwright.pixels.write.sheet import preview_png
from pixelwright.scene.background import Fill
from tests.support import decode


def noise(shape, colors, seed=0):
    generator = np.random.default_rng(seed)
    palette = generator.integers(256, size=(colors, 3), dtype=np.uint8)
    return palette[generator.integers(colors, size=shape)]


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 900), st.integers(1, 8))
def test_a_png_decodes_to_the_enlarged_picture(height, width, colors, scale):
    picture = noise((height, width), colors)
    assert np.array_equal(decode(encode_png(picture, scale)), enlarge(picture, scale))


@pytest.mark.parametrize("count", [3, 40])
def test_a_gif_keeps_every_frame_whole_and_exact(count):
    frames = noise((count, 64, 64), 256)
    frames[1] = frames[0]
    gif = Image.open(io.BytesIO(encode_gif(Clip(frames, 145))))
    assert (gif.info["loop"], gif.info["duration"]) == (0, 150)
    assert "transparency" not in gif.info
    decoded = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
    assert np.array_equal(decoded, frames)


def test_too_many_colours_go_to_their_nearest_in_one_palette():
    frames = noise((2, 32, 32), 2000)
    indexed = index_closely(frames)
    distances = ((frames[..., None, :].astype(int) - indexed.palette) ** 2).sum(axis=-1)
    chosen = ((frames.astype(int) - indexed.to_rgb()) ** 2).sum(axis=-1)
    assert len(indexed.palette) <= 256
    assert np.array_equal(chosen, distances.min(axis=-1))


@pytest.mark.parametrize(
    ("size", "count", "shape"),
    [(64, 1, (512, 512)), (64, 2, (192, 386)), (64, 20, (262, 328)), (64, 800, (460, 460))],
)
def test_preview_sizes(size, count, shape):
    frames = np.zeros((count, size, size, 3), np.uint8)
    assert decode(preview_png(Clip(frames))).shape[:2] == shape


@pytest.mark.parametrize(("width", "height"), [(32, 8), (8, 32), (128, 64)])
def test_a_sheet_of_oblong_frames_stays_within_its_side_and_uses_it(width, height):
    for count in (2, 3, 20, 49, 800):
        sheet = decode(preview_png(Clip(np.zeros((count, height, width, 3), np.uint8))))
        assert 256 < max(sheet.shape) <= 512, count


def test_a_sheet_spreads_its_tiles_over_the_clip():
    frames = np.arange(98, dtype=np.uint8).reshape(-1, 1, 1, 1) * np.ones((64, 64, 3), np.uint8)
    sheet = decode(preview_png(Clip(frames)))
    assert sheet[::66, ::66, 0].ravel().tolist() == list(range(0, 98, 2))
    assert sheet[64, 0].tolist() == [0x30] * 3


@pytest.mark.parametrize("text", ["#FFA500", "ffa500", "Orange", " orange "])
def test_colour_spellings(text):
    assert parse_color(text) == (255, 165, 0)


@pytest.mark.parametrize("text", ["", "#ff", "#ffff", "0xf", "+ff", "f_f", "١٢٣", "constructor"])
def test_hex_is_exactly_three_or_six_ascii_digits(text):
    with pytest.raises(InvalidColor):
        parse_color(text)


def test_a_ramp_has_both_ends_and_rounds_half_up():
    ramp = Fill((0, 0, 0), (1, 5, 255)).ramp(3)
    assert ramp[:, :3].tolist() == [[0, 0, 0], [1, 3, 128], [1, 5, 255]]
