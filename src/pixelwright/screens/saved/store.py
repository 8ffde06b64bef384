"""Where saved screens are kept: in memory, in files, in an S3 bucket or at Cloudflare."""

import asyncio
import contextlib
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol, TypeVar

from pixelwright.errors import (
    InvalidArguments,
    ScreenNotFound,
    StorageFailed,
    did_you_mean,
    machine_problem,
)
from pixelwright.files import when_free, write_atomically
from pixelwright.screens.saved.format import SavedScreen, screen_name
from pixelwright.screens.saved.requirements import check_storage
from pixelwright.settings import Settings

T = TypeVar("T")

SUFFIX = ".json"
MAX_SCREEN_BYTES = 16 * 2**20
_PARTIAL_SECONDS_KEPT = 3600


class Shelf(Protocol):
    """Documents by key. A write is all or nothing; a failure is `StorageFailed`."""

    async def read(self, key: str) -> bytes | None: ...
    async def write(self, key: str, data: bytes) -> None: ...
    async def remove(self, key: str) -> None: ...
    async def keys(self) -> list[str]: ...


class ScreenStore:
    def __init__(self, settings: Settings) -> None:
        check_storage(settings)
        self._settings = settings
        self._opened: Shelf | None = None

    async def _shelf(self) -> Shelf:
        if self._opened is None:
            # In a thread, since a remote store's client takes up to a second to import.
            shelf = await asyncio.to_thread(_open_shelf, self._settings)
            self._opened = self._opened or shelf
        return self._opened

    async def save(self, screen: SavedScreen) -> None:
        data = screen.encode()
        if len(data) > MAX_SCREEN_BYTES:
            raise InvalidArguments(
                "saveAs: the request is over 16 MiB.", hint="Refer to images by path or address."
            )
        await self.write(screen.name, data)

    async def write(self, name: str, data: bytes) -> None:
        """A document that `read` gave."""
        name, shelf = screen_name(name), await self._shelf()
        await shelf.write((await self._keys()).get(name, name + SUFFIX), data)

    async def load(self, name: str) -> SavedScreen:
        return SavedScreen.decode(screen_name(name), await self.read(name))

    async def read(self, name: str) -> bytes:
        """The document as it is stored, even a damaged one."""
        name, shelf = screen_name(name), await self._shelf()
        data = await shelf.read(name + SUFFIX)
        if data is None:
            data = await shelf.read(await self._key_of(name))
        if data is None:
            raise ScreenNotFound(f"The screen `{name}` has just been deleted.")
        return data

    async def delete(self, name: str) -> None:
        name, shelf = screen_name(name), await self._shelf()
        try:
            key = await self._key_of(name)
        except ScreenNotFound:
            # KV can hold a key that it does not list yet.
            if await shelf.read(key := name + SUFFIX) is None:
                raise
        await shelf.remove(key)

    async def names(self) -> list[str]:
        return sorted(await self._keys())

    async def _keys(self) -> dict[str, str]:
        """By name. A file that was copied in by hand may be spelt `Weather.JSON`."""
        keys = {}
        for key in sorted(await (await self._shelf()).keys()):
            if key.lower().endswith(SUFFIX):
                with contextlib.suppress(InvalidArguments):
                    keys[screen_name(key[: -len(SUFFIX)])] = key
        return keys

    async def _key_of(self, name: str) -> str:
        keys = await self._keys()
        if name not in keys:
            known = f"Saved: {', '.join(sorted(keys)[:40])}." if keys else "None is saved yet."
            raise ScreenNotFound(
                f"No screen is saved as `{name}`.{did_you_mean(name, keys)}",
                hint=f"{known} `saveAs` on a render tool saves one.",
            )
        return keys[name]


class MemoryShelf:
    def __init__(self) -> None:
        self._documents: dict[str, bytes] = {}

    async def read(self, key: str) -> bytes | None:
        return self._documents.get(key)

    async def write(self, key: str, data: bytes) -> None:
        self._documents[key] = data

    async def remove(self, key: str) -> None:
        self._documents.pop(key, None)

    async def keys(self) -> list[str]:
        return list(self._documents)


class FolderShelf:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def read(self, key: str) -> bytes | None:
        def read() -> bytes | None:
            with contextlib.suppress(FileNotFoundError), (self._folder / key).open("rb") as file:
                return file.read(MAX_SCREEN_BYTES)
            return None

        return await self._do(lambda: when_free(read))

    async def write(self, key: str, data: bytes) -> None:
        def write() -> None:
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            write_atomically(self._folder / key, data, durable=True)
            # A process that was killed while writing leaves one of these.
            for partial in self._folder.glob(".*.partial"):
                with contextlib.suppress(OSError):
                    if time.time() - partial.stat().st_mtime > _PARTIAL_SECONDS_KEPT:
                        partial.unlink()

        await self._do(write)

    async def remove(self, key: str) -> None:
        await self._do(lambda: when_free(lambda: (self._folder / key).unlink(missing_ok=True)))

    async def keys(self) -> list[str]:
        def keys() -> list[str]:
            with contextlib.suppress(FileNotFoundError):
                return [_readable(path.name) for path in self._folder.iterdir() if path.is_file()]
            return []

        return await self._do(keys)

    async def _do(self, work: Callable[[], T]) -> T:
        try:
            return await asyncio.to_thread(work)
        except (OSError, UnicodeEncodeError) as error:
            known = machine_problem(error)
            why = f"{error.strerror}." if isinstance(error, OSError) else known
            remedy = f"{known.hint} " if known else ""
            raise StorageFailed(
                f"Cannot use the saved screens in {self._folder}: {why}",
                hint=f"{remedy}STORAGE_FILESYSTEM_PATH chooses the folder, which must be writable.",
            ) from None


def _readable(file_name: str) -> str:
    """Under an ASCII locale, a name that was saved under UTF-8 must not drop out of the list."""
    return file_name if file_name.isprintable() else os.fsencode(file_name).decode(errors="replace")


def _open_shelf(settings: Settings) -> Shelf:
    if settings.storage == "in-memory":
        return MemoryShelf()
    if settings.storage == "filesystem":
        from platformdirs import user_data_path

        folder = settings.storage_path or user_data_path("pixelwright", appauthor=False)
        return FolderShelf(folder / "screens")
    if settings.storage in ("cloudflare-kv", "cloudflare-d1"):
        from pixelwright.screens.saved.cloudflare import D1Shelf, KvShelf

        return KvShelf(settings) if settings.storage == "cloudflare-kv" else D1Shelf(settings)
    from pixelwright.screens.saved.bucket import BucketShelf

    return BucketShelf(settings)
