"""Each distinct fault is found once, shrunk, and replays."""

import sys

import pytest

from tests.game.engine_support import CASES, line_of, write_game

SHOOTER = CASES / "buggy_shooter.py"
INVARIANTS = ["0 <= x <= 112", "len(bullets) < 50"]


async def hunt(explorer, script, count, budget=1000, **arguments):
    result = await explorer.explore(script, budget=budget, **arguments)
    assert len(result["findings"]) == count, result["summary"]
    assert (result["found"], result["ok"]) == (True, False)
    return result


async def test_the_shooters_crash_and_breaches_are_each_a_few_events(explorer):
    result = await hunt(explorer, SHOOTER, 3, 30_000, invariants=INVARIANTS)
    crash, *breaches = result["findings"]
    assert "ZeroDivisionError" in crash["message"]
    assert crash["line"] == line_of(SHOOTER, "10 // len")
    assert (await explorer.replay(SHOOTER, result, crash))["exit_status"] == "crashed"
    assert sorted(each["expr"] for each in breaches) == INVARIANTS
    for breach in breaches:
        replayed = await explorer.replay(SHOOTER, result, breach, invariants=[breach["expr"]])
        assert [(c["passed"], c["frame"]) for c in replayed["checks"]] == [(False, breach["frame"])]
    assert max(len(each["inputs"]) for each in result["findings"]) <= 3


async def test_faults_of_every_kind_are_told_apart(explorer):
    faults = ["index", "key", "segfault", "exit", "sleep"]
    result = await hunt(explorer, "faulty.py", 4, args=faults)
    said = " ".join(each["message"] for each in result["findings"])
    death = "access violation" if sys.platform == "win32" else "SIGSEGV"
    assert [w for w in ("IndexError", "KeyError", death, "code 3") if w not in said] == []


@pytest.mark.slow
async def test_a_hang_is_a_finding(explorer):
    result = await hunt(explorer, "faulty.py", 1, 200, args=["hang"])
    [hang] = result["findings"]
    assert (hang["kind"], hang["path"].endswith("faulty.py")) == ("hang", True)
    replayed = await explorer.replay("faulty.py", result, hang, args=["hang"], timeout=1)
    assert (replayed["exit_status"], replayed["frame_count"]) == ("timeout", hang["frame"])


async def test_a_sound_game_has_no_findings(explorer):
    result = await explorer.explore("faulty.py", invariants=["0 <= x <= 9"], budget=1000)
    assert (result["ok"], result["found"], result["findings"]) == (True, False, [])
    assert "does not prove" in result["summary"]


@pytest.mark.parametrize("where", ["setup", "update"])
async def test_a_game_that_fails_without_input_says_so(explorer, where, tmp_path):
    script = write_game(tmp_path, **{where: "1 / 0"})
    result = await explorer.explore(script, budget=100)
    assert not result["ok"]
    assert "ZeroDivisionError" in result["summary"]
