"""`explore`, from the request to the result: search, shrink, replay, report."""

import time
from collections.abc import Sequence
from dataclasses import replace

from pixelwright.game.contract.requests import LaunchOptions
from pixelwright.game.contract.results import GameFailure, GameWarning, invalid
from pixelwright.game.play.live_games import LiveGames
from pixelwright.game.play.validation import check_buttons, check_expressions, input_names
from pixelwright.game.playtests.save import playtest_path
from pixelwright.game.process.launch import make_launch
from pixelwright.game.process.plan import History
from pixelwright.game.process.pool import Games
from pixelwright.game.search.answer import SearchAnswer, cannot_start, conclude
from pixelwright.game.search.contract import ExploreRequest, ExploreResult
from pixelwright.game.search.core_search import CannotStart, Lane
from pixelwright.game.search.parallel import open_lanes, together
from pixelwright.game.search.replay import Prover
from pixelwright.game.search.rollouts import Question
from pixelwright.game.search.routes import Node
from pixelwright.game.search.search import Search
from pixelwright.game.search.shrink import Shrinker
from pixelwright.progress import Progress, Step, ignore_progress, reporting

_PROGRESS_EVERY_SECONDS = 1
# Shrinking takes this long at most, if `seconds` has that much left, and otherwise the least.
_SHRINK_SECONDS, _LEAST_SHRINK_SECONDS = 3.0, 1.5


async def explore_game(
    request: ExploreRequest,
    live: LiveGames,
    owner: str | None,
    progress: Progress = ignore_progress,
) -> SearchAnswer:
    games = live.games
    question = Question(
        request.goal, request.maximize, request.avoid, [*dict.fromkeys(request.invariants or ())]
    )
    try:
        _check(request, question, games)
        origin, warnings = await _origin(request, live, owner)
        async with games.slot():
            stages = _Stages(request, question, games, origin)
            with reporting(progress, stages.step, _PROGRESS_EVERY_SECONDS):
                return await stages.run(warnings)
    except GameFailure as failure:
        return SearchAnswer(ExploreResult.failed(failure.fault))
    except CannotStart as failure:
        return cannot_start(failure.ending, origin.launch.seed)


def _check(request: ExploreRequest, question: Question, games: Games) -> None:
    for field, source in question.expressions():
        check_expressions(field, [source])
    axes = input_names()[1]
    check_buttons("buttons", [name for name in request.buttons or () if name not in axes])
    if request.save_as:
        playtest_path(request.save_as, games.settings)


async def _origin(
    request: ExploreRequest, live: LiveGames, owner: str | None
) -> tuple[History, list[GameWarning]]:
    games = live.games
    warnings = []
    if request.keep_files:
        message = "`keep_files` is ignored: a search never keeps the game's files."
        warnings.append(GameWarning(kind="files_not_kept", message=message))
    if request.script:
        options, seed = LaunchOptions(args=request.args, python=request.python), request.random_seed
        launch = make_launch(request.script, options, games.settings, seed=seed, keep_files=False)
        return History(launch), warnings
    async with live.use(request.game or "", owner) as game:
        if game.session.ending:
            raise invalid(
                f"The game {game.handle} is over, so there is nothing to search from.",
                hint="`restore` a save state with `play`, or give `script`.",
            )
        history = replace(game.history, launch=replace(game.history.launch, keep_files=False))
        digest = await game.session.digest()
        async with games.open(history.launch) as replayed:
            await replayed.advance(history.plan())
            same = not replayed.ending and await replayed.digest() == digest
    if not same:
        message = (
            "Replaying the live game did not reach its picture: its code or files have changed. "
            "The search began where the replay ended, so its input may not suit the live game."
        )
        warnings.append(GameWarning(kind="replay_differs", message=message))
    return history, warnings


class _Stages:
    def __init__(
        self, request: ExploreRequest, question: Question, games: Games, origin: History
    ) -> None:
        self._request, self._question, self._games, self._origin = request, question, games, origin
        self._search: Search | None = None
        self._doing, self._began = "starting", time.monotonic()

    def step(self) -> Step:
        passed, status = time.monotonic() - self._began, self._doing
        if search := self._search:
            best = f", best {search.leads.best.target.value:g}" if search.leads.best else ""
            faults = f", faults: {len(search.leads.faults)}" if search.leads.faults else ""
            status += f": {search.archive.states} states{best}{faults}"
        return round(passed, 1), max(self._request.seconds, round(passed + 1)), status

    async def run(self, warnings: list[GameWarning]) -> SearchAnswer:
        request, question, origin, root = self._request, self._question, self._origin, Node()
        seed = origin.launch.seed if request.random_seed is None else request.random_seed
        async with open_lanes(self._games, origin, question, root) as (lanes, opening):
            search = self._search = Search(question, opening, root, request.buttons, seed)
            self._doing, until = "searching", self._began + request.seconds
            await together(search.work(lane, until) for lane in lanes)
            if search.problems and search.farthest is not root:
                # Later in the game there are more names to suggest.
                later = await lanes[0].problems_at(search.farthest)
                search.problems = {
                    each: later.get(each, why) for each, why in search.problems.items()
                }
            self._doing = "shortening"
            await _shrink(search, lanes, until)
        self._doing = "replaying"
        live, pace = request.game is not None, lanes[0].costs.frame
        prover = Prover(self._games, question, origin, opening.frame, live, pace)
        answer = await conclude(request, search, prover, len(lanes), warnings)
        answer.result.elapsed_seconds = round(time.monotonic() - self._began, 2)
        return answer


async def _shrink(search: Search, lanes: Sequence[Lane], until: float) -> None:
    route = search.leads.goal or search.leads.best
    leads = [*search.leads.faults.values(), *filter(None, [route])]
    # Hangs last: each trial that works has to be waited for.
    leads.sort(key=lambda lead: lead.target.kind == "hang")
    now = time.monotonic()
    spare = min(until - now, _SHRINK_SECONDS * len(leads))
    end = now + max(spare, _LEAST_SHRINK_SECONDS * min(len(leads), 3))
    for done, lead in enumerate(leads):
        now = time.monotonic()
        await Shrinker(search, lanes, lead, now + (end - now) / (len(leads) - done)).shrink()
