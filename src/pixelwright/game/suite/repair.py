"""New input for a playtest whose game has changed, held to the same checks."""

import time
from dataclasses import replace

from pixelwright.errors import PixelwrightError
from pixelwright.game.contract.results import GameFailure
from pixelwright.game.play.run import extend_history
from pixelwright.game.playtests.file import Playtest, read_playtest
from pixelwright.game.playtests.history import folder_of, history_of
from pixelwright.game.playtests.replay import Verdict, run_playtest
from pixelwright.game.playtests.save import timeout_for, write_playtest
from pixelwright.game.process.plan import History
from pixelwright.game.process.pool import Games
from pixelwright.game.search.near_route import NearRoute, search_near

# Checks that hold within this share of a test are about lasting, and not about getting somewhere.
_EARLY = 0.25


class _Unmended(Exception):
    """Says why a playtest stays as it is."""


async def repair_playtest(
    failed: Verdict, games: Games, *, seconds: float, budget: int | None = None
) -> Verdict:
    """The file is replaced in one step, and only by one that has been seen to pass.

    A crash, a hang or a wrong picture is left to its author: going round it would hide a fault.
    """
    if not failed.missed_checks:
        return failed
    path, began = failed.path, time.monotonic()
    try:
        old = read_playtest(path)
        history = history_of(old, folder_of(path), games.settings)
        found = await _new_route(old, history, games, seconds, budget)
        failed.search = found.verdict
        if found.history is None:
            raise _Unmended(found.summary)
        new = _with_route(old, found.history)
        verdict = await run_playtest(path, games, instead=new)
        if not verdict.passed:
            raise _Unmended(_why_not(verdict))
        if read_playtest(path) != old:
            raise _Unmended("The file was edited meanwhile.")
        write_playtest(path, new, None, games.settings)
    except (_Unmended, GameFailure, PixelwrightError) as reason:
        failed.problems.append(f"Not repaired. {reason}")
        verdict = failed
    else:
        verdict.repaired, verdict.search = True, "reached"
        verdict.details.append(f"It took {old.frames} frames, and now takes {verdict.frames}.")
    verdict.seconds = failed.seconds + time.monotonic() - began
    return verdict


async def _new_route(
    playtest: Playtest, old: History, games: Games, seconds: float, budget: int | None
) -> NearRoute:
    checks = [*filter(None, [playtest.until]), *playtest.expect]
    if not checks:
        raise _Unmended("It has no `expect` or `until`, so a new route would have nowhere to go.")
    goal, fixed = _all_of(checks), _fixed_part(old)
    kept = await _first_meeting(old, goal, playtest, games)
    if kept and kept.frames > max(fixed.frames, _EARLY * old.frames):
        return NearRoute("reached", "", kept)
    if kept:
        goal = _all_of([goal, f"frame >= {old.frames - 1}"])
    return await search_near(
        games,
        old,
        goal,
        invariants=playtest.invariants,
        seconds=seconds,
        budget=budget,
        start=fixed,
    )


def _all_of(checks: list[str]) -> str:
    if len(checks) == 1:
        return checks[0]
    # A comment would swallow the bracket.
    ends = ("\n" if "#" in check else "" for check in checks)
    return " and ".join(f"({check.strip()}{end})" for check, end in zip(checks, ends, strict=True))


def _fixed_part(old: History) -> History:
    """Up to the last thing that a search cannot do: a `set`, a `call` or a dropped file."""
    drops = [event.frame + 1 for event in old.inputs if event.drop]
    last = max([0, *drops, *(change.frame for change in old.changes)])
    return History(old.launch).followed_by(old.plan(), 0, last, 0)


async def _first_meeting(
    old: History, goal: str, playtest: Playtest, games: Games
) -> History | None:
    """The old input may still do, and only arrive sooner or later."""
    plan = replace(
        old.plan(),
        frames=2 * old.frames,
        until=goal,
        invariants=playtest.invariants,
        timeout=playtest.timeout,
    )
    async with games.open(old.launch) as session:
        outcome = await session.advance(plan)
    if not outcome.until_met or outcome.failed_checks:
        return None
    return extend_history(History(old.launch), plan, outcome)


def _with_route(old: Playtest, route: History) -> Playtest:
    # Dropped files keep the spelling that the file gave them.
    drops = iter([event.drop for event in old.inputs if event.drop])
    inputs = [e.model_copy(update={"drop": next(drops)}) if e.drop else e for e in route.inputs]
    return old.model_copy(
        update={
            "inputs": inputs,
            # With `until`, they are only the most to play.
            "frames": max(route.frames, old.frames) if old.until else route.frames,
            "timeout": max(old.timeout, timeout_for(route)),
        }
    )


def _why_not(replayed: Verdict) -> str:
    if replayed.wrong_picture:
        return (
            "A new route meets the checks, but ends on another picture than the golden one. "
            "Take `golden` out of the file and repair again; then put it back and update."
        )
    return f"The new route failed when it was replayed: {replayed.problems[0]}"
