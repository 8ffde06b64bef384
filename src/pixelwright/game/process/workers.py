"""Starting and ending a game's processes: forked from a warm one on Linux, spawned elsewhere."""

import asyncio
import contextlib
import errno
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from pixelwright.files import scratch_folder
from pixelwright.game.contract.results import GameFailure, invalid
from pixelwright.game.process.connection import WorkerConnection
from pixelwright.game.process.prints import Log
from pixelwright.game.worker.wire import FRAME_FILE, STACK_FILE

WORKER_FOLDER = Path(__file__).parents[1] / "worker"
_START_SECONDS = 60
_END_SECONDS = 10
_DUMP_SECONDS = 1
_EXHAUSTED = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.ENOMEM, errno.EAGAIN)
_SECRETS = re.compile(
    r"(?i)(MCP_AUTH_|PIXOO_SECRET_|STORAGE_|SUPABASE_|AWS_|CLOUDFLARE_|R2_|S3_|OTEL_.*HEADERS)"
)


def game_environment(environment: Mapping[str, str]) -> dict[str, str]:
    kept = {name: value for name, value in environment.items() if not _SECRETS.match(name)}
    return {
        # Their threads would make a fork unsafe, and their buffers count against the memory limit.
        **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
        **kept,
        "PYTHONHASHSEED": "0",
        "RUST_BACKTRACE": "0",
        # No such driver exists, so SDL starts no audio thread.
        "SDL_AUDIODRIVER": "none",
        "SDL_NO_SIGNAL_HANDLERS": "1",
    }


def _make_folder() -> Path:
    """With the files that a worker needs. The cache serves if the temporary disk cannot."""
    problems = []
    for find_parent in (tempfile.gettempdir, scratch_folder):
        folder = parent = None
        try:
            parent = find_parent()
            folder = Path(
                os.path.realpath(tempfile.mkdtemp(prefix="pixelwright-game-", dir=parent))
            )
            (folder / FRAME_FILE).write_bytes(bytes(8))
            (folder / STACK_FILE).touch()
        except OSError as error:
            problems.append(f"{parent}: {error.strerror}" if parent else str(error.strerror))
            if folder:
                shutil.rmtree(folder, ignore_errors=True)
        else:
            return folder
    raise invalid(
        f"No folder could be made for the game to run in ({'; '.join(problems)}).",
        hint="Free some space, or set TMPDIR to a folder that can be written.",
    )


class Worker:
    """One game's processes, with their folder and their log."""

    def __init__(self) -> None:
        self.folder = _make_folder()
        self.log = Log()
        self.link = WorkerConnection()
        # The sessions that still need it: a live game, and its save states.
        self.users = 0

    def kill(self, link: WorkerConnection) -> None:
        """End one process and its process group."""
        raise NotImplementedError

    def kill_stuck(self, link: WorkerConnection) -> None:
        """Likewise, with its stack left in its folder."""
        self.kill(link)

    async def close(self) -> None:
        """End them all, and wait until they are gone."""
        raise NotImplementedError

    async def _ready(self) -> bool:
        try:
            async with asyncio.timeout(_START_SECONDS):
                event = await self.link.receive()
        except TimeoutError:
            return False
        self.link.pid = event.fields["pid"] if event else 0
        return event is not None


def _cannot_start(python: str, said: str) -> GameFailure:
    last = said.strip().rpartition("\n")[2][:300] or "It gave no answer."
    if any(os.strerror(code) in last for code in _EXHAUSTED):
        return invalid(
            f"The machine has no room to start a game. {last}",
            hint="Free some disk space or memory, or close other programs, and try again.",
        )
    return invalid(
        f"{python} cannot run games. {last}",
        path=python,
        hint=f"Name a Python 3.11 or later, with Pyxel: `{python} -m pip install -U pyxel`.",
    )


def _command(python: str, *arguments: object) -> list[str]:
    return [python, str(WORKER_FOLDER / "__main__.py"), *map(str, arguments)]


class Zygote:
    """A process that has imported Pyxel and the worker, and forks on request."""

    def __init__(self, python: str, environment: Mapping[str, str]) -> None:
        if sys.platform != "linux":
            raise NotImplementedError("Games are forked only on Linux.")
        self.python: str = python
        self.socket: socket.socket
        self.socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        # No file, since the disk may be what is wrong. Unread, it must not hold the process up.
        self._errors: socket.socket
        self._errors, prints = socket.socketpair(type=socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
        try:
            self._process: subprocess.Popen[bytes] = subprocess.Popen(
                _command(python, "fork", theirs.fileno()),
                stdin=subprocess.DEVNULL,
                stdout=prints.fileno(),
                stderr=prints.fileno(),
                pass_fds=[theirs.fileno()],
                cwd="/",
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            self.socket.close()
            self._errors.close()
            raise _cannot_start(python, f"{error.strerror}.") from None
        finally:
            theirs.close()
            prints.close()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def last_words(self) -> str:
        try:
            return self._errors.recv(2**16, socket.MSG_PEEK).decode("utf-8", "replace")
        except OSError:
            return ""

    def close(self) -> None:
        """The games that it forked live on."""
        self.socket.close()
        self._process.kill()
        self._process.wait()
        self._errors.close()


class ForkedWorker(Worker, asyncio.Protocol):
    """As a protocol, it is the line to the keeper, which reports exits and kills when let go."""

    def __init__(self) -> None:
        super().__init__()
        self._links: list[WorkerConnection] = []
        self._exits: dict[int, int] = {}
        self._reports = b""
        self._lifeline: asyncio.Transport | None = None
        self._log_pipe: asyncio.BaseTransport | None = None
        self._gone = asyncio.Event()

    async def start(self, zygote: Zygote) -> None:
        if sys.platform == "win32":
            raise NotImplementedError("Windows has no fork.")
        loop = asyncio.get_running_loop()
        with contextlib.ExitStack() as theirs:
            self.link, control = await self.new_link()
            theirs.enter_context(control)
            lifeline, keepers = socket.socketpair()
            theirs.enter_context(keepers)
            self._lifeline, _ = await loop.create_unix_connection(lambda: self, sock=lifeline)
            reading, log = os.pipe()
            theirs.callback(os.close, log)
            pipe = os.fdopen(reading, "rb", buffering=0)
            self._log_pipe, _ = await loop.connect_read_pipe(lambda: self.log, pipe)
            passed = [control.fileno(), log, keepers.fileno()]
            with contextlib.suppress(OSError):
                socket.send_fds(zygote.socket, [os.fsencode(self.folder)], passed)
        if not await self._ready():
            raise _cannot_start(zygote.python, self.log.take() or zygote.last_words())
        self.match_exits()

    async def new_link(self) -> tuple[WorkerConnection, socket.socket]:
        """A link, and the socket for the process at its other end."""
        ours, theirs = socket.socketpair()
        link = WorkerConnection(ours)
        self._links = [*(each for each in self._links if not each.exited), link]
        await asyncio.get_running_loop().create_unix_connection(lambda: link, sock=ours)
        return link, theirs

    def data_received(self, data: bytes) -> None:
        *lines, self._reports = (self._reports + data).split(b"\n")
        self._exits.update((int(pid), int(code)) for pid, code in map(bytes.split, lines))
        self.match_exits()

    def match_exits(self) -> None:
        for link in self._links:
            if link.pid in self._exits:
                link.process_exited(self._exits[link.pid])
        if all(link.pid or link.exited for link in self._links):
            self._exits.clear()

    def connection_lost(self, exc: Exception | None) -> None:
        self._gone.set()
        for link in self._links:
            # Only if the keeper itself was killed is anything left to kill.
            if self._lifeline:
                self.kill(link)
            link.process_exited(None)

    def kill(self, link: WorkerConnection) -> None:
        if sys.platform == "win32":
            raise NotImplementedError("Windows has no fork.")
        if link.pid and not link.exited:
            for send in (os.killpg, os.kill):
                with contextlib.suppress(ProcessLookupError):
                    send(link.pid, signal.SIGKILL)

    def kill_stuck(self, link: WorkerConnection) -> None:
        if sys.platform != "win32" and link.pid and not link.exited:
            with contextlib.suppress(ProcessLookupError):
                os.kill(link.pid, signal.SIGUSR2)
            # The game may have taken that signal for itself.
            asyncio.get_running_loop().call_later(_DUMP_SECONDS, self.kill, link)

    async def close(self) -> None:
        lifeline, self._lifeline = self._lifeline, None
        keeper_died = self._gone.is_set()
        try:
            if lifeline and not self._gone.is_set():
                with contextlib.suppress(OSError):
                    lifeline.write_eof()
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_END_SECONDS):
                        await self._gone.wait()
            if keeper_died or not self.link.pid or not lifeline:
                shutil.rmtree(self.folder, ignore_errors=True)
        finally:
            for connection in (lifeline, self._log_pipe, *self._links):
                if connection:
                    connection.close()


class SpawnedWorker(Worker, asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        super().__init__()
        self._process: asyncio.SubprocessTransport | None = None
        self._gone = asyncio.Event()

    async def start(self, python: str, environment: Mapping[str, str]) -> None:
        try:
            self._process, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: self,
                *_command(python, "spawn", os.getpid(), self.folder),
                cwd=self.folder.anchor,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            raise _cannot_start(python, f"{error.strerror}.") from None
        stdin = self._process.get_pipe_transport(0)
        assert stdin is not None
        self.link.connection_made(stdin)
        if not await self._ready():
            self.kill(self.link)
            await self.log.caught_up()
            raise _cannot_start(python, self.log.take())

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        (self.link if fd == 1 else self.log).data_received(data)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd:
            (self.link if fd == 1 else self.log).connection_lost(exc)

    def process_exited(self) -> None:
        self.kill(self.link)
        self._gone.set()
        self.link.process_exited(self._process.get_returncode() if self._process else None)

    def kill(self, link: WorkerConnection) -> None:
        if self._process and not self._gone.is_set():
            with contextlib.suppress(ProcessLookupError, PermissionError):
                if sys.platform == "win32":
                    # Its job object takes its children with it.
                    self._process.kill()
                else:
                    os.killpg(self._process.get_pid(), signal.SIGKILL)

    async def close(self) -> None:
        self.kill(self.link)
        try:
            if self._process:
                await self._gone.wait()
        finally:
            if self._process:
                self._process.close()
            shutil.rmtree(self.folder, ignore_errors=True)
