"""A BDF, TTF or OTF font: HarfBuzz chooses and places its glyphs, and FreeType draws them."""

import struct
import threading
from io import BytesIO
from itertools import groupby

import freetype
import uharfbuzz

from pixelwright.scene.grids import Glyph
from pixelwright.scene.text.clusters import Cluster

# The size for outlines that lie on no grid of pixels. Capitals are then about 8 LEDs tall.
_DEFAULT_SIZE = 11
_PIXEL_FONT_SIZES = range(5, 33)
_LARGEST_GLYPH = 256
_GLYPHS_CHECKED = 2000
_SINGLE_FONTS = (b"\0\1\0\0", b"OTTO", b"true")
_INK = str.maketrans("01", ".#")
# FreeType's faces share one library, and neither may be used by two threads at once.
_freetype = threading.RLock()


class DamagedFont(Exception):
    """The message says what is wrong with the file."""


class FontFile:
    """One font at one size. `size` is the em in LEDs; a bitmap font has only its own."""

    def __init__(self, data: bytes, size: int | None = None) -> None:
        if not data.startswith((*_SINGLE_FONTS, b"ttcf", b"STARTFONT")):
            raise DamagedFont("it is not a BDF, TTF or OTF font")
        if data.startswith(_SINGLE_FONTS) and _is_cut_short(data):
            raise DamagedFont("it is cut short")
        self._glyphs: dict[int, tuple[int, Glyph | None, int]] = {}
        self._flags = freetype.FT_LOAD_TARGET_MONO
        # The least width of a space. A font made for print leaves too little between words.
        self._space = 0
        self._shaper: uharfbuzz.Font | None = None
        try:
            with _freetype:
                self._face = freetype.Face(BytesIO(data))
                self._set_size(data, size)
                self.ascent, self.descent = self._measure()
        except freetype.FT_Exception as error:
            reason = str(error).partition("(")[2].rstrip(")")
            raise DamagedFont(f"it is damaged ({reason})") from None

    @property
    def shapes(self) -> bool:
        """Whether it joins and mirrors letters by itself."""
        return self._shaper is not None

    def has(self, character: str) -> bool:
        with _freetype:
            return bool(self._face.get_char_index(ord(character)))

    def shape(self, text: str, start: int, end: int, *, rtl: bool) -> list[Cluster]:
        """The clusters of `text[start:end]`, in the order of the text."""
        if self._shaper is None:
            return [self._lone(at, text[at]) for at in range(start, end) if self.has(text[at])]
        buffer = uharfbuzz.Buffer()
        buffer.add_codepoints([ord(character) for character in text], start, end - start)
        buffer.direction = "rtl" if rtl else "ltr"
        buffer.flags = uharfbuzz.BufferFlags.REMOVE_DEFAULT_IGNORABLES
        buffer.guess_segment_properties()
        # At this size, a Latin ligature is a blot.
        uharfbuzz.shape(self._shaper, buffer, {"liga": rtl})
        placed = zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True)
        clusters = []
        for first, members in groupby(placed, key=lambda each: each[0].cluster):
            pen, parts = 0, []
            for info, position in members:
                left, glyph, advance = self._glyph(info.codepoint)
                # Marks can be stacked without end.
                if glyph and abs(position.y_offset) <= self._shaper.scale[1]:
                    raised = Glyph(glyph.rows, glyph.top - round(position.y_offset / 64))
                    parts.append((pen + left + round(position.x_offset / 64), raised))
                if position.x_advance:
                    # Hinting has fitted the advance to the ink, so only the kerning is added.
                    kerning = position.x_advance - self._shaper.get_glyph_h_advance(info.codepoint)
                    pen += advance + int(kerning / 64)
            clusters.append(Cluster(first, max(self._space * (text[first] == " "), pen), parts))
        return clusters[::-1] if rtl else clusters

    def _lone(self, at: int, character: str) -> Cluster:
        with _freetype:
            left, glyph, advance = self._glyph(self._face.get_char_index(ord(character)))
        return Cluster(at, advance, [(left, glyph)] if glyph else [])

    def _set_size(self, data: bytes, size: int | None) -> None:
        face = self._face
        if not face.charmaps:
            raise DamagedFont("it has no table of characters")
        if not face.get_first_char()[1]:
            face.set_charmap(face.charmaps[0])
        if face.is_scalable:
            for index in range(min(face.num_glyphs, _GLYPHS_CHECKED)):
                face.load_glyph(index, freetype.FT_LOAD_NO_SCALE)
            if grid := self._pixel_grid():
                self._flags |= freetype.FT_LOAD_NO_HINTING
            size = size or grid or _DEFAULT_SIZE
            self._space = 0 if grid else size // 3
            face.set_pixel_sizes(0, size)
            self._shaper = uharfbuzz.Font(uharfbuzz.Face(data))
            self._shaper.scale = (size * 64, size * 64)
        elif data.startswith(b"STARTFONT"):
            face.select_size(0)
        else:
            raise DamagedFont("it has no outlines, as a font of colour emoji has none")

    def _pixel_grid(self) -> int | None:
        """The size at which every corner of a pixel font's letters lies on a grid of LEDs."""
        points = []
        for character in filter(self.has, "AOSaegs025"):
            self._face.load_char(character, freetype.FT_LOAD_NO_SCALE)
            points += self._face.glyph.outline.points
        # The grid need not pass through the origin.
        em = self._face.units_per_EM
        places = {(value - axis[0]) / em for axis in zip(*points, strict=True) for value in axis}
        for size in _PIXEL_FONT_SIZES if places else ():
            if all(abs(place * size - round(place * size)) < 0.1 for place in places):
                return size
        return None

    def _measure(self) -> tuple[int, int]:
        """The rows that plain letters reach above and below the baseline."""
        clusters = (self._lone(0, character) for character in filter(self.has, "Hd0gp"))
        glyphs = [glyph for cluster in clusters for _, glyph in cluster.parts]
        if not glyphs and self.has("H"):
            raise DamagedFont("its letters are blank, or too large to draw")
        em = self._face.size.y_ppem
        ascent = max((-glyph.top for glyph in glyphs), default=em * 2 // 3)
        return max(1, ascent), max([0, *(glyph.bottom for glyph in glyphs)])

    def _glyph(self, index: int) -> tuple[int, Glyph | None, int]:
        """Its left bearing, its picture unless that is blank, and its advance."""
        if index not in self._glyphs:
            try:
                with _freetype:
                    self._glyphs[index] = self._render(index)
            except freetype.FT_Exception:
                self._glyphs[index] = 0, None, 0
        return self._glyphs[index]

    def _render(self, index: int) -> tuple[int, Glyph | None, int]:
        self._face.load_glyph(index, self._flags)
        slot = self._face.glyph
        box = slot.metrics
        lengths = box.width, box.height, box.horiAdvance, box.horiBearingX, box.horiBearingY
        if max(map(abs, lengths)) > _LARGEST_GLYPH * 64:
            return 0, None, 0
        slot.render(freetype.FT_RENDER_MODE_MONO)
        bitmap, advance = slot.bitmap, round(slot.advance.x / 64)
        data = bitmap.buffer
        if not any(data) or bitmap.pixel_mode != freetype.FT_PIXEL_MODE_MONO:
            return 0, None, advance
        bits = "".join(f"{byte:08b}" for byte in data).translate(_INK)
        rows = tuple(bits[at : at + bitmap.width] for at in range(0, len(bits), bitmap.pitch * 8))
        return slot.bitmap_left, Glyph(rows, -slot.bitmap_top).trimmed(), advance


def _is_cut_short(data: bytes) -> bool:
    """FreeType passes over a table that ends beyond the file, and would draw blanks."""
    count = int.from_bytes(data[4:6], "big")
    directory = data[12 : 12 + 16 * count]
    if len(directory) < 16 * count:
        return True
    return any(at + length > len(data) for at, length in struct.iter_unpack(">8xII", directory))
