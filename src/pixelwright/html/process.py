"""The browser as a process tree that cannot outlive ours. Platform differences end here."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from pixelwright.html.devtools import Connection
from pixelwright.html.profile import Profile
from pixelwright.models import JsonObject

_SECONDS_TO_EXIT = 2

# Chromium wants its pipes on descriptors 3 and 4. The shell moves them there, then waits on a
# third pipe that only this process holds open. Once that closes, even by SIGKILL, it kills its
# process group, so that a browser too stuck to notice goes as well.
_KEEPER = """
exec 3<&0 4>&1 5<&2 </dev/null >"$1" 2>&1
shift
"$@" 5<&- &
exec 3<&- 4>&-
read -r nothing <&5
kill -s KILL 0
"""


class BrowserProcess:
    def __init__(self, program: Path, flags: Sequence[str], preferences: JsonObject) -> None:
        with ExitStack() as undo, ExitStack() as theirs:
            self._profile = Profile(preferences)
            undo.callback(self._profile.remove)
            (their_commands, commands), (replies, their_replies) = os.pipe(), os.pipe()
            their_lifeline, self._lifeline = os.pipe()
            pipes = (their_commands, their_replies, their_lifeline)
            for our_end, their_end in zip((commands, replies, self._lifeline), pipes, strict=True):
                undo.callback(os.close, our_end)
                theirs.callback(os.close, their_end)
            profile = f"--user-data-dir={self._profile.folder}"
            command = [str(program), "--remote-debugging-pipe", profile, *flags]
            self._child = _spawn(command, self._profile, *pipes)
            undo.pop_all()
        self.connection = Connection(commands, replies)

    def descendants(self) -> list[psutil.Process]:
        try:
            return list(psutil.Process(self._child.pid).children(recursive=True))
        except psutil.Error:
            return []

    def last_words(self) -> str:
        """The log's most telling line, for a browser that would not start."""
        try:
            lines = self._profile.log.read_text("utf-8", "replace").strip().splitlines()
        except OSError:
            return ""
        fatal = [line.partition("] ")[2] for line in lines if ":FATAL:" in line]
        return "".join(fatal[:1] or lines[-1:])[:300]

    async def aclose(self) -> None:
        """Ask the browser to exit, so that it tidies up, and then make sure."""
        family = self.descendants()
        self.connection.close()
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.connection.ended.wait(), _SECONDS_TO_EXIT)
        finally:
            os.close(self._lifeline)
            await asyncio.to_thread(self._bury, family)

    def _bury(self, family: list[psutil.Process]) -> None:
        for member in family:
            with suppress(psutil.Error):
                member.kill()
        try:
            self._child.wait(0 if sys.platform == "win32" else _SECONDS_TO_EXIT)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()
        self._profile.remove()


def _spawn(
    command: list[str], profile: Profile, commands: int, replies: int, lifeline: int
) -> subprocess.Popen[bytes]:
    # Crash dumps would go to the user's own Chrome folder.
    environment = {**os.environ, "BREAKPAD_DUMP_LOCATION": str(profile.folder)}
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(descriptor) for descriptor in (commands, replies)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        with profile.log.open("wb") as log:
            return subprocess.Popen(
                [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
                startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
                creationflags=subprocess.CREATE_NO_WINDOW,
            )
    return subprocess.Popen(
        ["/bin/sh", "-c", _KEEPER, "pixelwright-browser", profile.log, *command],
        stdin=commands,
        stdout=replies,
        stderr=lifeline,
        env=environment,
        start_new_session=True,
    )
