"""Live data: JSON from files and web addresses, with the last good value of each source."""

import asyncio
import contextlib
import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from cachetools import LRUCache

from pixelwright.clock import Clock
from pixelwright.errors import (
    AssetNotFound,
    DataUnavailable,
    InvalidArguments,
    PixelwrightError,
    RequestError,
)
from pixelwright.files import confine, decode_text, parse_json
from pixelwright.progress import Work, ignore_progress, in_thread
from pixelwright.render.sources.fetch import fetch
from pixelwright.render.sources.requests import MAX_SOURCES, Source, WebSource
from pixelwright.render.sources.secrets import SecretFilter
from pixelwright.settings import Settings

T = TypeVar("T")
# The value of each text that a source gave, for the length of one request.
_Parsed = dict[tuple[Source, bytes], Any]

MAX_SOURCE_BYTES = 4 * 2**20
FETCH_SECONDS = 10
# Enough for the largest request. A small reading counts as 64 KiB, which covers its key.
_LEAST_BYTES = 2**16
KEPT_BYTES = MAX_SOURCES * MAX_SOURCE_BYTES
# Lists and objects take far more memory than their text, and slow the garbage collector.
MAX_CONTAINERS = 1_500_000
# Parsing holds the interpreter's lock, so other work gets a moment after a text this long.
_LONG_BYTES, _PAUSE_SECONDS = 2**19, 0.05


@dataclass(frozen=True)
class Stale:
    """A source whose last good value stood in for a new one."""

    name: str
    read_at: datetime
    problem: str


@dataclass(frozen=True)
class _Reading:
    # As it was read, since its value can take thirty times the room.
    data: bytes
    at: datetime
    # Why there is no newer one.
    problem: str | None = None


class LiveData:
    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._last_good: LRUCache[bytes, _Reading] = LRUCache(
            KEPT_BYTES, lambda reading: max(len(reading.data), _LEAST_BYTES)
        )

    async def use(
        self, sources: Mapping[str, Source], work: Callable[[dict[str, Any], Work], T]
    ) -> T:
        """Run `work` in a thread on the sources' values.

        A value counts as good once `work` has accepted it: an API's `{"error": "slow down"}` is
        valid JSON, and must not replace the forecast.
        """

        async def attempt(readings: dict[str, _Reading]) -> T:
            values = {name: parsed[sources[name], each.data] for name, each in readings.items()}
            result = await in_thread(ignore_progress, partial(work, values))
            for name, reading in readings.items():
                self._last_good[_key(sources[name])] = reading
            return result

        fetched = await asyncio.gather(
            *(self._read(name, source) for name, source in sources.items()), return_exceptions=True
        )
        readings = dict(zip(sources, map(_or_raise, fetched), strict=True))
        _check_containers(readings)
        parsed: _Parsed = {}
        for name, source in sources.items():
            try:
                await self._parse_into(parsed, readings[name], source)
            except InvalidArguments as error:
                readings[name] = self._stand_in(name, source, error)
                await self._parse_into(parsed, readings[name], source)
        try:
            return await attempt(readings)
        except RequestError as error:
            for fallback in self._fallbacks(sources, readings, error):
                for name, reading in fallback.items():
                    await self._parse_into(parsed, reading, sources[name])
                with contextlib.suppress(RequestError):
                    return await attempt(fallback)
            raise

    def stale(self, sources: Mapping[str, Source]) -> list[Stale]:
        """Those of these sources whose latest reading failed."""
        return [
            Stale(name, good.at, good.problem)
            for name, source in sources.items()
            if (good := self._last_good.get(_key(source))) and good.problem
        ]

    def _fallbacks(
        self, sources: Mapping[str, Source], readings: dict[str, _Reading], error: RequestError
    ) -> list[dict[str, _Reading]]:
        """With each changed source's last good value in turn, then with those of all."""
        problem = f"Its new value does not suit the screen ({error.message.rstrip('.')})."
        older = {
            name: replace(good, problem=problem)
            for name, source in sources.items()
            if (good := self._last_good.get(_key(source))) and good.data is not readings[name].data
        }
        singly = [{**readings, name: reading} for name, reading in older.items()]
        return singly + [readings | older] * (len(older) > 1)

    async def _read(self, name: str, source: Source) -> _Reading:
        good = self._last_good.get(_key(source))
        now = self._clock.now()
        cache_seconds = source.cache_seconds if isinstance(source, WebSource) else 0
        if good and 0 <= (now - good.at).total_seconds() < cache_seconds:
            return good
        try:
            if isinstance(source, WebSource):
                limits = MAX_SOURCE_BYTES, FETCH_SECONDS
                return _Reading(await fetch(source, self._settings, f"data.{name}", *limits), now)
            path = confine(source, self._settings.roots, f"data.{name}")
            return _Reading(await asyncio.to_thread(_read_file, path), now)
        except (AssetNotFound, InvalidArguments) as error:
            return self._stand_in(name, source, error)

    async def _parse_into(self, parsed: _Parsed, reading: _Reading, source: Source) -> None:
        secrets = SecretFilter(source, self._settings.environment)

        def parse() -> Any:
            return secrets.value(
                _parse(reading.data, source if isinstance(source, str) else "The reply")
            )

        if (key := (source, reading.data)) in parsed:
            return
        if len(reading.data) < _LONG_BYTES:
            parsed[key] = parse()
        else:
            parsed[key] = await asyncio.to_thread(parse)
            await asyncio.sleep(_PAUSE_SECONDS)

    def _stand_in(self, name: str, source: Source, error: PixelwrightError) -> _Reading:
        problem = SecretFilter(source, self._settings.environment).text(error.message)
        if good := self._last_good.get(_key(source)):
            return replace(good, problem=problem)
        raise DataUnavailable(f"data.{name}: {problem}") from None


def _key(source: Source) -> bytes:
    return hashlib.sha256(ascii(source).encode()).digest()


def _check_containers(readings: dict[str, _Reading]) -> None:
    count = 0
    for name, reading in readings.items():
        count += reading.data.count(b"[") + reading.data.count(b"{")
        if count > MAX_CONTAINERS:
            raise DataUnavailable(
                f"data.{name}: the sources hold over {MAX_CONTAINERS:,} lists and objects in all.",
                hint="Ask the service for less, or use fewer sources.",
            )


def _parse(data: bytes, origin: str) -> Any:
    text = decode_text(data, origin)
    value = parse_json(text, origin)
    if re.search(r"\\u[dD][89a-fA-F]", text):
        # A service that cuts a text short can leave half an emoji, which UTF-8 cannot hold.
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def _read_file(path: Path) -> bytes:
    try:
        # A pipe or a device would never end.
        if not path.is_file():
            raise AssetNotFound(f"There is no file {path}.")
        with path.open("rb") as file:
            data = file.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise AssetNotFound(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_SOURCE_BYTES:
        raise AssetNotFound(f"{path} is over {MAX_SOURCE_BYTES >> 20} MiB.")
    return data


def _or_raise(outcome: _Reading | BaseException) -> _Reading:
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome
