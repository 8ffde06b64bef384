"""A request's `fontFile`, read under the same rules as a local picture."""

import asyncio
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from pixelwright.errors import AssetNotFound, InvalidArguments
from pixelwright.files import decode_text
from pixelwright.render.picture_sources import find_file, unreadable
from pixelwright.scene.element import Element
from pixelwright.scene.elements.container import Container
from pixelwright.scene.elements.text import TextElement
from pixelwright.scene.text.font_file import DamagedFont, FontFile
from pixelwright.scene.tree import TreePath, field_of
from pixelwright.settings import Settings

MAX_FONT_BYTES = 64 * 2**20
MAX_FONTS = 16


async def with_fonts(elements: Sequence[Element], settings: Settings) -> list[Element]:
    """A copy of the tree in which each text holds the font that it names."""
    fonts: dict[tuple[str, int | None], FontFile] = {}

    async def loaded(element: Element, path: TreePath) -> Element:
        if isinstance(element, Container):
            children = [await loaded(each, (*path, k)) for k, each in enumerate(element.children)]
            return element.model_copy(update={"children": children})
        if not (isinstance(element, TextElement) and element.font_file):
            return element
        key, field = (element.font_file, element.font_size), f"{field_of(path)}.fontFile"
        if key not in fonts:
            if len(fonts) == MAX_FONTS:
                raise InvalidArguments(
                    f"{field}: the scene has more than {MAX_FONTS} different font files or sizes.",
                    hint="Use fewer.",
                )
            fonts[key] = await read_font(*key, settings, field)
        return element.with_file(fonts[key])

    return [await loaded(element, (index,)) for index, element in enumerate(elements)]


async def read_font(given: str, size: int | None, settings: Settings, field: str) -> FontFile:
    """`field` is the name that an error gives it, such as `elements.2.fontFile`."""

    def read() -> FontFile:
        path = find_file(given, settings.roots, field, MAX_FONT_BYTES)
        try:
            facts = path.stat()
            return _opened(path, size, (facts.st_mtime_ns, facts.st_size))
        except OSError as error:
            raise unreadable(given, error.strerror) from None

    try:
        return await asyncio.to_thread(read)
    except AssetNotFound as error:
        raise AssetNotFound(f"{field}: {error}", path=given[:4096]) from None
    except DamagedFont as problem:
        raise InvalidArguments(
            f"{field}: cannot use {given[:300]}: {problem}.",
            hint="Give a whole BDF, TTF or OTF file. Unpack a .gz, .zip or WOFF first.",
        ) from None


@lru_cache(maxsize=MAX_FONTS)
def _opened(path: Path, size: int | None, version: tuple[int, int]) -> FontFile:
    """`version` changes with the file, so that a font which was edited is read again."""
    data = path.read_bytes()
    # A BDF is text, which an editor may have saved in its own way.
    if b"STARTFONT" in data[:4096].replace(b"\0", b""):
        text = decode_text(data)
        data = (text[text.find("STARTFONT") :] + "\n").encode()
    return FontFile(data, size)
