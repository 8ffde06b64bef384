"""A picture's source, read: a local file, a download or a data: URI."""

import asyncio
import base64
import re
import stat
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote_to_bytes

from pixelwright.errors import AssetNotFound, InvalidImage
from pixelwright.files import confine, read_text
from pixelwright.pixels.read.decoders import Pictures
from pixelwright.pixels.read.file import StoredPicture
from pixelwright.pixels.read.sources import WebAddress, is_data, is_url
from pixelwright.progress import Progress, Work, ignore_progress, in_thread
from pixelwright.render.kind import RenderServices
from pixelwright.render.sources.fetch import fetch
from pixelwright.settings import Settings

T = TypeVar("T")

MAX_FILE_BYTES = 512 * 2**20
# 64 KiB of text, and the rest of any `%XX` that it ends in.
_URI_PIECE = re.compile(r"(?s).{1,65536}[^%]{0,2}")


async def read_source(source: str | WebAddress, settings: Settings, field: str) -> StoredPicture:
    if isinstance(source, str) and not is_url(source):
        if is_data(source):
            return await in_thread(ignore_progress, lambda work: _read_data_uri(source, work))
        return await asyncio.to_thread(_stored_file, source, settings.roots, field)
    from pixelwright.downloads import MAX_BYTES, MAX_SECONDS

    # A malformed address is the download's to report.
    address = WebAddress.model_construct(url=source) if isinstance(source, str) else source
    data = await fetch(address, settings, field, MAX_BYTES, MAX_SECONDS)
    return StoredPicture(data, address.url[:2000])


async def decode(
    stored: StoredPicture,
    services: RenderServices,
    progress: Progress,
    job: Callable[[Pictures, Work], T],
) -> T:
    """Run `job` in a thread, on the file's pictures."""
    decoders = services.decoders

    def run(work: Work) -> T:
        with decoders.open(stored, work.check) as pictures:
            return job(pictures, work)

    return await in_thread(progress, run)


def _read_data_uri(uri: str, work: Work) -> StoredPicture:
    name = f"{uri[:30]}…"
    head, _, body = uri.partition(",")
    # All at once, unquoting takes many times the text's size.
    pieces = []
    for piece in _URI_PIECE.finditer(body):
        work.check()
        pieces.append(unquote_to_bytes(piece[0]))
    data = b"".join(pieces)
    if not head.strip().lower().endswith(";base64"):
        return StoredPicture(data, name)
    try:
        standard = data.translate(bytes.maketrans(b"-_", b"+/"), delete=b"=")
        return StoredPicture(base64.b64decode(standard + b"=="), name)
    except ValueError:
        raise InvalidImage("The data: URI is not whole base64.", source=name) from None


def _stored_file(given: str, roots: Sequence[Path], field: str) -> StoredPicture:
    path = find_file(given, roots, field, MAX_FILE_BYTES)
    try:
        return StoredPicture(path, given, field, _palette_beside(path, roots, field))
    except OSError as error:
        raise unreadable(given, error.strerror) from None


def find_file(given: str, roots: Sequence[Path], field: str, most_bytes: int) -> Path:
    """The path, once it is known to be a plain file inside `roots` that is not too large."""
    path = confine(given, roots, field)
    try:
        facts = path.stat()
        # Opening a pipe would wait for ever.
        if not stat.S_ISREG(facts.st_mode):
            problem = "it is a folder" if stat.S_ISDIR(facts.st_mode) else "it is not a plain file"
        elif facts.st_size > most_bytes:
            problem = f"it is over {most_bytes // 2**20} MiB"
        else:
            return path
    except OSError as error:
        problem = str(error.strerror)
    except UnicodeEncodeError:
        problem = "the system's locale cannot encode its name"
    raise unreadable(given, problem)


def unreadable(given: str, problem: str | None) -> AssetNotFound:
    """The error for a local file that cannot be read."""
    return AssetNotFound(f"Cannot read {given[:300]}: {problem}.", path=given[:4096])


def _palette_beside(path: Path, roots: Sequence[Path], field: str) -> str | None:
    if path.suffix.lower() != ".pyxres":
        return None
    palette = confine(path.with_suffix(".pyxpal"), roots, field)
    return read_text(palette) if palette.is_file() else None
