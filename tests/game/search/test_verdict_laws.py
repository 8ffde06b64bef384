"""No verdict is false: on random games beside a brute-force solver, and on games made to mislead.

`PIXELWRIGHT_TEST_SEEDS=100:900` tries other random games.
"""

import os
from collections import Counter

import pytest

from tests.game.engine_support import write_game
from tests.game.search.brute_force import Solver
from tests.game.search.misleading_games import LONG_WAY_ROUND, NOT_LOCKED, WINNABLE
from tests.game.search.random_games import random_game, source_of

pytestmark = pytest.mark.slow

SEEDS = range(*map(int, os.environ.get("PIXELWRIGHT_TEST_SEEDS", "28:54").split(":")))
BUDGET, BUDGET_FOR_A_PROOF = 2000, 100_000
# State that is not saved, a counter that may be read by name, and time or dice without end.
UNPROVABLE = {"palette", "sound", "alias", "getattr", "globals"}
UNPROVABLE |= {"timer", "period", "late", "clock", "dice"}


def is_restart(old, new):
    return any(old.values) and not any(new.values)


async def falsehoods(explorer, seed, script, tally):
    game = random_game(seed)
    script.write_text(source_of(game), encoding="utf-8")
    question = {"soft_locks": seed % 3 != 1, "shortest": seed % 3 != 0}
    provable = UNPROVABLE.isdisjoint({*game.homes, *game.extras})
    budget = BUDGET_FOR_A_PROOF if provable else BUDGET
    result = await explorer.explore(script, goal="won", budget=budget, **question)
    solver, verdict, proof = Solver(game), result.get("verdict"), result.get("proof")
    fewest = solver.fewest_moves()
    tally[verdict] += 1
    if provable and verdict == "unknown":
        yield f"it should have been decided: {result['summary']}"
    if result["errors"] or any(each["kind"] != "soft_lock" for each in result["findings"]):
        yield result["summary"]
    if verdict == "impossible" and fewest is not None:
        yield f"called impossible, but {fewest} moves win"
    if verdict == "reached" and not solver.after(result["inputs"], result["frames"]).won:
        yield "its route does not win"
    if verdict == "reached" and proof and proof["shortest"]:
        tally["shortest"] += 1
        # `run` can press a key again without a frame in between, which no player can.
        if not solver.fewest_moves(again=True) <= proof["moves"] <= (fewest or proof["moves"]):
            yield f"the shortest route has {fewest} moves, not {proof['moves']}"
    for finding in result["findings"]:
        if finding.get("proved"):
            tally["soft_lock"] += 1
            stuck = solver.after(finding["inputs"], finding["frames"])
            if solver.fewest_moves(stuck, barred=is_restart) is not None:
                yield f"a proved soft-lock has a way out, after {finding['inputs']}"


async def test_verdicts_agree_with_brute_force(explorer, tmp_path):
    tally = Counter()
    wrong = [
        f"game_{seed}.py: {falsehood}"
        for seed in SEEDS
        async for falsehood in falsehoods(explorer, seed, tmp_path / f"game_{seed}.py", tally)
    ]
    print(dict(tally))
    assert not wrong, "\n".join([f"In {tmp_path}:", *wrong])
    assert all(tally[each] for each in ("reached", "impossible", "shortest", "soft_lock")), tally


async def misleading(explorer, folder, case, **question):
    """Searches it, once `run` has shown that its own solution wins."""
    setup = f"g.won, g.n = False, 0\n{case.setup}"
    script = write_game(folder, case.update, draw=case.draw, setup=setup)
    solved = await explorer.run(
        script, case.frames, inputs=case.inputs, until="g.won", random_seed=1, keep_files=False
    )
    assert solved["until_met"], solved["summary"]
    result = await explorer.explore(script, goal="g.won", budget=3000, **question)
    assert not result["errors"], result["summary"]
    return result


@pytest.mark.parametrize("name", WINNABLE)
async def test_a_winnable_game_is_never_called_impossible(explorer, tmp_path, name):
    result = await misleading(explorer, tmp_path, WINNABLE[name])
    assert result["verdict"] != "impossible", result["summary"]


@pytest.mark.parametrize("name", LONG_WAY_ROUND)
async def test_the_long_way_round_is_never_called_shortest(explorer, tmp_path, name):
    result = await misleading(explorer, tmp_path, LONG_WAY_ROUND[name], shortest=True)
    assert result["found"], result["summary"]
    proof = result.get("proof")
    assert not (proof and proof["shortest"] and proof["moves"] > 3), result["summary"]


@pytest.mark.parametrize("name", NOT_LOCKED)
async def test_a_cell_with_a_way_out_is_no_proved_soft_lock(explorer, tmp_path, name):
    result = await misleading(explorer, tmp_path, NOT_LOCKED[name], soft_locks=True)
    assert result["found"], result["summary"]
    assert not any(each.get("proved") for each in result["findings"]), result["summary"]
