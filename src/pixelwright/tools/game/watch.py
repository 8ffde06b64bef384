"""`watch`: showing a call's play in the studio."""

from typing import TYPE_CHECKING

from pixelwright.errors import PixelwrightError
from pixelwright.game.contract.results import GameWarning, PlayResult, RunResult
from pixelwright.game.report.reporter import Report, ResultT
from pixelwright.tools.declaration import Call

if TYPE_CHECKING:
    from pixelwright.game.search.answer import SearchAnswer
    from pixelwright.game.search.contract import ExploreResult
    from pixelwright.game.watch.watched_game import WatchedGame
    from pixelwright.game.watch.watched_games import WatchedGames


def show_play(report: Report[ResultT], call: Call, *, watch: bool) -> None:
    """A live game that is in the studio goes on being shown there, with or without `watch`."""
    result, history = report.result, report.history
    live = result.game if isinstance(result, PlayResult) else None
    handover = call.services.handover_for(call.owner)
    watched = _studio(result, call) if watch and history else handover and handover.watched
    known = watched and live in watched.by_handle
    if watched and history and report.outcome and (watch or known):
        game = watched.show_agents(history, report.outcome.files_read, live)
        game.summary = "" if live else result.brief
        if watch:
            _point_to(game, result, call)
    elif watched and watch and live and known:
        _point_to(watched.find(live), result, call)


def show_search(answer: "SearchAnswer", call: Call) -> None:
    """Its route and each finding become a take."""
    result = answer.result
    if answer.ways and (watched := _studio(result, call)):
        game = watched.show_search(answer)
        game.summary = result.brief
        _point_to(game, result, call)


def _studio(result: "RunResult | ExploreResult", call: Call) -> "WatchedGames | None":
    why = "The studio is only for the user of the server's own machine, who does not sign in."
    if call.owner is None:
        try:
            return call.services.viewer.watched
        except PixelwrightError as error:
            why = error.message
    result.warnings.append(GameWarning(kind="not_watched", message=why))
    result.add(why)
    return None


def _point_to(game: "WatchedGame", result: "RunResult | ExploreResult", call: Call) -> None:
    result.viewer_url = call.services.viewer.url(game.handle)
    result.add("Give the person `viewer_url`, to watch this and play on.")
