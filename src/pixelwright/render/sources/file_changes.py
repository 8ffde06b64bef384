"""Noticing that a source's file has changed, by asking. That works on any disk or share."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterable, Iterator

POLL_SECONDS = 0.5

_Stamp = tuple[int, int, int] | None


class FileChanges:
    """Used on the event loop. One task looks at every file, while there is any."""

    def __init__(self) -> None:
        self._followers: list[tuple[str, Callable[[], None]]] = []
        self._stamps: dict[str, _Stamp] = {}
        self._task: asyncio.Task[None] | None = None

    @contextlib.contextmanager
    def follow(self, path: str, wake: Callable[[], None]) -> Iterator[None]:
        """Call `wake` after the file is written, replaced, made or deleted."""
        self._followers.append((path, wake))
        self._stamps = _stamps([path]) | self._stamps
        self._task = self._task or asyncio.create_task(self._poll())
        try:
            yield
        finally:
            self._followers.remove((path, wake))
            self._stamps = {each: self._stamps[each] for each, _ in self._followers}
            if not self._followers and self._task:
                self._task.cancel()
                self._task = None

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            found = await asyncio.to_thread(_stamps, list(self._stamps))
            changed = {path for path, old in self._stamps.items() if found.get(path, old) != old}
            self._stamps |= {path: found[path] for path in changed}
            for wake in [wake for path, wake in self._followers if path in changed]:
                wake()


def _stamps(paths: Iterable[str]) -> dict[str, _Stamp]:
    stamps: dict[str, _Stamp] = dict.fromkeys(paths)
    for path in stamps:
        with contextlib.suppress(OSError, ValueError):
            facts = os.stat(path)
            stamps[path] = facts.st_mtime_ns, facts.st_size, facts.st_ino
    return stamps
