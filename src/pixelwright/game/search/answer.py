"""What the search found, replayed and put into words."""

import asyncio
from dataclasses import dataclass, field

from pixelwright.files import Scratch
from pixelwright.game.contract.results import GameWarning, invalid
from pixelwright.game.playtests.save import save_playtest
from pixelwright.game.process.outcome import Ending, Screen
from pixelwright.game.report.contact_sheet import contact_sheet
from pixelwright.game.search.best_routes import Lead
from pixelwright.game.search.contract import Effort, ExploreRequest, ExploreResult, Finding
from pixelwright.game.search.parallel import together
from pixelwright.game.search.replay import Prover, Replayed
from pixelwright.game.search.search import Search
from pixelwright.game.worker.search.wire import Move
from pixelwright.pixels.write.png import encode_png
from pixelwright.wording import counted

MOST_REPLY_BYTES = 24_000
_MOST_FUNCTIONS = 20
_MOST_TILES = 12
_MOST_PICTURE_BYTES = 600_000


@dataclass
class SearchAnswer:
    result: ExploreResult
    images: list[bytes] = field(default_factory=list)


def cannot_start(ending: Ending, seed: int) -> SearchAnswer:
    if ending.fault is None:
        fault = invalid(f"{ending.reason} before any input, so there is nothing to search.").fault
        return SearchAnswer(ExploreResult.failed(fault))
    summary = ending.describe()
    return SearchAnswer(ExploreResult(summary=summary, ok=False, errors=[ending.fault], seed=seed))


async def conclude(
    request: ExploreRequest, search: Search, prover: Prover, lanes: int, warnings: list[GameWarning]
) -> SearchAnswer:
    result = ExploreResult(
        summary="",
        seed=prover.origin.launch.seed,
        coverage=search.lines.report(),
        buttons=search.inputs.names,
        warnings=warnings,
        searched=Effort(frames=search.frames, states=search.archive.states, processes=lanes),
    )
    route = await _prove_route(search, prover, result)
    faults = await _prove_faults(search, prover, lanes, result)
    untested = _note_problems(search, result)
    shown = route or (faults[0] if faults and not request.goal else None)
    if shown:
        result.inputs, result.frames = shown.inputs, shown.history.frames
        result.from_here = shown.from_here
    result.found = result.found if request.goal else bool(faults)
    result.ok = not (faults or result.errors)
    result.summary = _summary(request, result)
    if result.warnings and not result.errors:
        result.quote(f"{result.summary} Warning: {result.warnings[0].message}".lstrip())
    if shown and prover.origin.changes:
        result.add("The live game has had a `set`, which `run` lacks: use `from_here`.")
    if request.save_as:
        await _save(request, prover, result, route, faults, untested)
    tour = shown or await prover.replay(search.farthest.moves_since() or [Move(1)])
    ends = [screen for proof in faults if proof is not tour for screen in proof.screens[-1:]]
    return await asyncio.to_thread(_finish, result, tour.screens, ends)


async def _prove_route(search: Search, prover: Prover, result: ExploreResult) -> Replayed | None:
    for lead in filter(None, (search.leads.goal, search.leads.best)):
        if proof := await prover.route(lead):
            result.found = lead.target.kind == "goal"
            result.best = proof.value_of(search.question.maximize)
            return proof
        result.warnings.append(_did_not_replay(lead))
    return None


async def _prove_faults(
    search: Search, prover: Prover, lanes: int, result: ExploreResult
) -> list[Replayed]:
    leads = list(search.leads.faults.values())
    proved: dict[object, tuple[Finding, Replayed]] = {}
    for first in range(0, len(leads), lanes):
        batch = leads[first : first + lanes]
        for lead, each in zip(batch, await together(map(prover.finding, batch)), strict=True):
            if each is None:
                result.warnings.append(_did_not_replay(lead))
            else:
                proved[lead.target] = each
    ordered = sorted(proved.values(), key=lambda each: (each[0].kind == "invariant", each[0].frame))
    result.findings = [finding for finding, _ in ordered]
    return [proof for _, proof in ordered]


def _did_not_replay(lead: Lead) -> GameWarning:
    what = {"goal": "route to the goal", "best": "best route", "invariant": "breach"}
    name = f" ({lead.target.name})" if lead.target.name else ""
    message = (
        f"A {what.get(lead.target.kind, lead.target.kind)}{name} was seen, but did not happen "
        "again in a fresh process, so it is left out. The game may depend on threads or "
        "outside data."
    )
    return GameWarning(kind="replay_differs", message=message)


def _note_problems(search: Search, result: ExploreResult) -> set[str]:
    """Gives the expressions that never had a value: untested, they must not pass for an answer."""
    untested = set()
    for name, source in search.question.expressions():
        reported = name == "invariants" and search.leads.broken(source)
        if source in search.problems and not reported:
            why, hopeless = search.problems[source]
            message = f"{name}: `{source[:200]}` never had a value. {why}"
            if hopeless:
                result.errors.append(invalid(message).fault)
            else:
                result.warnings.append(GameWarning(kind="unresolved_name", message=message))
                untested.add(source)
    return untested


def _summary(request: ExploreRequest, result: ExploreResult) -> str:
    if result.errors:
        return result.errors[0].message
    sentences = [_of_route(request, result), _of_findings(request, result)]
    if not (request.goal or request.maximize):
        sentences = sentences[1:]
    return " ".join(filter(None, sentences))


def _of_route(request: ExploreRequest, result: ExploreResult) -> str:
    frame, events = (result.frames or 0) - 1, counted(len(result.inputs or ()), "input event")
    if request.goal and result.found:
        replay = "`play` follows `from_here`" if request.game else "`run` replays it with this seed"
        return f"Reached `{request.goal[:200]}` on frame {frame} with {events}; {replay}."
    best = ""
    if result.best is not None:
        best = f"`{(request.maximize or '')[:200]}` reached {result.best:g} on frame {frame}"
    if not request.goal:
        return f"{best}, the most in {_effort(request, result)}." if best else ""
    advice = (
        "more `seconds`, or a nearer goal" if request.maximize else "`maximize`, or more `seconds`"
    )
    return (
        f"`{request.goal[:200]}` was not reached in {_effort(request, result)}, which does not "
        f"prove that it cannot be. {best and f'{best}. '}Try {advice}."
    )


def _of_findings(request: ExploreRequest, result: ExploreResult) -> str:
    if findings := result.findings:
        more = f" {len(findings) - 3} more are in `findings`." if len(findings) > 3 else ""
        messages = " ".join(finding.message for finding in findings[:3])
        return f"Found {counted(len(findings), 'fault')}. {messages}{more}"
    if request.goal or request.maximize:
        return "No invariant broke." if request.invariants else ""
    what = "crash, hang or broken invariant" if request.invariants else "crash or hang"
    return f"No {what} was found in {_effort(request, result)}, which does not prove there is none."


def _effort(request: ExploreRequest, result: ExploreResult) -> str:
    assert result.searched is not None
    assert result.coverage is not None
    lines = f"{int(result.coverage.share * 100)}% of the lines"
    return f"{request.seconds:g} s ({result.searched.frames:,} frames, {lines})"


async def _save(
    request: ExploreRequest,
    prover: Prover,
    result: ExploreResult,
    route: Replayed | None,
    faults: list[Replayed],
    untested: set[str],
) -> None:
    """The route to the goal; or else the first fault, to fail until it is mended; or the best."""
    reached = bool(request.goal and result.found)
    failing = bool(faults) and not reached
    proof = faults[0] if failing else route
    if proof is None or (request.goal and not reached and not failing):
        result.add("Nothing was saved.")
        return
    unfit = untested | {finding.expr for finding in result.findings}
    invariants = [each for each in request.invariants or () if each not in unfit]
    expect = [request.goal] if request.goal else [f"({request.maximize}) >= {result.best}"]
    if failing:
        expect, invariants = [], list(filter(None, [result.findings[0].expr]))
    await save_playtest(
        request.save_as or "",
        proof.history,
        prover.games,
        result,
        expect=expect,
        invariants=invariants,
        failing=failing,
    )


def _finish(result: ExploreResult, tour: list[Screen], ends: list[Screen]) -> SearchAnswer:
    """The sheet shows the route, and then the last frame of each other finding."""
    scratch, images = Scratch(), []
    if screens := [*tour, *ends][:_MOST_TILES]:
        png = encode_png(contact_sheet(screens))
        result.sheet = str(scratch.write("explore", ".png", png))
        images = [png] if len(png) <= _MOST_PICTURE_BYTES else []
    assert result.coverage is not None
    functions = result.coverage.never_entered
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
