import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pixelwright.pixels.clip import enlarge
from pixelwright.pixels.compare import compare, opaque
from tests.support import connect, error_of, fields_of, pictures_of

NOISE = np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint8)


def saved(name, pixels):
    Image.fromarray(pixels).save(name)
    return name


def saved_deep(name, samples):
    """A PNG of 16 bits a sample, which Pillow cannot write in colour."""

    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    height, width, channels = samples.shape
    header = struct.pack(">IIBBBBB", width, height, 16, {1: 0, 2: 4, 3: 2, 4: 6}[channels], 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    with open(name, "wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n" + chunks)
    return name


async def call(a, b, env=None, **more):
    async with connect(env) as client:
        return await client.call_tool("diff_frames", {"frame_a": a, "frame_b": b, **more})


async def diff(a, b):
    return fields_of(await call(a, b))


async def test_changes_are_counted_bounded_and_shown():
    other = NOISE.copy()
    other[1, 2, 0] ^= 1
    other[4, 6] ^= 255
    reply = await call(saved("a.png", NOISE), saved("b.png", other), inline=True)
    result = fields_of(reply)
    assert (result["identical"], result["changed_pixels"], result["ratio"]) == (False, 2, 2 / 48)
    assert result["region"] == {"x": 2, "y": 1, "w": 5, "h": 4}
    assert next(iter(result)) == "summary"

    (picture,) = pictures_of(reply)
    scale = len(picture) // 6
    assert np.array_equal(picture[::scale, : 8 * scale : scale], NOISE)
    marked = (picture[::scale, -8 * scale :: scale] == (255, 0, 255)).all(axis=2)
    assert np.argwhere(marked).tolist() == [[1, 2], [4, 6]]


async def test_a_lone_change_in_a_large_picture_stays_visible():
    large = np.zeros((900, 1300, 3), np.uint8)
    other = large.copy()
    other[451, 1299] = 1
    (picture,) = pictures_of(await call(saved("a.png", large), saved("b.png", other), inline=True))
    assert (picture == (255, 0, 255)).all(axis=2).sum() == 1


async def test_alpha_counts_and_hidden_colour_does_not():
    a = opaque(NOISE)
    a[0, 0, 3] = 0
    b = a.copy()
    b[0, 0, :3] ^= 255
    assert (await diff(saved("a.png", a), saved("b.png", b)))["identical"]
    b[2, 2, 3] = 254
    assert (await diff("a.png", saved("b.png", b)))["changed_pixels"] == 1


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
async def test_the_lowest_of_sixteen_bits_counts(channels):
    samples = np.random.default_rng(1).integers(300, 65535, size=(3, 4, channels))
    other = samples.copy()
    other[2, 1, -1] ^= 1
    result = await diff(saved_deep("a.png", samples), saved_deep("b.png", other))
    assert result["region"] == {"x": 1, "y": 2, "w": 1, "h": 1}


async def test_one_picture_is_itself_in_any_form():
    saved("a.png", NOISE)
    Image.fromarray(NOISE).quantize(256).save("indexed.png")
    deep = saved_deep("deep.png", NOISE.astype(np.uint16) * 257)
    for other in ("indexed.png", deep, saved("a.bmp", NOISE), saved("x3.png", enlarge(NOISE, 3))):
        assert (await diff("a.png", other))["identical"], other


async def test_unrelated_sizes_are_not_compared():
    result = await diff(saved("a.png", NOISE), saved("b.png", NOISE[:5]))
    assert (result["ok"], result["size_match"], result["identical"]) == (True, False, False)
    assert result["changed_pixels"] is result["ratio"] is None


async def test_bad_files_are_named(tmp_path):
    whole = (tmp_path / saved("a.png", NOISE)).read_bytes()
    (tmp_path / "cut.png").write_bytes(whole[:-60])
    (tmp_path / "words.png").write_text("words", encoding="utf-8")
    for name in ("cut.png", "words.png", "absent.png"):
        (error,) = (await diff("a.png", name))["errors"]
        assert (error["phase"], error["path"]) == ("validation", str(tmp_path / name))
        assert name in error["message"]
    outside = await call("a.png", "a.png", {"PIXELWRIGHT_ROOTS": tmp_path / "elsewhere"})
    assert error_of(outside)["data"]["reason"] == "path_outside_roots"


@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 7))), st.integers(1, 4), st.booleans())
def test_exactly_the_touched_pixels_differ_at_any_scale(touched, scale, swapped):
    large = enlarge(NOISE, scale).copy()
    for y, x in touched:
        large[y * scale + scale - 1, x * scale, 1] ^= 1
    pair = [opaque(NOISE), opaque(large)][:: -1 if swapped else 1]
    assert set(map(tuple, np.argwhere(compare(*pair).changed).tolist())) == touched
