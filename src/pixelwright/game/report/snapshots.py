"""From what was captured to a result's snapshots, their files and their inline pictures."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pixelwright.errors import InvalidOutputPath, PixelwrightError
from pixelwright.files import Scratch, confine, write_output
from pixelwright.game.contract import requests, results
from pixelwright.game.contract.results import Fault, GameWarning, SnapshotResult
from pixelwright.game.process.outcome import Observation, PlayOutcome, Screen
from pixelwright.progress import Work

MOST_PIXELS = 2**26
DEFAULT_TILES = 12
MOST_TILES = 48

_AT_END, _OF_RUN, _VIDEO = 2**62, 2**62 + 1, 2**62 + 2


class SnapshotWriter:
    def __init__(
        self, outcome: PlayOutcome, scratch: Scratch, roots: Sequence[Path], work: Work
    ) -> None:
        self._outcome, self._scratch, self._roots, self._work = outcome, scratch, roots, work
        # The PNG of each snapshot that asked to be inline, by `id`.
        self.pictures: dict[int, bytes] = {}
        self.errors: list[Fault] = []
        self.warnings: list[GameWarning] = []

    def write(self, snapshots: Sequence[requests.Snapshot]) -> list[SnapshotResult]:
        """In frame order, then the "end" ones, then those of the whole run, then videos."""
        placed: list[tuple[int, SnapshotResult]] = []
        for number, snapshot in enumerate(snapshots):
            try:
                for result in self._results(number, snapshot):
                    placed.append((_place(snapshot, result), result))
            except PixelwrightError as error:
                message = f"snapshots[{number}]: {error}"
                fault = Fault(phase="artifact", message=message, hint=error.hint, **error.data)
                self.errors.append(fault)
        return [result for _, result in sorted(placed, key=lambda pair: pair[0])]

    def _results(self, number: int, snapshot: requests.Snapshot) -> Iterator[SnapshotResult]:
        seen = self._outcome.captured[number]
        match snapshot:
            case requests.StateSnapshot():
                yield from (results.StateResult(frame=one.frame, **one.fields) for one in seen)
            case requests.GridSnapshot():
                yield from (_grid(snapshot, one) for one in seen)
            case requests.TextSnapshot():
                yield from map(_text, seen)
            case requests.DrawsSnapshot():
                yield from (results.DrawsResult(frame=one.frame, **one.fields) for one in seen)
            case requests.TraceSnapshot():
                yield _trace(seen)
            case requests.SoundsSnapshot():
                yield _sounds(seen)
            case requests.ImageSnapshot():
                screens = self._each(self._outcome.screens(number))
                yield from (self._image(snapshot, screen) for screen in screens)
            case _ if not (seen and seen[0].fields):
                message = f"snapshots[{number}]: the run ended before this {snapshot.kind} began."
                self.warnings.append(GameWarning(kind="skipped", message=message))
            case requests.ProfileSnapshot():
                yield results.ProfileResult(**seen[0].fields)
            case requests.SheetSnapshot():
                yield self._sheet(snapshot, self._outcome.screens(number))
            case requests.VideoSnapshot():
                yield self._video(snapshot, self._outcome.screens(number))

    def _each(self, screens: Sequence[Screen]) -> Iterator[Screen]:
        for screen in screens:
            self._work.check()
            yield screen

    def _image(self, snapshot: requests.ImageSnapshot, screen: Screen) -> results.ScreenImageResult:
        from pixelwright.pixels.write.png import encode_png

        screen, region = _cropped(screen, snapshot.bbox) if snapshot.bbox else (screen, None)
        _check_size([screen], snapshot.scale)
        png, number = encode_png(screen.indexed(), snapshot.scale), f"{screen.frame or 0:05}"
        given = snapshot.output or (snapshot.output_pattern or "").replace("{frame}", number)
        path = self._write(given, png, "png", screen.frame, stem=f"frame-{number}")
        size = (screen.width * snapshot.scale, screen.height * snapshot.scale)
        result = results.ScreenImageResult(
            frame=screen.frame, path=path, size=size, inline=False, region=region
        )
        if snapshot.inline:
            self.pictures[id(result)] = png
        return result

    def _sheet(self, sheet: requests.SheetSnapshot, screens: list[Screen]) -> results.SheetResult:
        from pixelwright.game.report.contact_sheet import contact_sheet
        from pixelwright.pixels.indexed import index_exactly
        from pixelwright.pixels.write.png import encode_png

        if sheet.frames is None:
            screens = _evenly_spread(screens)
        _check_size(screens, sheet.scale or 1)
        picture = contact_sheet(screens, sheet.scale)
        png = encode_png(index_exactly(picture) or picture)
        full = len(screens) == MOST_TILES
        result = results.SheetResult(
            frames=[screen.frame or 0 for screen in screens],
            path=self._write(sheet.output or "", png, "png", None, stem="sheet"),
            size=(picture.shape[1], picture.shape[0]),
            inline=False,
            warnings=[f"A sheet holds {MOST_TILES} frames at most, evenly spread."] * full,
        )
        if sheet.inline:
            self.pictures[id(result)] = png
        return result

    def _video(self, video: requests.VideoSnapshot, screens: list[Screen]) -> results.VideoResult:
        from pixelwright.game.report.video import at_speed, encode_video

        _check_size([max(screens, key=lambda screen: len(screen.pixels))], video.scale)
        if video.speed:
            video, screens = at_speed(video, screens, video.speed * self._outcome.fps)
        data, result = encode_video(video, screens, self._each(screens))
        result.path = self._write(result.path, data, result.format, None)
        return result

    def _write(self, given: str, data: bytes, kind: str, frame: int | None, stem: str = "") -> str:
        if not given:
            return str(self._scratch.write(stem, f".{kind}", data))
        try:
            path = confine(os.path.expanduser(given), self._roots, "output")
            write_output(path, data, kind)
        except PixelwrightError as error:
            error.data = {"path": given, "frame": frame}
            raise
        return str(path)


def _place(snapshot: requests.Snapshot, result: SnapshotResult) -> int:
    if getattr(snapshot, "frame", None) == "end":
        return _AT_END
    return _VIDEO if result.kind == "video" else getattr(result, "frame", _OF_RUN)


def spread_to_last(frames: Sequence[int], most: int) -> Sequence[int]:
    """At most `most` of them, evenly spread, with the first and the last."""
    if len(frames) <= most:
        return frames
    return [frames[n * (len(frames) - 1) // (most - 1)] for n in range(most)]


def _evenly_spread(screens: list[Screen]) -> list[Screen]:
    by_frame = {screen.frame or 0: screen for screen in screens}
    wanted = spread_to_last(range(min(by_frame), max(by_frame) + 1), DEFAULT_TILES)
    nearest = (min(by_frame, key=lambda frame: abs(frame - each)) for each in wanted)
    return [by_frame[frame] for frame in dict.fromkeys(nearest)]


def _check_size(screens: Sequence[Screen], scale: int) -> None:
    if sum(len(screen.pixels) for screen in screens) * scale**2 > MOST_PIXELS:
        raise InvalidOutputPath(
            f"at scale {scale} the picture would be over 64 megapixels.", hint="Lower `scale`."
        )


def _cropped(screen: Screen, bbox: tuple[int, int, int, int]) -> tuple[Screen, results.Region]:
    x, y, w, h = bbox
    w, h = min(w, screen.width - x), min(h, screen.height - y)
    if w <= 0 or h <= 0:
        raise InvalidOutputPath(
            f"`bbox` is outside the {screen.width}x{screen.height} screen.",
            hint="Give [x, y, w, h] in the screen's pixels, before `scale`.",
        )
    pixels = screen.indexed().indices[y : y + h, x : x + w].tobytes()
    return replace(screen, width=w, height=h, pixels=pixels), results.Region(x=x, y=y, w=w, h=h)


def _grid(snapshot: requests.GridSnapshot, seen: Observation) -> results.GridResult:
    x, y, w, h = region = seen.fields["region"]
    cut = snapshot.bbox is not None and list(snapshot.bbox) != region
    return results.GridResult.model_construct(
        frame=seen.frame,
        region=results.Region(x=x, y=y, w=w, h=h),
        grid=[list(seen.blob[row * w : (row + 1) * w]) for row in range(h)],
        warnings=[f"`bbox` was cut to the screen: {region}."] * cut,
    )


def _text(seen: Observation) -> results.ScreenTextResult:
    items, count = seen.fields["items"], seen.fields["count"]
    cut = [f"These are the first {len(items)} of {count}."] * (count > len(items))
    return results.ScreenTextResult(frame=seen.frame, items=items, warnings=cut)


def _trace(seen: Sequence[Observation]) -> results.TraceResult:
    changes: dict[str, list[tuple[int, Any]]] = {}
    summaries: dict[str, Any] = {}
    for one in seen:
        summaries = one.fields.get("summaries", summaries)
        for source, value in one.fields.get("values", {}).items():
            changes.setdefault(source, []).append((one.frame or 0, value))
    traces, warnings = {}, []
    for source, kept in changes.items():
        # A process that died sent no summary.
        summary = summaries.get(source, {"count": len(kept)})
        if summary["count"] > len(kept):
            kept.append(tuple(summary["last"]))
        if summary["count"] > len(kept):
            told = f"the first {len(kept) - 1} and the last are listed"
            warnings.append(f"`{source}` changed {summary['count']} times; {told}.")
        numbers = [value for _, value in kept if isinstance(value, int | float)]
        least = summary.get("min", min(numbers, default=None))
        most = summary.get("max", max(numbers, default=None))
        traces[source] = results.Trace(changes=kept, min=least, max=most)
    return results.TraceResult(values=traces, warnings=warnings)


def _sounds(seen: Sequence[Observation]) -> results.SoundsResult:
    heard = [one for one in seen if "sound" in one.fields]
    events = [results.SoundEvent(frame=one.frame or 0, **one.fields["sound"]) for one in heard]
    count = seen[-1].fields.get("count", 0) if seen else 0
    cut = [f"These are the first {len(events)} of {count}."] * (count > len(events))
    return results.SoundsResult(events=events, warnings=cut)
