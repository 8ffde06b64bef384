"""Rebuild the fallback face for kana, kanji, hanzi and Hangul from its two source fonts.

    npm pack @fontsource/fusion-pixel-8px-proportional-sc@5.0.1 galmuri@2.40.3
    uv run --with fonttools scripts/convert_cjk_font.py fontsource-*.tgz galmuri-*.tgz

Fusion Pixel has every common hanzi and kanji but half the Hangul; Galmuri7 supplies the rest.
Both are under the SIL Open Font License, which this script copies beside the result.
"""

import argparse
import io
import tarfile
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from pixelwright.scene.text.fallback import FIRST, SIDE, SIGNATURE

FACES = Path(__file__).parent.parent / "src/pixelwright/scene/text/faces"
FUSION_FONT = "package/files/fusion-pixel-8px-proportional-sc-latin-400-normal.woff"
HANGUL = range(0xAC00, 0xD7A4)
BLOCKS = (
    range(FIRST, 0x302A),  # punctuation
    range(0x3041, 0x3097),  # hiragana
    range(0x309B, 0x3190),  # katakana, bopomofo, Hangul letters
    range(0x3400, 0xA000),  # ideographs
    HANGUL,
    range(0xFF01, 0xFFA0),  # full-width forms, half-width katakana
    range(0xFFE0, 0xFFE7),  # full-width currency signs
)
# Glyphs are drawn on a roomy square, with the pen's origin here, and then cut out.
ROOM, ORIGIN_X, BASELINE = 24, 8, 16


def wanted(code):
    return any(code in block for block in BLOCKS)


def member(archive, name):
    with tarfile.open(archive) as files:
        return files.extractfile(name).read()


def cut_out(square, top):
    """The cell's rows as bytes, nudged into it if need be. None if the ink cannot fit."""
    ys, xs = np.nonzero(square)
    if not len(ys):
        return None
    left = ORIGIN_X
    if max(np.ptp(ys), np.ptp(xs)) < SIDE:
        top = min(max(top, ys.max() + 1 - SIDE), ys.min())
        left = min(max(left, xs.max() + 1 - SIDE), xs.min())
    cell = square[top : top + SIDE, left : left + SIDE]
    # A few ideographs have a stray pixel or two outside the cell.
    return np.packbits(cell, axis=1).tobytes() if len(ys) - cell.sum() <= 2 else None


def outline_glyphs(data):
    """A pixel font that is stored as outlines is exact at its own size."""
    font = ImageFont.truetype(io.BytesIO(data), 8, layout_engine=ImageFont.Layout.BASIC)

    def draw(code):
        square = Image.new("1", (ROOM, ROOM))
        ImageDraw.Draw(square).text((ORIGIN_X, BASELINE), chr(code), 1, font, anchor="ls")
        return np.array(square)

    top = np.nonzero(draw(ord("国")))[0].min()
    for code in filter(wanted, TTFont(io.BytesIO(data)).getBestCmap()):
        yield code, cut_out(draw(code), top)


def bdf_glyphs(data):
    for entry in data.decode("utf-8").split("STARTCHAR")[1:]:
        header, bitmap = entry.split("BITMAP")
        fields = {name: rest for name, *rest in map(str.split, header.strip().splitlines())}
        code = int(fields["ENCODING"][0])
        if not wanted(code):
            continue
        width, height, x, y = map(int, fields["BBX"])
        square = np.zeros((ROOM, ROOM), bool)
        for k, row in enumerate(bitmap.split()[:height]):
            bits = np.unpackbits(np.frombuffer(bytes.fromhex(row), np.uint8))[:width]
            square[BASELINE - y - height + k, ORIGIN_X + x : ORIGIN_X + x + width] = bits
        yield code, cut_out(square, BASELINE - SIDE)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("fusion_pixel", type=Path)
    parser.add_argument("galmuri", type=Path)
    archives = parser.parse_args()

    fusion = dict(outline_glyphs(member(archives.fusion_pixel, FUSION_FONT)))
    galmuri = dict(bdf_glyphs(member(archives.galmuri, "package/dist/Galmuri7.bdf")))
    records = []
    for code in sorted(fusion.keys() | galmuri.keys()):
        first, second = (galmuri, fusion) if code in HANGUL else (fusion, galmuri)
        if rows := first.get(code) or second.get(code):
            records.append(code.to_bytes(2, "big") + rows)

    (FACES / "cjk.bin").write_bytes(SIGNATURE + b"".join(records))
    for name, archive, licence in (
        ("fusion-pixel", archives.fusion_pixel, "package/LICENSE"),
        ("galmuri", archives.galmuri, "package/dist/LICENSE.txt"),
    ):
        (FACES / f"cjk-LICENSE-{name}.txt").write_bytes(member(archive, licence))
    print(f"{len(records)} glyphs")


if __name__ == "__main__":
    main()
