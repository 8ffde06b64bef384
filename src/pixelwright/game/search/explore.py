"""`explore`, from the request to the result."""

import time
from dataclasses import replace

from pixelwright.game.contract.requests import LaunchOptions, is_playtest
from pixelwright.game.contract.results import GameFailure, GameWarning, invalid
from pixelwright.game.play.live_games import LiveGames
from pixelwright.game.playtests.as_script import open_playtest
from pixelwright.game.playtests.save import playtest_path
from pixelwright.game.process.launch import make_launch
from pixelwright.game.process.plan import History
from pixelwright.game.search.answer import SearchAnswer, cannot_start, conclude
from pixelwright.game.search.contract import ExploreRequest, ExploreResult
from pixelwright.game.search.question import question_of
from pixelwright.game.search.searcher import CannotStart, Searcher
from pixelwright.game.search.verify import search_and_verify
from pixelwright.game.worker.wire import Json
from pixelwright.progress import Progress, Step, ignore_progress, reporting

_PROGRESS_EVERY_SECONDS = 1


async def explore_game(
    request: ExploreRequest,
    live: LiveGames,
    owner: str | None,
    progress: Progress = ignore_progress,
) -> SearchAnswer:
    games = live.games
    try:
        question = question_of(request, games.settings)
        if request.save_as:
            playtest_path(request.save_as, games.settings)
        origin, warnings = await _origin(request, live, owner)
        seed = origin.launch.seed if request.random_seed is None else request.random_seed
        async with games.slot():
            status = _Status(request.seconds)
            limits = (request.seconds, request.budget)
            searcher = Searcher(games, origin, question, seed, *limits, status.note_counts)
            with reporting(progress, status.step, _PROGRESS_EVERY_SECONDS):
                verified = await search_and_verify(
                    searcher, live=request.game is not None, on_stage=status.note_stage
                )
                answer = await conclude(request, verified, warnings)
    except GameFailure as failure:
        return SearchAnswer(ExploreResult.failed(failure.fault))
    except CannotStart as failure:
        return cannot_start(failure.ending, origin.launch.seed)
    answer.result.elapsed_seconds = round(status.passed, 2)
    return answer


async def _origin(
    request: ExploreRequest, live: LiveGames, owner: str | None
) -> tuple[History, list[GameWarning]]:
    games = live.games
    warnings = []
    if request.keep_files:
        message = "`keep_files` is ignored: a search never keeps the game's files."
        warnings.append(GameWarning(kind="files_not_kept", message=message))
    if request.script and is_playtest(request.script):
        opening = open_playtest(request.script, games.settings)
        launch = replace(opening.launch(request, games.settings), keep_files=False)
        return replace(opening.history, launch=launch), warnings
    if request.script:
        options, seed = LaunchOptions(args=request.args, python=request.python), request.random_seed
        settings, files = games.settings, request.files
        launch = make_launch(
            request.script, options, settings, seed=seed, keep_files=False, files=files
        )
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


class _Status:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._began = seconds, time.monotonic()
        self._stage, self._counts = "starting", ""

    @property
    def passed(self) -> float:
        return time.monotonic() - self._began

    def note_stage(self, stage: str) -> None:
        self._stage = stage

    def note_counts(self, counts: Json) -> None:
        best = "" if counts["best"] is None else f", best {counts['best']:g}"
        faults = f", faults: {counts['faults']}" if counts["faults"] else ""
        self._counts = f": {counts['frames']} frames, {counts['states']} states{best}{faults}"

    def step(self) -> Step:
        passed = self.passed
        return round(passed, 1), max(self._seconds, round(passed + 1)), self._stage + self._counts
