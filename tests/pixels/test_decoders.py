"""Work that a thread could not be stopped in is done in a process, within limits."""

import asyncio
import io
import zipfile

import numpy as np
import psutil
import pytest
from PIL import Image

from pixelwright.errors import InvalidArguments, InvalidImage
from pixelwright.pixels.read import decoders, file
from pixelwright.pixels.read.file import NotQuick, PictureFile
from pixelwright.pixels.write.png import chunk
from pixelwright.scene.icons.svg_path import read_view_box
from tests.pixels.making import gif, picture, png_header, push, refused, save, save_animation
from tests.support import connect, fields_of, wait_until

SVG = '<svg viewBox="0 0 1 1">{}</svg>'
DOT = "data:," + SVG.format('<circle r="9" fill="red"/>')
# Hours of work in one call of resvg.
ENDLESS = "data:," + SVG.format(
    '<filter id="f"><feTurbulence baseFrequency="1" numOctaves="2000000000"/></filter>'
    '<rect width="1" height="1" filter="url(%23f)"/>'
)


def processes():
    def decodes(process):
        try:
            return "decoder_loop" in " ".join(process.cmdline())
        except psutil.Error:
            return False

    return set(filter(decodes, psutil.Process().children()))


def encoded(size, kind, **options):
    data = io.BytesIO()
    Image.new("L", size).save(data, kind, **options)
    return data.getvalue()


async def test_an_endless_svg_blocks_nothing_and_ends_with_its_call():
    async with connect() as client:

        def show(source):
            return client.call_tool("pixoo_push_image", {"source": source, "push": False})

        fields_of(await show(DOT))
        [kept] = processes()
        used = kept.cpu_times().user
        endless = asyncio.create_task(show(ENDLESS))
        await asyncio.to_thread(wait_until, lambda: kept.cpu_times().user > used + 0.1)
        fields_of(await show(DOT))
        assert not endless.done()
        endless.cancel()
        await asyncio.to_thread(wait_until, lambda: not kept.is_running())
        [spare] = processes()
        spare.kill()
        await asyncio.to_thread(wait_until, lambda: not processes())
        fields_of(await show(DOT))
    assert not processes()


def test_time_and_memory_have_limits(monkeypatch):
    monkeypatch.setattr(decoders, "MAX_SECONDS", 0.3)
    assert "it takes over 0.3 s" in refused(ENDLESS).message
    monkeypatch.undo()
    monkeypatch.setattr(decoders, "MAX_MEMORY", 2**20)
    assert "it takes over 1 MiB of memory" in refused(DOT).message
    assert not processes()


def test_a_picture_is_the_same_wherever_it_is_decoded(monkeypatch):
    source = save_animation("a.gif", [picture("RG"), picture("B."), picture("WR")], [50, 100, 50])
    here = push(source).clip
    monkeypatch.setattr(file, "_QUICK_BYTES", 0)
    assert push(source).clip.looks_like(here)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "BMP"])
def test_an_ordinary_picture_needs_no_process(kind):
    data = encoded((1200, 1000), kind, progressive=True, method=0)
    assert PictureFile(io.BytesIO(data), "a", check=lambda: None).picture().width == 1200


@pytest.mark.parametrize(
    "make",
    [
        lambda: png_header(5000, 5000) + chunk(b"IDAT", b""),
        lambda: gif(5000, 5000, (0, "R", 1)),
        lambda: encoded((1500, 1500), "WEBP", method=0),
        lambda: encoded((500, 500), "JPEG", progressive=True) + b"\xff\xda" * 1000,
        lambda: encoded((1, 1), "PNG") + bytes(2**23),
        lambda: encoded((1, 1), "TIFF"),
    ],
)
def test_what_may_be_slow_is_not_decoded_in_the_server(make):
    with pytest.raises(NotQuick):
        PictureFile(io.BytesIO(make()), "a", check=lambda: None).picture()


def test_repeated_palettes_are_not_copied_into_every_frame():
    data = io.BytesIO()
    first = Image.new("P", (1, 1))
    first.putpalette([9, 8, 7, 1, 2, 3])
    first.save(data, "PNG", save_all=True, append_images=[first.point(lambda i: 1)], duration=50)
    head, tail = data.getvalue()[:33], data.getvalue()[33:]
    frames = push(save(head + chunk(b"PLTE", bytes(6)) * 999 + tail)).clip.frames
    assert np.array_equal(frames[0, 0, 0], [9, 8, 7])


def test_a_long_view_box_is_read_in_one_pass():
    with pytest.raises(InvalidArguments):
        read_view_box("0 0 1 " + "1" * 1_000_000 + "x")


@pytest.mark.parametrize(
    "document",
    [
        "images = 1",
        "images = [1]",
        "[[images]]\nwidth = 4\nhdight = 3\ndata = [[0]]",
        *(
            f"[[images]]\nwidth = 4\nheight = 3\ndata = {rows}"
            for rows in ("1", "[1]", "[[]]", "[[256]]", "[[-1]]", "[[[0]]]", "[['a']]")
        ),
    ],
)
def test_a_resource_file_of_the_wrong_shape_says_what_to_do(document):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("pyxel_resource.toml", document)
    with pytest.raises(InvalidImage) as caught:
        PictureFile(archive, "a").picture()
    assert caught.value.hint == "Save it again with `pyxel edit`."
