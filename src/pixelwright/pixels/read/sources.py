"""How a request names a picture."""

import os
import re
from typing import Annotated

from pydantic import AfterValidator

from pixelwright.errors import AssetNotFound

MAX_SOURCE_CHARACTERS = 16 * 2**20


def is_url(source: str) -> bool:
    return bool(re.match("https?://", source, re.IGNORECASE))


def is_data(source: str) -> bool:
    return source[:5].lower() == "data:"


def _check_source(source: str) -> str:
    if len(source) > MAX_SOURCE_CHARACTERS:
        raise ValueError("a data: URI can be 16 MiB at most; save it as a file")
    if not (is_url(source) or is_data(source) or os.path.isabs(source)):
        raise ValueError(
            f'should be an absolute path, an https URL or a data: URI, not "{source[:80]}"'
        )
    return source


def _check_path(path: str) -> str:
    if is_url(path):
        raise AssetNotFound(
            f"A sprite is read from a local file, not from {path[:200]}.",
            hint="Save the file and give its absolute path, or use an `image` element.",
            path=path[:2000],
        )
    if not os.path.isabs(path):
        raise ValueError(f'should be an absolute path, not "{path[:80]}"')
    return path


Source = Annotated[str, AfterValidator(_check_source)]
LocalPath = Annotated[str, AfterValidator(_check_path)]
