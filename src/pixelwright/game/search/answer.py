"""From what a search found and replayed to `explore`'s result and pictures."""

import asyncio
from dataclasses import dataclass, field
from typing import Literal

from pixelwright.files import Scratch
from pixelwright.game.contract.results import GameWarning, invalid
from pixelwright.game.playtests.save import save_playtest
from pixelwright.game.process.outcome import Ending, Screen
from pixelwright.game.process.plan import History
from pixelwright.game.report.contact_sheet import contact_sheet
from pixelwright.game.search.contract import Effort, ExploreRequest, ExploreResult
from pixelwright.game.search.map import DrawnMap, Survey, draw_map
from pixelwright.game.search.replay import Replayed
from pixelwright.game.search.summary import of_findings, of_goal, proof_of
from pixelwright.game.search.verify import Verified
from pixelwright.game.worker.search.wire import Move
from pixelwright.pixels.write.png import encode_png

MOST_REPLY_BYTES = 24_000
# A search of fewer frames than this has hardly begun.
FEW_FRAMES = 500
_MOST_FUNCTIONS = 20
_MOST_TILES = 12
_MOST_PICTURE_BYTES = 600_000

Way = tuple[Literal["route", "finding"], str, History]


@dataclass
class SearchAnswer:
    result: ExploreResult
    images: list[bytes] = field(default_factory=list)
    # What a person can be shown: the route and each finding, under a title.
    ways: list[Way] = field(default_factory=list)
    map: DrawnMap | None = None


def cannot_start(ending: Ending, seed: int) -> SearchAnswer:
    if ending.fault is None:
        fault = invalid(f"{ending.reason} before any input, so there is nothing to search.").fault
        return SearchAnswer(ExploreResult.failed(fault))
    summary = ending.describe()
    return SearchAnswer(ExploreResult(summary=summary, ok=False, errors=[ending.fault], seed=seed))


async def conclude(
    request: ExploreRequest, verified: Verified, warnings: list[GameWarning]
) -> SearchAnswer:
    report, searcher = verified.report, verified.replayer.searcher
    result = ExploreResult(
        summary="",
        seed=searcher.origin.launch.seed,
        found=verified.reached if request.goal else bool(verified.faults),
        verdict=verified.verdict if request.goal else None,
        proof=proof_of(verified),
        findings=[finding for finding, _ in verified.faults],
        coverage=report.coverage,
        buttons=report.buttons,
        warnings=[*warnings, *verified.warnings, *_too_little(verified)],
        searched=Effort(frames=searcher.frames, states=report.states, processes=searcher.processes),
    )
    untested = _note_problems(verified, result)
    faults, missed = (
        [replayed for _, replayed in verified.faults],
        request.goal and not result.found,
    )
    shown = verified.route or (faults[0] if faults and not request.goal else None)
    if shown:
        result.inputs, result.frames = shown.inputs, shown.history.frames
        result.from_here = shown.from_here
    if verified.route and (request.maximize or missed):
        result.best = verified.route.value_of(report.measured)
    if missed:
        result.reached = {each.name: each.values for each in report.ranges}
    result.ok = not (faults or result.errors)
    result.summary = _summary(request, verified, result)
    if result.warnings:
        result.quote(f"{result.summary} Warning: {result.warnings[0].message}".lstrip())
    if shown and searcher.origin.changes:
        result.add("The live game has had a `set`, which `run` lacks: use `from_here`.")
    if request.save_as:
        await _save(request, verified, result, untested)
    drawn = await _draw_map(verified)
    picture = drawn.png if drawn else None
    tiles: list[Screen] = []
    if not (missed and picture):
        tour = shown or await verified.replayer.replay(report.farthest or [Move(1)])
        ends = [screen for each in faults if each is not tour for screen in each.screens[-1:]]
        tiles = [*tour.screens, *ends]
    answer = await asyncio.to_thread(_finish, result, tiles, picture)
    answer.ways, answer.map = _ways(verified) if request.watch else [], drawn
    return answer


def _ways(verified: Verified) -> list[Way]:
    ways: list[Way] = [("finding", found.message, way.history) for found, way in verified.faults]
    if verified.route:
        title = "The route to the goal" if verified.reached else "The best route"
        return [("route", title, verified.route.history), *ways]
    farthest, _ = verified.replayer.history_of(verified.report.farthest or [Move(1)])
    return ways or [("route", "The farthest play", farthest)]


async def _draw_map(verified: Verified) -> DrawnMap | None:
    if not (places := verified.report.map):
        return None
    searcher, route = verified.replayer.searcher, verified.route
    far, _ = verified.replayer.history_of(places.route or [Move(1)])
    survey = Survey(
        places.position,
        places.reached,
        places.ended,
        places.soft_locks,
        route=route.history if route and verified.reached else far,
        first_frame=searcher.first_frame,
        won=verified.reached,
    )
    return await draw_map(searcher.games, survey)


def _too_little(verified: Verified) -> list[GameWarning]:
    frames = verified.replayer.searcher.frames
    if frames >= FEW_FRAMES or verified.verdict != "unknown" or verified.faults:
        return []
    message = (
        f"Only {frames} frames were searched, which is too few to say anything of the game. Give "
        "it more `seconds`, and more `budget` if it has one."
    )
    return [GameWarning(kind="too_little_searched", message=message)]


def _note_problems(verified: Verified, result: ExploreResult) -> set[str]:
    """Gives the expressions that never had a value: untested, they must not pass for an answer."""
    problems, untested = verified.report.problems, set()
    broken = {finding.expr for finding in result.findings}
    for name, source in verified.replayer.searcher.question.expressions():
        if source in problems and source not in broken:
            message = f"{name}: `{source[:200]}` never had a value. {problems[source][0]}"
            result.warnings.insert(0, GameWarning(kind="unresolved_name", message=message))
            untested.add(source)
    return untested


def _summary(request: ExploreRequest, verified: Verified, result: ExploreResult) -> str:
    searcher = verified.replayer.searcher
    frames = f"{searcher.frames:,} frames"
    lines = f"{int(result.coverage.share * 100) if result.coverage else 0}% of the lines"
    effort = f"{request.seconds:g} s ({frames}, {lines})"
    if searcher.budget == 0:
        effort = f"{frames} ({lines})"
    route = ""
    if request.goal:
        route = of_goal(verified, effort)
    elif result.best is not None:
        reached = f"reached {result.best:g} on frame {(result.frames or 0) - 1}"
        route = f"`{(request.maximize or '')[:200]}` {reached}, the most in {effort}."
    return f"{route} {of_findings(searcher.question, result.findings, effort)}".strip()


async def _save(
    request: ExploreRequest, verified: Verified, result: ExploreResult, untested: set[str]
) -> None:
    """The route to the goal; or else the first fault, to fail until it is mended; or the best."""
    failing = bool(verified.faults) and not verified.reached
    replayed: Replayed | None = verified.faults[0][1] if failing else verified.route
    if replayed is None or (request.goal and not verified.reached and not failing):
        result.add("Nothing was saved.")
        return
    unfit = untested | {finding.expr for finding in result.findings}
    invariants = [each for each in request.invariants or () if each not in unfit]
    if request.avoid and request.avoid not in untested:
        line_end = "\n" if "#" in request.avoid else ""
        invariants.append(f"not ({request.avoid.strip()}{line_end})")
    expect = [request.goal] if request.goal else [f"({request.maximize}) >= {result.best}"]
    if failing:
        expect, invariants = [], list(filter(None, [result.findings[0].expr]))
    await save_playtest(
        request.save_as or "",
        replayed.history,
        verified.replayer.searcher.games,
        result,
        expect=expect,
        invariants=invariants,
        failing=failing,
        files_read=replayed.outcome.files_read,
    )


def _finish(result: ExploreResult, tiles: list[Screen], level: bytes | None) -> SearchAnswer:
    """The sheet shows the route, and then the last frame of each other finding."""
    scratch, images = Scratch(), []
    if tiles:
        png = encode_png(contact_sheet(tiles[:_MOST_TILES]))
        result.sheet = str(scratch.write("explore", ".png", png))
        images = [png] if len(png) + len(level or b"") <= _MOST_PICTURE_BYTES else []
    if level:
        result.map = str(scratch.write("map", ".png", level))
        images.append(level)
    functions = result.coverage.never_entered if result.coverage else []
    if len(functions) > _MOST_FUNCTIONS or _size(result) > MOST_REPLY_BYTES:
        result.result_path = result.write_whole(scratch, "explore")
        if more := functions[_MOST_FUNCTIONS:]:
            functions[_MOST_FUNCTIONS:] = [f"… {len(more)} more in `result_path`"]
        _leave_out_bulk(result)
    return SearchAnswer(result, images)


def _leave_out_bulk(result: ExploreResult) -> None:
    """The later findings' details go first, and the route last."""
    cuts: list[tuple[object, str]] = [
        (finding, name)
        for names in (("traceback", "locals", "values"), ("inputs", "from_here"))
        for finding in reversed(result.findings)
        for name in names
    ]
    made = 0
    for holder, name in [*cuts, (result, "inputs"), (result.from_here, "inputs")]:
        if holder and _size(result) > MOST_REPLY_BYTES:
            setattr(holder, name, None)
            made += 1
    if made:
        result.add("Some of the result was too long, and is only in `result_path`.")


def _size(result: ExploreResult) -> int:
    return len(result.model_dump_json())
