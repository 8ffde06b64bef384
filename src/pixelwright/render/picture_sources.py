"""A picture's source, opened: a local file, a download or a data: URI."""

import base64
import io
import re
import stat
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO
from urllib.parse import unquote_to_bytes

from pixelwright.errors import AssetNotFound, InvalidImage
from pixelwright.files import confine, read_text
from pixelwright.pixels.read.file import PictureFile
from pixelwright.pixels.read.sources import is_data, is_url

MAX_FILE_BYTES = 512 * 2**20


@asynccontextmanager
async def open_source(
    source: str, roots: Sequence[Path], field: str = "source"
) -> AsyncIterator[PictureFile]:
    if is_url(source):
        yield PictureFile(io.BytesIO(await _download(source)), source[:2000])
    elif is_data(source):
        yield PictureFile(io.BytesIO(_read_data_uri(source)), name_source(source))
    else:
        path = confine(source, roots, field)
        with _open_file(path, source) as file:
            yield PictureFile(file, source, field, _palette_beside(path, roots))


def name_source(source: str) -> str:
    return f"{source[:30]}…" if is_data(source) else source[:300]


async def _download(url: str) -> bytes:
    from pixelwright.downloads import download

    try:
        return await download(url)
    except AssetNotFound as error:
        error.data["url"] = url[:2000]
        raise


def _read_data_uri(uri: str) -> bytes:
    head, _, body = uri.partition(",")
    data = unquote_to_bytes(body)
    if not head.strip().lower().endswith(";base64"):
        return data
    try:
        standard = re.sub(rb"[\s=]", b"", data).translate(bytes.maketrans(b"-_", b"+/"))
        return base64.b64decode(standard + b"==")
    except ValueError:
        raise InvalidImage("The data: URI is not whole base64.", source=name_source(uri)) from None


def _open_file(path: Path, given: str) -> IO[bytes]:
    try:
        facts = path.stat()
        # Opening a pipe would wait for ever.
        if not stat.S_ISREG(facts.st_mode):
            problem = "it is a folder" if stat.S_ISDIR(facts.st_mode) else "it is not a plain file"
        elif facts.st_size > MAX_FILE_BYTES:
            problem = f"it is over {MAX_FILE_BYTES // 2**20} MiB"
        else:
            return path.open("rb")
    except OSError as error:
        problem = str(error.strerror)
    raise AssetNotFound(f"Cannot read {given[:300]}: {problem}.", path=given[:4096])


def _palette_beside(path: Path, roots: Sequence[Path]) -> str | None:
    if path.suffix.lower() != ".pyxres" or not path.with_suffix(".pyxpal").is_file():
        return None
    return read_text(confine(path.with_suffix(".pyxpal"), roots, "source"))
