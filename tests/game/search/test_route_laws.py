"""However a route is rewritten, the game gets the same input."""

from hypothesis import given
from hypothesis import strategies as st

from pixelwright.game.search.routes import to_events
from pixelwright.game.worker.search.wire import Move, cut, length, merged

buttons = st.sampled_from([(), ("KEY_A",), ("KEY_B",), ("KEY_A", "KEY_B")])
routes = st.lists(st.builds(Move, st.integers(1, 3), buttons, buttons), max_size=12)


def frames_of(route):
    """(held, tapped) on each frame."""
    return [(move.held, () if n else move.tap) for move in route for n in range(move.frames)]


@given(routes)
def test_events_say_what_the_moves_do(route):
    held, taps = {}, {}
    for event in to_events(route):
        if "buttons" in event:
            held[event["frame"]] = tuple(event["buttons"])
        for n in range(event.get("times", 1) if "tap" in event else 0):
            taps[event["frame"] + n * event.get("every", 0)] = tuple(event["tap"])
    now = ()
    played = [(now := held.get(frame, now), taps.pop(frame, ())) for frame in range(length(route))]
    assert (played, taps) == (frames_of(route), {})


@given(routes, st.integers(0, 40))
def test_merging_and_cutting_keep_the_frames(route, frames):
    assert frames_of(merged(route)) == frames_of(route)
    assert frames_of(cut(route, frames)) == frames_of(route)[:frames]
