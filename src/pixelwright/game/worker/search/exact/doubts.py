"""Why having tried every input in every state may still prove nothing."""

from collections.abc import Iterator

from ..play.simulator import Simulator
from ..state.snapshots import STATELESS_MODULES

# Those whose state is saved, or is looked for below.
_KNOWN_MODULES = STATELESS_MODULES | {"random", "numpy", "os", "__future__", "csv", "tomllib"}
_CLOCKS = frozenset(("frame_count", "play_pos"))
# Ways to state that lies outside the game's objects: when read, when assigned, and at all.
_OUTSIDE = frozenset(
    (
        *("getenv", "putenv", "modules", "__import__", "id", "getpid", "system", "popen"),
        *("stdin", "getrefcount", "__subclasses__", "fork", "set_btn", "set_btnv"),
        *("set_mouse_pos", "set_input_text", "set_dropped_files", "stat", "getmtime"),
    )
)
_UNSAVED_FIELDS = frozenset(
    ("__class__", "__code__", "__defaults__", "__kwdefaults__", "__bases__", "__dict__", "imgsrc")
)
_ANYWHERE = frozenset(("__del__", "environ", "eval", "exec", "_getframe", "set_btn"))
# Pyxel keeps these for the game, and they are neither saved nor in a state's key.
_PYXELS_OWN = frozenset(
    ("colors", "sounds", "musics", "channels", "tones", "sound", "music", "channel", "resize")
)


def reads_frame_count(simulator: Simulator) -> bool:
    uses = simulator.usage.uses
    return bool(uses.reads & (_CLOCKS | uses.clocks))


def doubts_about_game(simulator: Simulator) -> Iterator[str]:
    files, uses = simulator.files, simulator.usage.uses
    yield from simulator.snapshots.doubts()
    own = {part for name in simulator.game.program.modules() for part in name.split(".")}
    for package in sorted(files.packages - _KNOWN_MODULES - own):
        yield f"it imports `{package}`, which may keep state of its own"
    # A game's own `id` or `stat` is a variable like any other.
    used = (uses.reads - files.assigned) & _OUTSIDE
    used |= uses.writes & _UNSAVED_FIELDS | files.identifiers & _ANYWHERE
    for name in sorted(used):
        yield f"it uses `{name}`, whose effects are not followed"
    aliases = {name for package, name in files.imports if package == "pyxel"}
    if aliases & uses.beyond_fields:
        yield "it looks things up in `pyxel` by name"
    if simulator.snapshots.reads_screen:
        yield "it reads the screen"
    if "visible_text" in uses.reads:
        yield "`visible_text` depends on the screen's pixels"
    kept = {name for owner, name in uses.fields if owner in aliases}
    for name in sorted(
        (kept | (uses.reads - files.assigned if "" in aliases else set())) & _PYXELS_OWN
    ):
        yield f"it uses `pyxel.{name}` as it plays, which is not saved"
    if simulator.strayed:
        yield "a replay did not repeat what was played"
    if simulator.judge.has_problems:
        yield "an expression never had a value"
