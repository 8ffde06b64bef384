"""`save_as`: what was just played, written as a playtest."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from pixelwright.errors import InvalidOutputPath
from pixelwright.files import confine, write_atomically, write_output
from pixelwright.game.contract.results import Fault, GameFailure, invalid, unwritten
from pixelwright.game.playtests.file import (
    SUFFIX,
    USUAL_TIMEOUT,
    Assignment,
    Playtest,
    StoredCall,
    has_playtest_name,
    is_replaceable,
    stored,
)
from pixelwright.game.playtests.history import folder_of, with_drops
from pixelwright.game.playtests.replay import Verdict, judge, last_screen, replay
from pixelwright.game.playtests.save_files import save_files
from pixelwright.game.process.game_files import FileRead
from pixelwright.game.process.launch import output_path
from pixelwright.game.process.plan import Change, History
from pixelwright.game.process.pool import Games
from pixelwright.pixels.write.png import encode_png
from pixelwright.settings import Settings

# A test machine may be this many times slower than the one that recorded.
_SLOWER = 10


class _Saving(Protocol):
    """The part of a result that tells what became of `save_as`."""

    ok: bool
    errors: list[Fault]
    playtest: str | None

    def add(self, sentence: str) -> None: ...


def playtest_path(save_as: str, settings: Settings) -> Path:
    """Call it before playing, so that a wrong path costs nothing. Raises `GameFailure`."""
    path = output_path(save_as, "save_as", settings)
    if not has_playtest_name(path.name):
        example = f"{path.name.partition('.')[0] or 'level1'}{SUFFIX}"
        raise invalid(f"`save_as` should be named like {example}, or no test run will find it.")
    if not is_replaceable(path):
        message = f"{path} exists and is not a playtest that can be replaced, so it is left alone."
        raise invalid(message, path=path, hint="Choose another name.")
    return path


async def save_playtest(
    save_as: str,
    history: History,
    games: Games,
    result: _Saving,
    *,
    expect: Sequence[str] = (),
    invariants: Sequence[str] = (),
    golden: bool | None = None,
    failing: bool = False,
    files_read: Sequence[FileRead] | None = None,
) -> None:
    """Write it, having replayed it to see that it passes, and tell `result` how that went.

    `failing` says that the history ends in a crash, a hang or a failed check: the test is for
    the day when that is mended. By default only a test with no checks has a golden picture.
    `files_read` are those of the play itself. Without them, a replay shows which it reads.
    """
    try:
        path = playtest_path(save_as, games.settings)
        if files_read is None:
            files_read = await _files_read(history, games)
        saves = save_files(files_read, history.launch.script, crashed=failing)
        playtest = _record(history, folder_of(path), saves, expect, invariants, failing=failing)
        outlook, picture = "It fails until the game is mended.", None
        if not failing:
            report, verdict = await replay(playtest, folder_of(path), games), Verdict(path)
            judge(playtest, report, verdict)
            outlook = (
                "It passes." if verdict.passed else f"Replayed, it fails: {verdict.problems[0]}"
            )
            wanted = not (expect or invariants) if golden is None else golden
            if wanted and verdict.passed and (screen := last_screen(report)):
                picture = encode_png(screen.indexed())
                playtest = playtest.model_copy(update={"golden": f"{path.stem}.png"})
        write_playtest(path, playtest, picture, games.settings)
    except GameFailure as failure:
        result.ok = False
        result.errors.append(failure.fault)
        result.add(failure.fault.message)
    else:
        result.playtest = str(path)
        result.add(f"Saved {path.name}{', with a golden picture' if picture else ''}. {outlook}")
        for sentence in _about_saves(saves):
            result.add(sentence)


def timeout_for(history: History) -> int:
    """Long enough for a slow machine to replay it."""
    return max(USUAL_TIMEOUT, min(math.ceil(_SLOWER * history.seconds), 86_400))


async def _files_read(history: History, games: Games) -> Sequence[FileRead]:
    async with games.open(replace(history.launch, keep_files=False)) as session:
        return (await session.advance(history.plan())).files_read


def _about_saves(saves: Sequence[FileRead]) -> Iterator[str]:
    if held := [file.path for file in saves if file.content is not None]:
        yield f"It carries the save files {', '.join(held[:5])}."
    if left := [file.path for file in saves if _too_large(file)]:
        yield f"{left[0]} is too large to carry, so the test depends on this machine's copy."


def _too_large(file: FileRead) -> bool:
    return file.size is not None and file.content is None


def _record(
    history: History,
    folder: Path,
    saves: Sequence[FileRead],
    expect: Sequence[str],
    invariants: Sequence[str],
    *,
    failing: bool,
) -> Playtest:
    launch = history.launch
    script = _relative(launch.script, folder)
    # What lies in the project moves with it; anything else stays where it is.
    project = folder.joinpath(*[".."] * Path(script).parts.count("..")).resolve()

    def portable(path: Path) -> str:
        inside = path.parent.resolve().is_relative_to(project) and project != project.parent
        return _relative(path, folder) if inside else path.as_posix()

    contents = {file.path: file.content for file in saves if not _too_large(file)}
    files = {name: stored(content) for name, content in (contents | dict(launch.files)).items()}
    assignments, calls = _changes(history)
    return Playtest(
        format=2 if calls or files else 1,
        script=script,
        args=list(launch.args),
        python=portable(launch.python) if launch.python else None,
        seed=launch.seed,
        frames=history.frames,
        timeout=USUAL_TIMEOUT if failing else timeout_for(history),
        expect=list(dict.fromkeys(expect)),
        invariants=list(invariants),
        set=assignments,
        call=calls,
        files=files,
        inputs=with_drops(history.inputs, lambda name: portable(Path(name))),
    )


def _changes(history: History) -> tuple[list[Assignment], list[StoredCall | Assignment]]:
    """A frame's `set`s come before its `call`s, so one that came after a call goes with those."""
    assignments: list[Assignment] = []
    calls: list[StoredCall | Assignment] = []
    for change in history.changes:
        if not isinstance(change, Change):
            calls.append(StoredCall(frame=change.frame, statement=change.source))
        elif calls and calls[-1].frame == change.frame:
            calls.append(Assignment(**vars(change)))
        else:
            assignments.append(Assignment(**vars(change)))
    return assignments, calls


def _relative(path: Path, folder: Path) -> str:
    try:
        # The file itself may be a link, as an environment's interpreter is.
        return Path(os.path.relpath(path.parent.resolve() / path.name, folder)).as_posix()
    except ValueError:
        # On another drive.
        return path.as_posix()


def write_playtest(
    path: Path, playtest: Playtest, picture: bytes | None, settings: Settings
) -> None:
    """In one step, so that nothing can leave half a file. Raises `GameFailure`."""
    try:
        if picture and playtest.golden:
            golden = confine(folder_of(path) / playtest.golden, settings.roots, "save_as")
            write_output(golden, picture, "png")
        write_atomically(path, playtest.to_text().encode("utf-8", "backslashreplace"))
    except (OSError, InvalidOutputPath) as error:
        reason = f"Cannot write {path}: {error.strerror}." if isinstance(error, OSError) else error
        raise unwritten(f"save_as: {reason}", path) from None
