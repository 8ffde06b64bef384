"""Fuzz one of our picture parsers: `python -m scripts.fuzz.pictures gif -max_total_time=120`.

The targets are gif, apng, pyxres and path; other arguments go to libFuzzer. Install atheris by
hand first. Any input may be refused, but only with our own error, and never slowly or hungrily.
"""

import contextlib
import io
import struct
import sys
import tempfile
import warnings
import zipfile
from pathlib import Path

import atheris
from PIL import Image

with atheris.instrument_imports(include=["pixelwright.pixels", "pixelwright.scene.icons"]):
    from pixelwright.errors import InvalidArguments, InvalidImage
    from pixelwright.pixels.read.file import NotQuick, PictureFile
    from pixelwright.pixels.read.picture import Choices, Fitting
    from pixelwright.pixels.write.png import SIGNATURE, chunk
    from pixelwright.scene.icons.filling import path_mask

FITTINGS = (Fitting(8, 8), Fitting(5, 3, "cover", "lanczos3"))
# Larger pictures are legal, and would only slow the search.
MOST_PIXELS = 2**18
# A decoder's complaint is passed on. These would be our own slips, worded as damage.
SLIPS = (AttributeError, IndexError, KeyError, NameError, OverflowError, TypeError, struct.error)


def decode(data, choices=None, check=lambda: None):
    try:
        picture = PictureFile(io.BytesIO(data), "fuzz", check=check).picture(choices)
        if picture.decoded_pixels * len(picture) <= MOST_PIXELS:
            taken = picture.take(dict.fromkeys(FITTINGS, range(len(picture))))
            for fitting, frames in taken.items():
                assert len(frames) == len(picture)
                assert {frame.shape for frame in frames.values()} == {(fitting[1], fitting[0], 4)}
    except NotQuick:
        pass
    except InvalidImage as error:
        if isinstance(error.__cause__, SLIPS) and raised_by_us(error.__cause__):
            raise


def raised_by_us(error):
    trace = error.__traceback__
    while trace.tb_next:
        trace = trace.tb_next
    return "pixelwright" in trace.tb_frame.f_globals["__name__"]


def gif(data):
    decode(b"GIF8" + data[4:])


def apng(data):
    """With each checksum mended, or hardly an input would get past its first chunk."""
    chunks, at = [SIGNATURE], len(SIGNATURE)
    while at + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        chunks.append(chunk(kind, data[at + 8 : at + 8 + length]))
        at += length + 12
    decode(b"".join(chunks))


def pyxres(data):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("pyxel_resource.toml", data)
    decode(archive.getvalue(), Choices(len(data) % 2, 1), check=None)


def path(data):
    view_box, _, commands = data.decode(errors="replace").partition("|")
    with contextlib.suppress(InvalidArguments):
        assert path_mask(commands, view_box, 16, 12).shape == (12, 16)


def animations(kind):
    for mode in ("RGBA", "P", "L"):
        frames = [Image.new("RGBA", (4, 3), color).convert(mode) for color in ("red", "#00f8")]
        frames[1].putpixel((1, 1), frames[0].getpixel((0, 0)))
        for options in ({}, {"duration": 50, "loop": 0, "disposal": 2 * (mode == "RGBA")}):
            file = io.BytesIO()
            frames[0].save(file, kind, save_all=True, append_images=frames[1:], **options)
            yield file.getvalue()


TARGETS = {
    "gif": (gif, animations("GIF")),
    "apng": (apng, animations("PNG")),
    "pyxres": (pyxres, [b"[[images]]\nwidth = 4\nheight = 3\ndata = [[0, 1], [2, 2, 0]]\n" * 2]),
    "path": (path, [b"0 0 24 24|M2 2h9v9l1-1C1 2 3 4 5 6s1 2 3 4Q1 2 3 4t1e2 .5a5 3 30 1 0 4 4z"]),
}


def main():
    target, seeds = TARGETS[sys.argv[1]]
    # Arithmetic that overflows or divides by zero is a finding too.
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], corpus, "-timeout=10", *sys.argv[2:]], target)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
