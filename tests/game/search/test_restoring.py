"""Going back to a saved state is the same as replaying, in every game that comes with Pyxel."""

import random
from pathlib import Path

import pytest

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.process.launch import Launch
from pixelwright.game.process.plan import Capture, GameCall, Plan
from pixelwright.game.search.question import Question
from pixelwright.game.search.routes import to_events
from pixelwright.game.worker.search.wire import ALWAYS_DRAWS, Move, length
from tests.game.engine_support import EXAMPLES, PATIENT

# The launcher leaves by `pyxel.reset`, and the synthesizer keeps its state in Pyxel's tones.
# Neither is followed, and a search of either says so instead of giving a proof.
NOT_FOLLOWED = ("17_app_launcher", "14_synthesizer")
BUNDLED = [*sorted(EXAMPLES.glob("*.py")), *sorted(EXAMPLES.glob("apps/*.pyxapp"))]
BUNDLED = [path for path in BUNDLED if path.stem not in NOT_FOLLOWED]
ARROWS = ("KEY_LEFT", "KEY_RIGHT", "KEY_RIGHT", "KEY_UP", "KEY_DOWN")
# Between them, these start every game.
STARTS = ("KEY_RETURN", "KEY_SPACE", "KEY_Z", "GAMEPAD1_BUTTON_A", "MOUSE_BUTTON_LEFT")
WANDERING = Path(__file__).with_name("wandering.py").read_text(encoding="utf-8")
# The worker imports only its own modules, so the command is lent to one of them.
LEND = GameCall(
    0,
    f"exec({WANDERING!r}, vars(__import__('sys').modules['_pixelwright_worker.search.wire']))",
)


def random_route(seed):
    chance = random.Random(seed)
    return [
        Move(
            chance.randint(1, 6),
            held=(chance.choice(ARROWS),),
            tap=(STARTS[number % len(STARTS)],),
            mouse=(chance.randrange(128), chance.randrange(128)),
        )
        for number in range(15)
    ]


async def seen_after(session):
    captures = [Capture("screen", end=True), Capture("state", end=True)]
    # What only the drawing can tell is not saved: old pixels, and the dither.
    wipe = [GameCall(0, "pyxel.dither(1); pyxel.cls(0)")]
    outcome = await session.advance(Plan(2, (), wipe, captures, timeout=PATIENT, thorough=False))
    assert outcome.ending is None
    return outcome.frame, outcome.values(1), outcome.screens(0)


@pytest.mark.parametrize("script", BUNDLED, ids=lambda path: path.stem)
async def test_a_game_that_strays_and_is_restored_ends_as_one_that_is_replayed(pool, script):
    launch, route = Launch(script, seed=7, keep_files=False), random_route(script.name)
    inputs = [InputEvent.model_validate(event, strict=False) for event in to_events(route)]
    loading = Plan(0, timeout=PATIENT, thorough=False)
    async with pool.open(launch) as session:
        await session.command("search.commands.prepare", timeout=PATIENT)
        await session.advance(Plan(0, changes=[LEND], timeout=PATIENT))
        first = session.frame
        request = {"question": vars(Question()), "origin": loading.to_json(), "route": route}
        request |= {"seed": 1, "care": ALWAYS_DRAWS, "banned": [], "rival": False}
        wandered = await session.command("search.wire.wander", request, timeout=PATIENT)
        restored = await seen_after(session)
    async with pool.open(launch) as session:
        await session.advance(loading)
        await session.advance(Plan(length(route), inputs, timeout=PATIENT, thorough=False))
        replayed = await seen_after(session)
    assert restored == replayed
    assert wandered.result["stops"] == []
    # Only one that calls `flip` has played a frame on loading, and may have state on its stack.
    assert first or wandered.result["new_runs"] == 0
