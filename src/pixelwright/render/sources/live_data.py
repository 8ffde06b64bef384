"""Live data: the values of a request's sources, with the last good value of each."""

import asyncio
import contextlib
import hashlib
import math
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

from cachetools import LRUCache

from pixelwright.clock import Clock
from pixelwright.errors import (
    AssetNotFound,
    DataTooOld,
    DataUnavailable,
    InvalidArguments,
    PixelwrightError,
    RequestError,
)
from pixelwright.progress import Work, ignore_progress, in_thread
from pixelwright.render.sources.formats.documents import Documents
from pixelwright.render.sources.reader import Reading, SourceReader
from pixelwright.render.sources.requests import (
    MAX_SOURCE_BYTES,
    MAX_SOURCES,
    Source,
    ValueSource,
    WebSource,
)
from pixelwright.render.sources.secrets import SecretFilter
from pixelwright.render.sources.values import SourceValues
from pixelwright.render.templates.blanks import Blanks
from pixelwright.render.templates.expand import Templates
from pixelwright.settings import Settings
from pixelwright.wording import duration

T = TypeVar("T")
_Readings = dict[str, Reading]

# Enough for the largest request. A small reading counts as 64 KiB, which covers its key.
_LEAST_BYTES = 2**16
KEPT_BYTES = MAX_SOURCES * MAX_SOURCE_BYTES
# Without `maxAgeSeconds`, a source may fail for this long before its screen is marked.
SECONDS_UNMARKED = 600
_PROBLEM_LENGTH, _PROBLEMS_KEPT = 600, 1024
_reused_seconds: ContextVar[float] = ContextVar("reused_seconds", default=0)


@dataclass(frozen=True)
class Stale:
    """A source whose last good value stood in for a new one."""

    name: str
    read_at: datetime
    problem: str


@dataclass(frozen=True)
class SourceState:
    name: str
    # Of its last good value, if it has had one.
    read_at: datetime | None
    # Why its latest reading failed, if it did.
    problem: str | None


class LiveData:
    def __init__(self, settings: Settings, clock: Clock, templates: Templates) -> None:
        self._settings = settings
        self._clock = clock
        self._reader = SourceReader(settings, clock, templates)
        self._documents = Documents()
        self._last_good: LRUCache[bytes, Reading] = LRUCache(
            KEPT_BYTES, lambda reading: max(len(reading.content.data), _LEAST_BYTES)
        )
        self._problems: LRUCache[bytes, str | None] = LRUCache(_PROBLEMS_KEPT)
        self._asked: LRUCache[bytes, datetime] = LRUCache(_PROBLEMS_KEPT)

    async def use(
        self,
        sources: Mapping[str, Source],
        work: Callable[[dict[str, Any], Blanks, Work], T],
        *,
        saved: bool = False,
    ) -> T:
        """Run `work` in a thread on the sources' values.

        A value counts as good once `work` has accepted it: an API's `{"error": "slow down"}` is
        valid JSON, and must not replace the forecast. A field that a value lacks is a mistake in
        the request, unless the request was `saved` or suits the last good value: then it has gone.
        """
        environment = self._settings.environment
        values = SourceValues(sources, self._documents, environment, self._clock.now())

        async def attempt(readings: _Readings, for_missing: bool = False) -> T:
            given = {name: await values.get(name, each.content) for name, each in readings.items()}
            return await in_thread(ignore_progress, partial(work, given, Blanks(for_missing)))

        readings = await self._read_all(sources, values)
        self._check_ages(sources, readings)
        is_silent = any(reading.is_silent for reading in readings.values())
        try:
            result = await attempt(readings, is_silent)
        except RequestError as error:
            is_missing = bool(error.data.get("valueMissing"))
            older = self._older(sources, readings, error)
            unfit = await _of_another_shape(older, readings, values) if is_missing else older
            for fallback in _fallbacks(readings, unfit):
                with contextlib.suppress(RequestError):
                    result, readings = await attempt(fallback, is_silent), fallback
                    break
            else:
                if not (is_missing and (saved or older)):
                    raise
                if not saved:
                    try:
                        await attempt(readings | older)
                    except RequestError:
                        raise error from None
                result = await attempt(readings, for_missing=True)
        for name, reading in readings.items():
            if not isinstance(sources[name], ValueSource):
                self._last_good[_key(sources[name])] = reading
                self._problems[_key(sources[name])] = reading.problem
        self._check_ages(sources, readings)
        return result

    @contextlib.contextmanager
    def follow(self, sources: Mapping[str, Source], wake: Callable[[], None]) -> Iterator[None]:
        """Stay subscribed to the topics among these. Call `wake` when one, or a file, changes."""
        with contextlib.ExitStack() as following:
            for source in sources.values():
                # Reading the source tells what is wrong with it.
                with contextlib.suppress(PixelwrightError):
                    following.enter_context(self._reader.follow(source, wake))
            yield

    @contextlib.contextmanager
    def reusing(self, seconds: float) -> Iterator[None]:
        """Inside, an address is not asked again within `seconds`, whether or not it answered.

        So a topic that changes every second does not have a weather service asked as often.
        """
        token = _reused_seconds.set(seconds)
        try:
            yield
        finally:
            _reused_seconds.reset(token)

    def states(self, sources: Mapping[str, Source]) -> list[SourceState]:
        """How each source fared when it was last read. Data given in place has no state."""
        return [
            SourceState(name, good.at if good else None, self._problems.get(_key(source)))
            for name, source in sources.items()
            if not isinstance(source, ValueSource)
            for good in [self._last_good.get(_key(source))]
        ]

    def stale(self, sources: Mapping[str, Source]) -> list[Stale]:
        """Those of these sources whose latest reading failed."""
        return [
            Stale(state.name, state.read_at, state.problem)
            for state in self.states(sources)
            if state.read_at and state.problem
        ]

    def needs_mark(self, sources: Mapping[str, Source]) -> bool:
        """Whether a picture of these sources' values should own that they are old."""
        return any(
            _max_age(sources[old.name]) or self._age(old.read_at) > SECONDS_UNMARKED
            for old in self.stale(sources)
        )

    def seconds_until_too_old(self, sources: Mapping[str, Source]) -> float | None:
        """How long until one of these is past its `maxAgeSeconds`, if nothing newer is read."""
        left = (
            most - self._age(state.read_at)
            for state in self.states(sources)
            if state.read_at and (most := _max_age(sources[state.name]))
        )
        return min(left, default=None)

    async def aclose(self) -> None:
        self._reader.close()

    async def _read_all(self, sources: Mapping[str, Source], values: SourceValues) -> _Readings:
        outcomes = await asyncio.gather(
            *(self._read(name, source) for name, source in sources.items()), return_exceptions=True
        )
        readings = {}
        for (name, source), outcome in zip(sources.items(), outcomes, strict=True):
            if isinstance(outcome, BaseException):
                raise outcome
            try:
                await values.get(name, outcome.content)
            except InvalidArguments as error:
                outcome = self._stand_in(name, source, error)
            readings[name] = outcome
        return readings

    async def _read(self, name: str, source: Source) -> Reading:
        key = _key(source)
        last, problem = self._last_good.get(key), self._problems.get(key)
        if isinstance(source, WebSource):
            age = self._age(self._asked[key]) if key in self._asked else math.inf
            if 0 <= age < _reused_seconds.get():
                if problem:
                    return self._stand_in(name, source, DataUnavailable(problem))
                if last and self._age(last.at) < (source.max_age_seconds or math.inf):
                    return last
            self._asked[key] = self._clock.now()
        try:
            reading = await self._reader.read(f"data.{name}", source, last)
        except (AssetNotFound, InvalidArguments) as error:
            return self._stand_in(name, source, error)
        return replace(reading, problem=reading.problem and self._told(source, reading.problem))

    def _stand_in(self, name: str, source: Source, error: PixelwrightError) -> Reading:
        problem = self._problems[_key(source)] = self._told(source, error.message)
        if good := self._last_good.get(_key(source)):
            return replace(good, problem=problem)
        raise DataUnavailable(f"data.{name}: {problem}") from None

    def _told(self, source: Source, problem: str) -> str:
        """Cut short only now, since half a secret could not be found."""
        return SecretFilter(source, self._settings.environment).text(problem)[:_PROBLEM_LENGTH]

    def _older(
        self, sources: Mapping[str, Source], readings: _Readings, error: RequestError
    ) -> _Readings:
        """The last good readings of the sources that have changed since."""
        problem = f"Its new value does not suit the screen ({error.message.rstrip('.')})."
        return {
            name: replace(good, problem=problem)
            for name, source in sources.items()
            if (good := self._last_good.get(_key(source)))
            and good.content != readings[name].content
        }

    def _check_ages(self, sources: Mapping[str, Source], readings: _Readings) -> None:
        for name, reading in readings.items():
            most, age = _max_age(sources[name]), self._age(reading.at)
            if most and age > most:
                problem = reading.problem or "Nothing newer has come."
                self._problems[_key(sources[name])] = problem
                raise DataTooOld(
                    f"data.{name} is {duration(age)} old, past its maxAgeSeconds of {most:g}. "
                    f"{problem}",
                    source=name,
                )

    def _age(self, at: datetime) -> float:
        return (self._clock.now() - at).total_seconds()


def _key(source: Source) -> bytes:
    return hashlib.sha256(ascii(source).encode()).digest()


def _max_age(source: Source) -> float | None:
    return None if isinstance(source, str | ValueSource) else source.max_age_seconds


def _fallbacks(readings: _Readings, older: _Readings) -> list[_Readings]:
    """With each of the older readings in turn, then with all of them."""
    singly = [{**readings, name: reading} for name, reading in older.items()]
    return singly + [readings | older] * (len(older) > 1)


async def _of_another_shape(
    older: _Readings, readings: _Readings, values: SourceValues
) -> _Readings:
    """An idle player's reply is still a player's. An apology has nothing in common with one."""
    unfit = {}
    for name, reading in older.items():
        old = await values.get(name, reading.content)
        new = await values.get(name, readings[name].content)
        if isinstance(old, dict) and isinstance(new, dict):
            is_other = not old.keys() & new.keys()
        else:
            is_other = isinstance(old, dict | list) and type(old) is not type(new)
        if is_other and new:
            unfit[name] = reading
    return unfit
