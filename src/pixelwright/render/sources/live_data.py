"""Live data: JSON from files and web addresses, with the last good value of each source."""

import asyncio
import contextlib
import json
import re
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from pixelwright.clock import Clock
from pixelwright.errors import (
    AssetNotFound,
    DataUnavailable,
    InvalidArguments,
    RequestError,
)
from pixelwright.files import confine, decode_text, parse_json
from pixelwright.render.sources.requests import SECRET, Source, WebSource
from pixelwright.settings import Settings

T = TypeVar("T")

MAX_SOURCE_BYTES = 4 * 2**20
FETCH_SECONDS = 10
_SOURCES_KEPT = 128


@dataclass(frozen=True)
class Stale:
    """A source whose last good value stood in for a new one."""

    name: str
    read_at: datetime
    problem: str


@dataclass(frozen=True)
class _Reading:
    value: Any
    at: datetime
    # Why there is no newer one.
    problem: str | None = None


class LiveData:
    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._last_good: OrderedDict[str, _Reading] = OrderedDict()

    async def use(self, sources: Mapping[str, Source], work: Callable[[dict[str, Any]], T]) -> T:
        """Run `work` in a thread on the sources' values.

        A value counts as good once `work` has accepted it: an API's `{"error": "slow down"}` is
        valid JSON, and must not replace the forecast.
        """

        async def attempt(readings: dict[str, _Reading]) -> T:
            values = {name: reading.value for name, reading in readings.items()}
            result = await asyncio.to_thread(work, values)
            for name, reading in readings.items():
                self._remember(sources[name], reading)
            return result

        fetched = await asyncio.gather(
            *(self._read(name, source) for name, source in sources.items()), return_exceptions=True
        )
        readings = dict(zip(sources, map(_or_raise, fetched), strict=True))
        try:
            return await attempt(readings)
        except RequestError as error:
            for fallback in self._fallbacks(sources, readings, error):
                with contextlib.suppress(RequestError):
                    return await attempt(fallback)
            raise

    def stale(self, sources: Mapping[str, Source]) -> list[Stale]:
        """Those of these sources whose latest reading failed."""
        return [
            Stale(name, good.at, good.problem)
            for name, source in sources.items()
            if (good := self._last_good.get(repr(source))) and good.problem
        ]

    def _fallbacks(
        self, sources: Mapping[str, Source], readings: dict[str, _Reading], error: RequestError
    ) -> list[dict[str, _Reading]]:
        """With each changed source's last good value in turn, then with those of all."""
        problem = f"Its new value does not suit the screen ({error.message.rstrip('.')})."
        older = {
            name: _Reading(good.value, good.at, problem)
            for name, source in sources.items()
            if (good := self._last_good.get(repr(source)))
            and good.value is not readings[name].value
        }
        singly = [{**readings, name: reading} for name, reading in older.items()]
        return singly + [readings | older] * (len(older) > 1)

    def _remember(self, source: Source, reading: _Reading) -> None:
        self._last_good.pop(repr(source), None)
        self._last_good[repr(source)] = reading
        if len(self._last_good) > _SOURCES_KEPT:
            self._last_good.popitem(last=False)

    async def _read(self, name: str, source: Source) -> _Reading:
        good = self._last_good.get(repr(source))
        now = self._clock.now()
        cache_seconds = source.cache_seconds if isinstance(source, WebSource) else 0
        if good and 0 <= (now - good.at).total_seconds() < cache_seconds:
            return good
        try:
            if isinstance(source, WebSource):
                data, origin = await self._download(name, source), "The reply"
            else:
                path = confine(source, self._settings.roots, f"data.{name}")
                data, origin = await asyncio.to_thread(_read_file, path), source
            return _Reading(_parse(data, origin), now)
        except (AssetNotFound, InvalidArguments) as error:
            problem = self._without_secrets(error.message)
        if good is None:
            raise DataUnavailable(f"data.{name}: {problem}")
        return _Reading(good.value, good.at, problem)

    async def _download(self, name: str, source: WebSource) -> bytes:
        from pixelwright.downloads import download

        def secret(mention: re.Match[str]) -> str:
            variable = mention[1] or mention[2]
            if value := self._settings.environment.get(variable):
                return value
            raise DataUnavailable(
                f"data.{name}: {variable} is not set.",
                hint="Set it in the server's environment or in .env, and start the server again.",
            )

        headers = {key: SECRET.sub(secret, value) for key, value in source.headers.items()}
        for key, value in headers.items():
            if not (value.isascii() and value.isprintable()):
                raise DataUnavailable(
                    f"data.{name}: the header `{key}` is not one line of ASCII.",
                    hint="Correct the header, or the secret that it names.",
                )
        return await download(
            SECRET.sub(lambda mention: quote(secret(mention), safe=":"), source.url),
            headers={key: value.strip() for key, value in headers.items()},
            allow_http=True,
            max_bytes=MAX_SOURCE_BYTES,
            seconds=FETCH_SECONDS,
        )

    def _without_secrets(self, message: str) -> str:
        for variable, value in self._settings.environment.items():
            if variable.startswith("PIXOO_SECRET_"):
                for spelling in (value, quote(value, safe=":")):
                    message = message.replace(spelling, variable)
        return message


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
