"""Each format decodes as a browser shows it."""

import base64
import gzip
import io
import struct
import sys
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from pixelwright.errors import InvalidImage
from pixelwright.pixels.read import raster
from pixelwright.pixels.read import still as read_still
from pixelwright.pixels.read.file import PictureFile
from pixelwright.pixels.read.picture import Fitting
from pixelwright.pixels.write.png import chunk
from tests.pixels.making import (
    CLEAR,
    COLORS,
    RED,
    gif,
    picture,
    png_header,
    png_row,
    push,
    refused,
    save,
    save_animation,
)
from tests.scene.drawing import assert_shows, pixel

pillow_heif.register_heif_opener()

SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" {}>{}</svg>'
)
RED_SQUARE = SVG.format('viewBox="0 0 2 2"', '<title>é</title><path d="M0 0h2v2H0z" fill="red"/>')
NOISE = Image.fromarray(np.random.default_rng(0).integers(256, size=(40, 60, 3), dtype=np.uint8))


def frames_of(data):
    found = PictureFile(io.BytesIO(data), "test").picture()
    fitting = Fitting(found.width, found.height)
    return [frame(fitting) for frame in found.frames()]


def row_of(frame):
    return [tuple(color) if color[3] else CLEAR for color in frame[0].tolist()]


def letters_of(data):
    letters = {color: letter for letter, color in COLORS.items()}
    return ["".join(letters[color] for color in row_of(frame)) for frame in frames_of(data)]


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "kind", ["PNG", "JPEG", "GIF", "WEBP", "AVIF", "TIFF", "BMP", "ICO", "HEIF"]
)
def test_formats_are_known_by_their_content(kind):
    reply = push(save(Image.new("RGB", (32, 32), (200, 100, 50)), "wrong.txt", format=kind))
    assert pixel(reply) == pytest.approx((200, 100, 50), abs=4)
    assert reply.to_json() == {"pushed": False, "frames": 1, "sourceFrames": 1}


def test_heic_without_the_extra_says_what_to_install(monkeypatch):
    source = save(Image.new("RGB", (32, 32)), "photo.heic")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(InvalidImage) as caught:
        frames_of(Path(source).read_bytes())
    assert "pillow-heif" in caught.value.hint


@pytest.mark.parametrize("depth", [1, 2, 4, 8, 16])
def test_grey_png_at_every_depth_with_a_colour_key(depth):
    most = 2**depth - 1
    third, level = (most // 3, 85) if depth > 1 else (0, 0)
    pixels = [[most], [third]]
    grey = (level, level, level, 255)
    assert row_of(frames_of(png_row(pixels, depth, 0))[0]) == [(255,) * 4, grey]
    assert row_of(frames_of(png_row(pixels, depth, 0, tRNS=most.to_bytes(2)))[0]) == [CLEAR, grey]
    assert row_of(frames_of(png_row(pixels, depth, 0, tRNS=third.to_bytes(2)))[0]) == [
        (255,) * 4,
        CLEAR,
    ]


@pytest.mark.parametrize("depth", [1, 2, 4, 8])
def test_palette_png_at_every_depth(depth):
    data = png_row([[0], [1]], depth, 3, PLTE=b"\0\0\xff\xff\0\0", tRNS=b"\x80")
    assert row_of(frames_of(data)[0]) == [(0, 0, 255, 128), RED]


@pytest.mark.parametrize(("depth", "unit"), [(8, 1), (16, 256)])
def test_colour_and_alpha_png_at_both_depths(depth, unit):
    def decoded(color_type, *pixels, **chunks):
        samples = [[sample * unit for sample in pixel] for pixel in pixels]
        return row_of(frames_of(png_row(samples, depth, color_type, **chunks))[0])

    key = struct.pack(">3H", 10 * unit, 20 * unit, 30 * unit)
    assert decoded(2, (10, 20, 30), (0, 0, 0), tRNS=key) == [CLEAR, (0, 0, 0, 255)]
    assert decoded(4, (90, 128)) == [(90, 90, 90, 128)]
    assert decoded(6, (10, 20, 30, 128)) == [(10, 20, 30, 128)]


@pytest.mark.parametrize(("gamma", "shown"), [(100_000, (137, 188, 229)), (45_455, (64, 128, 200))])
def test_png_gamma_as_chromium_applies_it(gamma, shown):
    assert pixel(push(save(png_row([[64, 128, 200]], 8, 2, gAMA=gamma.to_bytes(4))))) == shown


@pytest.mark.parametrize("kernel", ["nearest", "lanczos3"])
def test_cmyk_jpeg(kernel):
    source = save(Image.new("CMYK", (32, 32), (0, 255, 128, 55)), "print.jpg", quality=100)
    assert pixel(push(source, kernel=kernel)) == pytest.approx((200, 0, 100), abs=2)


def test_a_colour_profile_is_applied_and_a_broken_one_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    half_red = Image.new("RGBA", (1, 1), (255, 0, 0, 128))
    assert pixel(push(save(half_red, icc_profile=swapped))) == pytest.approx((0, 0, 128), abs=1)
    assert pixel(push(save(half_red, icc_profile=b"nonsense"))) == (128, 0, 0)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tiff"])
def test_stills_are_turned_upright(orientation, name):
    exif = Image.Exif()
    exif[0x0112] = orientation
    source = save(NOISE, name, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(Path(source).read_bytes())))
    reply = push(source)
    assert reply.clip.looks_like(
        push(save(Image.fromarray(np.asarray(upright)), "upright.png")).clip
    )
    assert ("40×60" if orientation > 4 else "60×40") in reply.text


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_large_photo_is_turned_the_same_after_shrinking(orientation, monkeypatch):
    fitting = Fitting(9, 7, "cover", "lanczos3", (3, 5, 30, 21))
    early = raster.Raster(NOISE, orientation)(fitting).astype(int)
    monkeypatch.setattr(raster, "_LARGEST_TURNED", 0)
    assert np.abs(raster.Raster(NOISE, orientation)(fitting) - early).max() <= 1


def test_a_vast_progressive_jpeg_is_halved_unnoticed(monkeypatch):
    data = encoded(picture("RG BW").convert("RGB").resize((63, 63), 0), "JPEG", progressive=True)
    monkeypatch.setattr(read_still, "_LARGEST_PROGRESSIVE", 0)
    found = PictureFile(io.BytesIO(data), "test").picture()
    corner = next(found.frames())(Fitting(1, 1, region=(62, 0, 1, 1)))
    assert (found.width, found.height) == (63, 63)
    assert corner[0, 0].tolist() == pytest.approx([0, 255, 0, 255], abs=4)


@pytest.mark.parametrize("lossless", [True, False])
def test_a_webp_keeps_its_alpha_when_turned(lossless):
    exif = Image.Exif()
    exif[0x0112] = 6
    stored = picture("RG. BWR").resize((96, 65), 0)
    data = encoded(stored, "WEBP", lossless=lossless, quality=100, exif=exif)
    found = PictureFile(io.BytesIO(data), "test").picture()
    shown = next(found.frames())(Fitting(2, 3, "fill")).astype(int)
    assert (found.width, found.height) == (65, 96)
    assert np.abs(shown * (shown[..., 3:] > 0) - np.asarray(picture("BR WG R."))).max() <= 4


def test_a_webp_that_is_damaged_says_so():
    data = encoded(NOISE, "WEBP", lossless=True)
    assert "damaged" in refused(save(data[:30] + b"\xff" * (len(data) - 30))).message


def test_an_animated_webp_ignores_its_orientation():
    exif = Image.Exif()
    exif[0x0112] = 3
    source = save_animation("a.webp", [picture("RG"), picture("BW")], [10, 10], exif=exif)
    assert letters_of(Path(source).read_bytes()) == ["RG", "BW"]


@pytest.mark.parametrize(
    ("disposal", "last"), [(0, "RGGB"), (1, "RGGB"), (2, "R..B"), (3, "RRRB"), (4, "RRRB")]
)
def test_every_gif_disposal(disposal, last):
    data = gif(4, 1, (0, "RRRR", 1), (1, "GG", disposal), (3, "B", 1))
    assert letters_of(data) == ["RRRR", "RGGR", last]


def test_gif_oddities():
    assert letters_of(gif(3, 1, (1, "R", 3), (2, "GB", 1))) == [".R.", "..G"]
    assert letters_of(gif(3, 1, (0, "R", 2), (1, "G", 0), (1, ".B", 0))) == ["R..", ".G.", ".GB"]
    assert letters_of(gif(0, 0, (0, "RG", 0))[:-1]) == ["RG"]


def test_an_interlaced_gif():
    stripes = NOISE.quantize(16)
    assert np.array_equal(
        frames_of(encoded(stripes, "GIF", interlace=True))[0], stripes.convert("RGBA")
    )


@pytest.mark.parametrize(("blend", "expected"), [(0, (0, 0, 255, 128)), (1, (127, 0, 128, 255))])
def test_animated_png_blends_and_skips_its_poster(blend, expected):
    frames = [picture("G"), picture("R"), Image.new("RGBA", (1, 1), (0, 0, 255, 128))]
    source = save_animation("a.png", frames, [10, 10], blend=blend, default_image=True)
    assert [row_of(frame) for frame in frames_of(Path(source).read_bytes())] == [[RED], [expected]]


def test_only_the_first_page_of_a_tiff_shows():
    reply = push(save_animation("a.tiff", [picture("R"), picture("G")], [10, 10]))
    assert (reply.result.source_frames, pixel(reply)) == (1, RED[:3])


@pytest.mark.parametrize(
    "data",
    [
        RED_SQUARE.encode("utf-8-sig"),
        f"\ufeff{RED_SQUARE}".encode("utf-16-be"),
        RED_SQUARE.encode("utf-32"),
        SVG.format('viewBox="0 0 1 1" style="background-color: red;"', "").encode(),
        gzip.compress(RED_SQUARE.encode()),
        f'\r\n<?xml version="1.0" encoding="UTF-16"?>\r\n<!-- a -->{RED_SQUARE}'.encode("utf-16"),
        f'<?xml version="1.0" encoding="ISO-8859-1"?>{RED_SQUARE}'.encode("latin-1"),
        f'<!DOCTYPE svg [<!ENTITY c "red">]>{RED_SQUARE.replace("red", "&c;")}'.encode(),
        b'<svg width="1in" height="72pt"><rect width="100%" height="100%" fill="red"/></svg>',
        SVG.format('width="100%" viewBox="5,5,1,1"', '<circle r="99" fill="red"/>').encode(),
        SVG.format('width="900000" height="900000"', '<circle r="2e6" fill="red"/>').encode(),
    ],
)
def test_svg_as_editors_save_it(data):
    assert (push(save(data)).clip.frames == RED[:3]).all()


@pytest.mark.parametrize(
    ("fit", "expected"),
    [
        ("contain", ". " * 6 + "RRRRBBBBBBBBBBBB " * 4),
        ("cover", ("B" * 16 + " ") * 16),
        ("fill", "RRRRBBBBBBBBBBBB " * 16),
    ],
)
def test_svg_is_fitted_like_any_picture(fit, expected):
    shapes = '<path d="M0 0h4v1H0z" fill="blue"/><path d="M0 0h1v1H0z" fill="red"/>'
    assert_shows(push(save(SVG.format('viewBox="0 0 4 1"', shapes).encode()), fit=fit), expected)


def test_svg_shows_pictures_that_it_holds_and_never_a_file():
    file = save(picture("R"))

    def holding(link, tag='<image width="2" height="2" {}/>'):
        return SVG.format('viewBox="0 0 2 2"', tag.format(link)).encode()

    def as_data(kind, data):
        return f'href="data:image/{kind};base64,{base64.b64encode(data).decode()}"'

    inline = holding(as_data("png", Path(file).read_bytes()))
    assert pixel(push(save(inline, "a.svg")), 8, 8) == RED[:3]
    filtered = '<filter id="f"><feImage {}/></filter><rect width="2" height="2" filter="url(#f)"/>'
    for svg in (
        holding(f'href="{file}"'),
        holding('xlink:href="picture.png"'),
        holding(f'href="{file}"', filtered),
        holding(as_data("svg+xml", holding(f'href="{file}"'))),
    ):
        assert not push(save(svg, "a.svg")).clip.frames.any()


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"", "it is empty"),
        (b"hello", "not a picture in a known format"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1\n", "not a picture in a known format"),
        (b"<html></html>", "web page"),
        (b"<!doctype html><html><br>", "web page"),
        ("\r\n<!DOCTYPE HTML>".encode("utf-16"), "web page"),
        (b"<svg>" + b"<g>" * 5000 + b"</g>" * 5000 + b"</svg>", "nested more than"),
        (encoded(NOISE, "JPEG")[:-500], "damaged"),
        (encoded(NOISE, "PNG")[:-500], "damaged"),
        (encoded(NOISE, "GIF")[:-500], "cut short"),
        (png_header(11_000, 11_000) + chunk(b"IDAT", b""), "limit of 120,000,000 pixels"),
        (png_header(99_000, 99_000) + chunk(b"IDAT", b""), "limit of 120,000,000 pixels"),
        (gif(5000, 5000, *[(0, "R", 1)] * 2), "limit of 16,777,216 pixels"),
        (gif(4000, 4000, *[(0, "R", 1)] * 126), "over 2,000,000,000 pixels"),
        (gif(1, 1)[:-1] + gif(1, 1, (0, "R", 1))[781:-1] * 20_001, "more than 20,000 frames"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_shown_says_why(data, problem):
    source = save(data)
    error = refused(source)
    assert (error.reason, error.data["source"]) == ("invalid_image", source)
    assert problem in error.message


SAMPLES = [
    *(encoded(NOISE.resize((6, 4)), kind) for kind in ("PNG", "JPEG", "BMP", "TIFF")),
    *(
        encoded(picture("RG"), kind, save_all=True, append_images=[picture("BW")])
        for kind in ("GIF", "PNG", "WEBP")
    ),
    RED_SQUARE.encode(),
]


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=300)
@given(st.sampled_from(SAMPLES), st.floats(0, 1), st.binary(max_size=3), st.integers(0, 3))
def test_a_damaged_file_decodes_or_is_refused(data, share, inserted, dropped):
    at, fitting = int(share * len(data)), Fitting(8, 8)
    try:
        found = PictureFile(
            io.BytesIO(data[:at] + inserted + data[at + dropped :]), "test"
        ).picture()
        taken = found.take({fitting: range(len(found))})[fitting]
    except InvalidImage:
        return
    assert [frame.shape for frame in taken.values()] == [(8, 8, 4)] * len(found)
