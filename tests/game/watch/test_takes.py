"""Laws of takes, of the person's controller, and of plots."""

from itertools import pairwise
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.process.launch import Launch
from pixelwright.game.process.plan import History
from pixelwright.game.watch.controller import Controller
from pixelwright.game.watch.film import MOST_COLUMNS, Film, Plot, Shot
from pixelwright.game.watch.take import Take

HELD = st.lists(st.sampled_from(["KEY_A", "KEY_B"]), unique=True)
FRAMES = st.lists(st.none() | st.builds(lambda held: {"buttons": held}, HELD), max_size=12)


@given(st.lists(st.tuples(st.integers(1, 40), FRAMES), max_size=4))
def test_a_branch_is_the_same_up_to_its_frame_and_leaves_the_take_alone(rewinds):
    taps = InputEvent(frame=1, tap=["KEY_C"], every=3)
    take = Take("agent", "", History(Launch(Path("game.py")), 10, (taps,)))
    for frames, added in rewinds:
        frames, before = min(frames, take.frames), take.inputs(0, 99)
        branch = take.branch("", frames)
        for event in added:
            branch.add_frame(event)
        own = [{"frame": frames + n, **event} for n, event in enumerate(added) if event]
        assert branch.inputs(0, 99) == take.inputs(0, frames) + own
        assert take.inputs(0, 99) == before
        assert frames <= branch.frames_shared_with(take) == take.frames_shared_with(branch)
        replayed = Take("agent", "", branch.history(branch.frames))
        assert replayed.frames_shared_with(branch) == branch.frames == frames + len(added)
        take = branch


@given(st.lists(st.tuples(HELD, st.booleans()), max_size=20))
def test_the_game_sees_every_press_however_brief(changes):
    controller, seen = Controller(), []
    for held, frame_passes in changes:
        controller.move(InputEvent(frame=0, buttons=held))
        seen += [controller.next_event(()) for _ in range(frame_passes)]
    seen += [controller.next_event(()) for _ in changes]

    def edges(key, sets):
        downs = [False, *(key in held for held in sets)]
        return sum(was != now for was, now in pairwise(downs))

    for key in ("KEY_A", "KEY_B"):
        told = [event["buttons"] for event in seen if event and "buttons" in event]
        assert edges(key, told) == edges(key, [held for held, _ in changes])


def test_clicks_between_two_frames_each_keep_their_place():
    controller = Controller()
    for x in (1, 2):
        controller.move(InputEvent(frame=0, mouse_pos=(x, 0), buttons=["MOUSE_BUTTON_LEFT"]))
        controller.move(InputEvent(frame=0, buttons=[]))
    controller.move(InputEvent(frame=0, mouse_pos=(3, 0)))
    places = [controller.next_event(["mouse_x"]).get("mouse_pos") for _ in range(5)]
    assert places == [[1, 0], None, [2, 0], None, [3, 0]]


@given(st.dictionaries(st.integers(0, 10**6), st.integers(-99, 99), min_size=1))
def test_a_plot_stays_small_and_loses_no_extreme(values):
    plot = Plot()
    for frame, value in values.items():
        plot.add(frame, value)
    assert max(plot.columns) < MOST_COLUMNS
    for number, extent in plot.columns.items():
        own = [value for frame, value in values.items() if frame // plot.frames_a_column == number]
        assert extent == (min(own), max(own))


def test_a_film_keeps_the_newest_pictures_that_fit():
    shots = [Shot(frame, {"values": {}}, bytes(500)) for frame in range(50)]
    film = Film(10 * shots[0].weight)
    for shot in [*shots, shots[45]]:
        film.add(shot)
    assert (sorted(film.shots), film.plotted) == (list(range(40, 50)), 50)
