"""A watched game as the page is told of it."""

import os

from pixelwright.game.contract.results import Fault, describe_fault
from pixelwright.game.process.outcome import Ending
from pixelwright.game.watch.film import Plot
from pixelwright.game.watch.questions import source_line
from pixelwright.game.watch.take import Take
from pixelwright.game.watch.watched_game import WatchedGame
from pixelwright.game.watch.watched_games import WatchedGames
from pixelwright.models import JsonObject


def listing(watched: WatchedGames) -> list[JsonObject]:
    """Newest first."""
    return [
        {
            "handle": game.handle,
            "name": game.script.name,
            "folder": _brief(str(game.script.parent)),
            "about": "Opened here" if game.takes[0].kind == "start" else game.takes[0].title,
            "earlier": game.handle in watched.earlier,
            "played": any(take.by_person for take in game.takes),
            "notes": len(game.notes),
        }
        for game in reversed(watched.by_handle.values())
    ]


def state_of(game: WatchedGame) -> JsonObject:
    transport, timeline = game.transport, game.transport.timeline
    last, edit = timeline.last if timeline.take is transport.take else None, transport.reloaded
    takes = game.takes + [transport.take] * (transport.take not in game.takes)
    return {
        "handle": game.handle,
        "name": game.script.name,
        "summary": game.summary,
        "hasMap": game.map is not None,
        "isLive": game.is_live,
        "player": game.player,
        "personHasControls": game.person_has_controls,
        "agentIsWaiting": game.agent_is_waiting,
        "handedBack": game.handed_back,
        "takes": [_take(take) for take in takes],
        "take": transport.take.id,
        "persons": transport.take.persons,
        "notes": [
            {"frame": note.frame, "text": note.text, "isHere": game.is_on_this_take(note)}
            for note in game.notes
        ],
        "frame": transport.frame,
        "frames": transport.frames,
        "fps": timeline.fps,
        "motion": transport.motion,
        "speed": transport.speed,
        "arrived": transport.arrived,
        "plotted": timeline.film.plotted,
        "reads": list(timeline.reads),
        "expressions": transport.expressions,
        "plots": {source: _plot(plot) for source, plot in timeline.film.plots.items()},
        "prints": list(transport.prints),
        "ending": last and last.ending and _ending(last.ending, last.frame),
        "edit": edit and {"files": edit.files, "number": edit.number, "fault": _fault(edit.fault)},
        "failure": _fault(transport.failure),
        "problems": list(filter(None, [timeline.problem, game.journal.problem])),
    }


def _take(take: Take) -> JsonObject:
    return {"id": take.id, "kind": take.kind, "title": take.title, "frames": take.frames}


def _plot(plot: Plot) -> JsonObject:
    columns = [[number, *extent] for number, extent in sorted(plot.columns.items())]
    return {"step": plot.frames_a_column, "columns": columns}


def _ending(ending: Ending, frame: int) -> JsonObject:
    told = {"kind": ending.kind, "frame": frame, "text": ending.describe()}
    return {**(_fault(ending.fault) or {}), **told}


def _fault(fault: Fault | None) -> JsonObject | None:
    if fault is None:
        return None
    source = source_line(fault.path, fault.line)
    return {**fault.to_json(), "text": describe_fault(fault), "source": source}


def _brief(folder: str) -> str:
    home = os.path.expanduser("~")
    return f"~{folder.removeprefix(home)}" if folder.startswith(home + os.sep) else folder
