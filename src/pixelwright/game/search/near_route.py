"""Searching near input that once worked, as for a playtest whose game has changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pixelwright.game.process.plan import History
from pixelwright.game.process.pool import Games
from pixelwright.game.search.question import Question
from pixelwright.game.search.routes import to_moves
from pixelwright.game.search.searcher import CannotStart, Searcher
from pixelwright.game.search.summary import of_miss
from pixelwright.game.search.verify import search_and_verify


@dataclass(frozen=True)
class NearRoute:
    verdict: Literal["reached", "impossible", "unknown"]
    # Why there is no route.
    summary: str
    # From the game's start to the first frame on which the goal holds. It has been replayed.
    history: History | None = None


async def search_near(
    games: Games,
    old: History,
    goal: str,
    *,
    invariants: Sequence[str] = (),
    seconds: float = 20,
    budget: int | None = None,
    start: History | None = None,
) -> NearRoute:
    """A route to `goal` that keeps `invariants`, with `old`'s launch and seed.

    The search begins where `start` ends, which has to be a beginning of `old`. By default that is
    the game's start, with the `set`s of frame 0. Later `set`s and dropped files are not repeated.
    Raises `GameFailure`.
    """
    start = start or History(old.launch, changes=tuple(c for c in old.changes if not c.frame))
    route = to_moves(old.inputs, max(old.frames, 1))
    question = Question(goal, keep=invariants, old_route=route)
    searcher = Searcher(games, start, question, old.launch.seed, seconds, budget)
    try:
        async with games.slot():
            verified = await search_and_verify(searcher)
    except CannotStart as failure:
        return NearRoute("unknown", failure.ending.describe())
    if verified.route and verified.reached:
        return NearRoute("reached", "", verified.route.history)
    return NearRoute(verified.verdict, of_miss(verified, f"{searcher.frames:,} frames"))
