"""A search's answer in words: what it found, what that covers, and what to try next."""

import json
from collections.abc import Iterator

from pixelwright.game.search.contract import Finding, Proof
from pixelwright.game.search.question import Question
from pixelwright.game.search.report import SearchReport, VariableRange
from pixelwright.game.search.verify import Verified
from pixelwright.wording import counted

_MOST_NAMED = 8


def of_goal(verified: Verified, effort: str) -> str:
    question, report = verified.replayer.searcher.question, verified.report
    goal = f"`{(question.goal or '')[:200]}`"
    if verified.reached and (route := verified.route):
        events = counted(len(route.inputs), "input event")
        live = verified.replayer.live
        replay = "`play` follows `from_here`" if live else "`run` replays it with this seed"
        reached = f"Reached {goal} on frame {route.history.frames - 1} with {events}; {replay}."
        return " ".join([reached, *_of_length(question, report), *_of_locks(verified)])
    missed = of_miss(verified, effort, route_in=", which `inputs` reach")
    if report.impossible:
        return missed
    nearer = "`waypoints`" if question.maximize else "`maximize`, `waypoints`"
    look = "Look at the map, then try" if report.map else "Try"
    more = "a larger `budget`" if verified.replayer.searcher.budget == 0 else "more `seconds`"
    return f"{missed} {look} {nearer} or {more}."


def of_miss(verified: Verified, effort: str, *, route_in: str = "") -> str:
    """Why the goal was not reached, with no word of `explore`'s own fields but `route_in`."""
    question, report = verified.replayer.searcher.question, verified.report
    goal, clues = f"`{(question.goal or '')[:200]}`", list(_clues(verified, route_in))
    tried = f"every input was tried in {_states(report.exact_states)}"
    if report.impossible:
        return " ".join([f"{goal} is impossible{_provisos(question)}: {tried}.", *clues])
    missed = f"{goal} was not reached in {effort}"
    unproved = "which does not prove that it cannot be"
    if report.closed and report.doubts:
        return " ".join(
            [*clues, f"{missed}. {tried.capitalize()}, {unproved}: {report.doubts[0]}."]
        )
    why = f" No proof is possible: {report.doubts[0]}." if report.waits and report.doubts else ""
    return " ".join([*clues, f"{missed}, {unproved}.{why}"])


def _states(count: int) -> str:
    return "its one state" if count == 1 else f"all {count:,} states"


def _provisos(question: Question) -> str:
    given = ("buttons", "moves", "avoid", "waypoints")
    names = [f"`{name}`" for name in given if getattr(question, name)]
    names += ["invariants"] if question.keep else []
    return f" with the given {' and '.join(names)}" if names else ""


def _of_length(question: Question, report: SearchReport) -> Iterator[str]:
    if not question.shortest:
        return
    moves = counted(report.fewest_moves or 0, "move")
    why = f": {report.doubts[0]}" if report.doubts else "; give it more `seconds`"
    if report.shortest:
        yield f"It has {moves}, and no route has fewer."
    elif report.fewest_moves is not None:
        yield f"It has {moves}, the fewest found, which is not proved the shortest{why}."
    else:
        yield f"It is not known to be the shortest{why}."


def _of_locks(verified: Verified) -> Iterator[str]:
    report = verified.report
    if verified.replayer.searcher.question.soft_locks and not report.soft_lock:
        if report.closed and not report.doubts:
            yield f"None of the game's {report.exact_states:,} states is a soft-lock."
        else:
            yield "No soft-lock was found, which does not prove there is none."


def _clues(verified: Verified, route_in: str) -> Iterator[str]:
    """What a missed goal was missing, the most telling first."""
    question, report = verified.replayer.searcher.question, verified.report
    if report.stages < len(question.waypoints):
        waypoint = question.waypoints[report.stages][:200]
        yield f"Waypoint {report.stages + 1}, `{waypoint}`, was never met."
    stuck = [each for each in report.ranges if each.decides and _never_changed(each)]
    if stuck:
        yield f"{_joined([_unchanged(each) for each in stuck[:3]])}."
    best = verified.route.value_of(report.measured) if verified.route else None
    if best is not None:
        yield f"The best `{(report.measured or '')[:200]}` was {best:g}{route_in}."
    places = [r for r in report.ranges if r.position and _is_span(r)]
    spans = [f"`{r.name}` stayed within {r.values[0]:g} to {r.values[1]:g}" for r in places]
    if spans:
        yield f"{_joined(spans)}."
    if report.map and report.map.dead_end:
        at = zip(report.map.position, report.map.dead_end, strict=True)
        where = ", ".join(f"`{name[:60]}` = {value:g}" for name, value in at)
        yield f"The play that got farthest was lost at {where}."


def _never_changed(variable: VariableRange) -> bool:
    return len(set(variable.values)) == 1


def _is_span(variable: VariableRange) -> bool:
    numbers = [value for value in variable.values if isinstance(value, int | float)]
    return len(set(numbers)) == 2


def _unchanged(variable: VariableRange) -> str:
    value = variable.values[0]
    if isinstance(value, bool):
        return f"`{variable.name}` was never {'false' if value else 'true'}"
    return f"`{variable.name}` stayed {json.dumps(value, ensure_ascii=False)}"


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def of_findings(question: Question, findings: list[Finding], effort: str) -> str:
    if findings:
        more = f" {len(findings) - 3} more are in `findings`." if len(findings) > 3 else ""
        messages = " ".join(finding.message for finding in findings[:3])
        return f"Found {counted(len(findings), 'fault')}. {messages}{more}"
    if question.goal or question.maximize:
        return "No invariant broke." if question.invariants else ""
    what = "crash, hang or broken invariant" if question.invariants else "crash or hang"
    return f"No {what} was found in {effort}, which does not prove there is none."


def proof_of(verified: Verified) -> Proof | None:
    report, searcher = verified.report, verified.replayer.searcher
    shortest, question = verified.reached and report.shortest, searcher.question
    if not (shortest or verified.verdict == "impossible"):
        return None
    start = f"frame {searcher.first_frame}" if searcher.origin.frames else "the game's start"
    if question.moves:
        inputs = f"each of the {len(question.moves)} `moves`, in any order and with any waits"
    else:
        buttons = ", ".join(report.buttons) or "the buttons (the game asks about none)"
        inputs = f"every chord of {buttons}, and waiting, on every frame"
    assumed = ["The game's code and files stay as they are."]
    if names := [f"`{name}`" for name in report.left_out[:_MOST_NAMED]]:
        assumed.append(f"Left out of the state, since no update reads them: {', '.join(names)}.")
    if question.avoid or question.keep:
        assumed.append(
            "Play ends where `avoid` holds." if question.avoid else "The invariants hold."
        )
    if question.waypoints:
        assumed.append("The `waypoints` come first, in order.")
    if shortest and not question.moves:
        assumed.append("A move is a frame with any button down.")
    covers = f"Seed {searcher.origin.launch.seed}, from {start}: {inputs}. {' '.join(assumed)}"
    moves = report.fewest_moves if shortest else None
    return Proof(states=report.exact_states, shortest=shortest, moves=moves, covers=covers)
