"""With `keep_files: false` a game sees what it would with true, and the disk sees nothing."""

import asyncio
import json
import os
import random
import re
import subprocess
import sys

import pytest

from pixelwright.game.process.game_files import FileRead
from pixelwright.game.process.launch import Launch
from pixelwright.game.process.plan import Capture, Plan
from pixelwright.game.process.pool import Games
from pixelwright.settings import Settings
from tests.game.engine_support import CASES, PATIENT, state, values_of, write_game

WAYS = ["raw", "shelf", "connection", "attach", "backup", "level", "enter"]
OLD = 1_500_000_000
FILES = {"a.txt": "a", "b.txt": "bb", "d/a.txt": "da", "d/e/b.txt": "deb"}
PATHS = [*FILES, "c.txt", "d", "d/e", "n", "n/a.txt", "n/e", "./a.txt", "d/../b.txt", "A.txt"]
CALLS = [
    *("write(P, 'w')", "write(P, 'a')", "write(P, 'x')", "write(P, 'r+')", "Path(P).read_text()"),
    *("Path(P).touch()", "os.truncate(P, 1)", "io.FileIO(P, 'w').write(b'raw')", "os.remove(P)"),
    *("os.mkdir(P)", "os.makedirs(P, exist_ok=True)", "os.rmdir(P)", "shutil.rmtree(P)"),
    *("os.rename(P, Q)", "os.replace(P, Q)", "shutil.move(P, Q)", "shutil.copy(P, Q)"),
    *("shutil.copy2(P, Q)", "shutil.copytree(P, 'copied')", "os.utime(P, (9, 9))"),
    *("sorted(os.listdir(P))", "os.path.isfile(P)", "os.path.relpath(Path(P).resolve(), top)"),
    *("inside(P)", "by_way_of_temporary(P, Q)", "tree()"),
]
# Windows refuses most changes to an open file, and links need a privilege there.
POSIX_CALLS = [
    *("held.append(open(P, 'a+'))", "held.append(open(P))", "use_held()", "use_held()"),
    *("os.link(P, Q)", "os.symlink(os.path.abspath(P), Q)", "os.chmod(P, 0o750)"),
]
# It keeps a replaced file's letter case, and removes a file that a folder then fails to replace.
WRONG_IN_WINE = r"(rename|replace|move|temporary)\(.*A\.txt|replace\('[^.]*',"
OPERATOR = """
import io, json, os, shutil, sys, tempfile
from pathlib import Path
def write(path, mode):
    with open(path, mode) as file: return file.write(str(len(seen))), file.name
def inside(path):
    os.chdir(path)
    try: return os.path.relpath(os.getcwd(), top), write("in.txt", "a"), sorted(os.listdir())
    finally: os.chdir(top)
def by_way_of_temporary(path, other):
    with tempfile.TemporaryDirectory() as folder:
        (shutil.copytree if os.path.isdir(path) else shutil.copy)(path, folder + "/a")
        shutil.move(folder + "/a", other)
def use_held():
    for file in held:
        if file.writable(): file.write("h"); file.flush()
    return [(file.seek(0), file.read()) for file in held]
def about(path):
    if os.path.islink(path): return os.path.relpath(os.readlink(path), top)
    found = os.stat(path)
    return Path(path).read_text(), found.st_mode, found.st_mtime < 1.6e9 and found.st_mtime
def tree():
    walk = os.walk(".")
    return sorted([f, sorted(d), {n: about(os.path.join(f, n)) for n in ns}] for f, d, ns in walk)
seen, home = [], os.getcwd()
for number, calls in enumerate(json.loads(Path("calls.json").read_text())):
    os.chdir(top := os.path.join(home, str(number)))
    held = []
    for call in [*calls, "tree()"]:
        try: found = eval(call)
        # Windows and Wine differ even from each other in the error that they choose.
        except OSError as error: found = "error" if os.name == "nt" else type(error).__name__
        seen.append([number, call, found])
seen = json.dumps(seen, sort_keys=True)
parts = [seen[n : n + 9000] for n in range(0, len(seen), 9000)]
"""


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
        os.utime(folder / name, (OLD, OLD))
    return folder


def contents(folder):
    return {
        path: (path.is_file() and path.read_bytes(), path.stat().st_mtime_ns, path.stat().st_mode)
        for path in folder.rglob("*")
    }


def _random_calls(chance):
    calls = CALLS + POSIX_CALLS * (sys.platform != "win32")
    for _ in range(25):
        call = re.sub(r"\b[PQ]\b", lambda _: repr(chance.choice(PATHS)), chance.choice(calls))
        if not (sys.platform == "win32" and re.search(WRONG_IN_WINE, call)):
            yield call


@pytest.mark.parametrize("seed", range(int(os.environ.get("PIXELWRIGHT_TEST_SEEDS", "1"))))
async def test_random_operations_look_the_same_and_change_nothing(games, tmp_path, seed):
    chance = random.Random(seed)
    sequences = [list(_random_calls(chance)) for _ in range(30)]
    seen = {}
    for keep in (True, False):
        folder = fill(tmp_path / str(keep), {"calls.json": json.dumps(sequences)})
        for number in range(len(sequences)):
            fill(folder / str(number), FILES)
        script = write_game(folder, setup=OPERATOR)
        before = contents(folder)
        [parts] = await games.values(script, "parts", frames=1, keep_files=keep)
        seen[keep] = json.loads("".join(parts))
    for kept, unkept in zip(seen[True], seen[False], strict=True):
        assert unkept == kept, (
            f"{kept} after {[each[1:] for each in seen[True] if each[0] == kept[0]]}"
        )
    assert contents(folder) == before


async def test_each_way_of_writing_works_and_is_not_kept(games_both_ways, tmp_path):
    listings = []
    for keep in (True, False):
        folder = fill(tmp_path / str(keep), {"game.py": (CASES / "unkept_files.py").read_text()})
        before, listing = contents(folder), "[sorted(os.listdir(f)) for f in ('.', '..')]"
        options = {"args": WAYS, "keep_files": keep}
        listings += await games_both_ways.values(folder / "game.py", listing, **options)
    assert listings[0] == listings[1]
    assert {"score.txt", "scores.db", "more.db", "slot.bak", "saves"} < set(listings[1][1])
    assert contents(folder) == before


async def test_native_readers_and_writers_see_unkept_files(games, tmp_path):
    setup = """
        import pathlib, shutil, sqlite3
        pyxel.colors[1] = 0x123456; pyxel.save("art.pyxres"); pyxel.save_pal("art.pyxres")
        pyxel.colors[1] = 0; pyxel.load("art.pyxres")
        shutil.copy(pyxel.__path__[0] + "/examples/assets/umplus_j10r.bdf", "f.bdf")
        font = pyxel.Font("f.bdf"); pyxel.text(0, 0, "a", 1, font)
        address = pathlib.Path("my 100%.db").absolute().as_uri()
        db = sqlite3.connect(address + "?mode=rwc", uri=True)
        db.executescript("create table t(a); insert into t values('attach x as y')")
        db.execute("vacuum into 'v.db'")
        db.cursor().execute("attach database ? as v", ["v.db"])
        try: sqlite3.connect(address + "?mode=ro", uri=True).execute("delete from t")
        except sqlite3.OperationalError as error: refused = str(error)
    """
    script = write_game(tmp_path, setup=setup)
    before = contents(tmp_path)
    attrs = (
        "pyxel.colors[1]",
        "isinstance(font, pyxel.Font)",
        "db.execute('select * from v.t').fetchone()",
        "refused",
    )
    values = await games.values(script, *attrs, keep_files=False)
    assert values == [0x123456, True, ["attach x as y"], "attempt to write a readonly database"]
    assert contents(tmp_path) == before


async def test_a_write_that_cannot_be_redirected_is_refused_by_name(games, tmp_path):
    setup = "type(open(__file__, 'rb', 0))('best.txt', 'w')"
    result = await games.run(write_game(tmp_path, setup=setup), keep_files=False)
    assert "keep_files is false" in result["summary"]
    assert "best.txt" in result["summary"]
    assert os.listdir(tmp_path) == ["game.py"]


async def test_on_linux_a_child_process_cannot_write_either(games, tmp_path):
    ask = "import ctypes; raise SystemExit(ctypes.CDLL(None).syscall(444, None, 0, 1) < 2)"
    if sys.platform != "linux" or await asyncio.to_thread(
        subprocess.call, [sys.executable, "-c", ask]
    ):
        pytest.skip("this kernel has no Landlock")
    setup = "import os; os.system('echo 9 > best.txt')"
    result = await games.run(write_game(tmp_path, setup=setup), keep_files=False)
    assert "best.txt: Permission denied" in result["log"]
    assert os.listdir(tmp_path) == ["game.py"]


async def test_save_states_hold_unkept_files(games_both_ways, tmp_path):
    setup = """
        import os, sqlite3, tempfile
        log, db = open("log.txt", "a", 1), sqlite3.connect("s.db")
        db.execute("create table t(a)")
        note = os.path.join(tempfile.gettempdir(), "note")
    """
    update = """
        print(f, file=log); db.execute("insert into t values(1)"); db.commit()
        for name in ("closed.txt", note):
            with open(name, "a") as file: file.write("x")
    """
    games, script = games_both_ways, write_game(tmp_path, update, setup=setup)
    game = (await games.play(script=script, frames=2, save="s"))["game"]
    look = state(
        "[open(n).read() for n in ('log.txt', 'closed.txt', note)]",
        "db.execute('select count(*) from t').fetchone()",
    )
    for _ in range(2):
        await games.play(game=game, frames=5)
        result = await games.play(game=game, restore="s", frames=1, snapshots=[look])
        assert values_of(result) == [["0\n1\n2\n", "xxx", "xxx"], [3]]
    await games.play(game=game, close=True)
    assert os.listdir(tmp_path) == ["game.py"]


async def test_kept_files_are_named(games, tmp_path):
    setup = """
        import atexit, os, pathlib, sqlite3
        open("read.txt").read(); open("read.txt", "a").close(); os.remove("old.txt")
        pathlib.Path("save.tmp").write_text("1"); os.replace("save.tmp", "save.txt")
        sqlite3.connect("s.db").execute("create table t(a)"); pyxel.screen.save("shot", 1)
        atexit.register(pathlib.Path("last.txt").write_text, "1")
    """
    script = write_game(fill(tmp_path, {"read.txt": "", "old.txt": ""}), setup=setup)
    assert "files_written" not in await games.run(script, keep_files=False)
    result = await games.run(script)
    names = ("old.txt", "save.txt", "s.db", "shot.png", "last.txt")
    assert result["files_written"] == [str(tmp_path / name) for name in names]
    assert "changed old.txt and 4 more on the disk" in result["summary"]


@pytest.mark.parametrize("keep", [True, False])
async def test_given_files_stay_off_the_disk_and_reads_are_recorded(tmp_path, monkeypatch, keep):
    home = fill(tmp_path / "home", {"hidden.txt": "real", "mine.txt": "mine"})
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    setup = """
        import os, pathlib
        home, saves = pathlib.Path.home(), pathlib.Path(pyxel.user_data_dir("Some One", "Game"))
        seen = [(saves / "best").read_text("utf-8"), (home / "hidden.txt").exists()]
        seen.append(open("slot").read()); (home / "mine.txt").read_text()
        for path in (saves / "best", home / "hidden.txt", saves / "other", saves / "tmp"):
            path.write_text("2")
        os.replace(saves / "tmp", "slot")
        seen += [(saves / "best").read_text(), open("slot").read(), sorted(os.listdir(saves))]
    """
    script = write_game(fill(tmp_path / "game", {"slot": "real"}), setup=setup)
    files = {"~/.pyxel/some_one/game/best": "é", "~/hidden.txt": None, "slot": b"1"}
    games = Games(Settings())
    try:
        async with games.open(Launch(script, keep_files=keep, files=files)) as session:
            look = Capture("state", end=True, attrs=["seen"])
            outcome = await session.advance(Plan(1, captures=[look], timeout=PATIENT))
    finally:
        await games.aclose()
    assert outcome.values(0) == [{"seen": ["é", False, "1", "2", "2", ["best", "other"]]}]
    assert outcome.files_read == [
        FileRead("~/.pyxel/some_one/game/best", 2, "é".encode(), rewritten=True),
        FileRead("~/hidden.txt", None, None, rewritten=True),
        FileRead("slot", 1, b"1", rewritten=True),
        FileRead("~/mine.txt", 4, b"mine"),
    ]
    on_disk = {p.name: p.read_text() for p in tmp_path.rglob("*") if p.is_file() and p != script}
    assert on_disk == {"hidden.txt": "real", "mine.txt": "mine", "slot": "real"} | (
        {"other": "2"} if keep else {}
    )
