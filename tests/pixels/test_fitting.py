import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pixelwright.pixels.finish import Finish
from pixelwright.pixels.indexed import index_closely
from pixelwright.pixels.read.picture import Fitting
from pixelwright.pixels.read.raster import Raster
from tests.pixels.making import picture, push, refused, save, save_animation
from tests.scene.drawing import assert_shows

KERNELS = ["nearest", "lanczos3", "mitchell"]
DITHERS = ["none", "bayer4", "floyd-steinberg"]


def noise(*shape):
    return np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)


def colors_of(frames):
    return set(map(tuple, frames.reshape(-1, 3).tolist()))


@pytest.mark.parametrize(
    ("fit", "expected"),
    [
        ("contain", ". " * 6 + "RRRRGGGGBBBBWWWW " * 4),
        ("cover", "GGGGGGGGBBBBBBBB " * 16),
        ("fill", "RRRRGGGGBBBBWWWW " * 16),
    ],
)
def test_fits(fit, expected):
    assert_shows(push(save(picture("RGBW")), fit=fit), expected)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_picture_that_needs_only_cropping_stays_exact(kernel):
    source = noise(16, 17)
    reply = push(save(Image.fromarray(source)), fit="cover", kernel=kernel)
    assert np.array_equal(reply.clip.frames[0], source[:, 1:])


@pytest.mark.parametrize(
    ("name", "options"), [("a.jpg", {"quality": 100}), ("a.webp", {"lossless": True})]
)
def test_a_picture_is_decoded_at_full_size_before_it_is_sampled(name, options):
    stripes = np.tile(np.array([255, 0], np.uint8), (256, 128))
    assert push(save(Image.fromarray(stripes), name, **options)).clip.frames.min() > 245


@pytest.mark.parametrize("side", [5, 40, 700])
def test_lanczos_agrees_with_pillows(side):
    smooth = Image.fromarray(noise(5, 5) // 2 + 64).resize((side, side), Image.Resampling.BICUBIC)
    ours = Raster(smooth)(Fitting(16, 16, kernel="lanczos3"))[..., :3].astype(int)
    assert np.abs(ours - smooth.resize((16, 16), Image.Resampling.LANCZOS)).max() <= 2


def test_mitchell_has_its_own_curve():
    spike = Image.fromarray(np.array([[0, 0, 0, 180, 0, 0, 0]], np.uint8))
    row = Raster(spike)(Fitting(21, 1, "fill", "mitchell"))[0, :, 0]
    # On a pixel's centre the filter is 16/18, and on its neighbours' 1/18.
    assert row[[7, 10, 13]].tolist() == [10, 160, 10]


@pytest.mark.parametrize("kernel", KERNELS[1:])
@pytest.mark.parametrize("side", [7, 300])
def test_the_colour_of_clear_pixels_does_not_bleed(kernel, side):
    source = picture("RgR gRg RgR", g=(0, 255, 0, 0)).resize((side, side), Image.Resampling.NEAREST)
    assert not push(save(source), kernel=kernel).clip.frames[..., 1].any()


@given(
    st.tuples(*[st.integers(1, 9) | st.integers(1, 400)] * 2),
    st.tuples(st.integers(1, 40), st.integers(1, 40)),
    st.sampled_from(["contain", "cover", "fill"]),
    st.sampled_from(KERNELS),
)
def test_a_flat_picture_stays_flat_in_any_box(size, box, fit, kernel):
    fitted = Raster(Image.new("RGB", size, (9, 99, 199)))(Fitting(*box, fit, kernel))
    assert fitted.shape == (box[1], box[0], 4)
    margins = {(0, 0, 0, 0)} if fit == "contain" else set()
    assert set(map(tuple, fitted.reshape(-1, 4).tolist())) - margins == {(9, 99, 199, 255)}


@pytest.mark.parametrize("dither", DITHERS)
def test_one_palette_serves_the_whole_loop(dither):
    frames = [Image.fromarray(noise(16, 16) // 4 + level) for level in (0, 90, 180)]
    source = save_animation("a.png", frames, [50] * 3)
    assert len(colors_of(push(source, finish={"colors": 5, "dither": dither}).clip.frames)) == 5


@pytest.mark.parametrize("dither", DITHERS)
def test_a_picture_within_the_count_is_unchanged(dither):
    source = save(picture("RG. Bna", n=(254, 0, 0, 255), a=(1, 1, 1, 255)))
    assert push(source, finish={"colors": 5, "dither": dither}).clip.looks_like(push(source).clip)


@pytest.mark.parametrize("dither", DITHERS)
def test_clear_pixels_stay_unlit_under_a_palette(dither):
    reply = push(save(picture("R.")), finish={"palette": ["blue"], "dither": dither})
    assert_shows(reply, ". " * 4 + "BBBBBBBB " * 8)


def test_a_wholly_clear_picture_is_noticed():
    assert "Every LED is unlit" in push(save(picture(".")), finish={"colors": 2}).notice


def test_the_nearest_colour_is_by_srgb_distance():
    frames, palette = noise(1, 32, 32), noise(200)
    finished = Finish(palette=[bytes(color).hex() for color in palette]).apply(frames)
    distances = ((frames[..., np.newaxis, :].astype(int) - palette) ** 2).sum(axis=-1)
    assert np.array_equal(
        ((finished.astype(int) - frames) ** 2).sum(axis=-1), distances.min(axis=-1)
    )


@pytest.mark.parametrize("dither", DITHERS[1:])
@pytest.mark.parametrize(("level", "light"), [(64, 0.051), (128, 0.216), (188, 0.503)])
def test_dithering_keeps_the_amount_of_light(dither, level, light):
    grey = np.full((2, 64, 64, 3), level, np.uint8)
    finished = Finish(palette=["black", "white"], dither=dither).apply(grey)
    assert finished.mean() / 255 == pytest.approx(light, abs=1 / 32)
    assert np.array_equal(*finished)


def test_floyd_steinberg_is_the_textbook_scan():
    grey = noise(9, 13)[..., 0].clip(11, 254)
    light = np.pad(((grey / 255 + 0.055) / 1.055) ** 2.4, 1)
    expected = np.zeros(grey.shape, bool)
    for y, x in np.ndindex(grey.shape):
        expected[y, x] = light[y + 1, x + 1] > 0.5
        error = light[y + 1, x + 1] - expected[y, x]
        light[y + 1 : y + 3, x : x + 3] += error * np.array([[0, 0, 7], [3, 5, 1]]) / 16
    finish = Finish(palette=["black", "white"], dither="floyd-steinberg")
    assert np.array_equal(finish.apply(np.dstack([grey] * 3)[np.newaxis])[0, ..., 0] > 0, expected)


def test_a_small_detail_keeps_its_colour_in_a_crowded_palette():
    frames = noise(8, 64, 64) // 3
    frames[:, 0, 0] = (255, 215, 0)
    assert index_closely(frames).to_rgb()[0, 0, 0].tolist() == [255, 215, 0]


@pytest.mark.parametrize(
    "finish",
    [{}, {"colors": 2, "palette": ["red"]}, {"colors": 1}, {"colors": 257}, {"palette": []}],
)
def test_a_finish_has_one_source_of_colours(finish):
    assert refused("data:,", finish=finish).message.startswith("finish")
