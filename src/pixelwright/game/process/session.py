"""One game in one process, paused between commands."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from pixelwright.errors import InternalError
from pixelwright.game.contract.results import Check, Fault
from pixelwright.game.process.connection import Event, WorkerConnection
from pixelwright.game.process.game_files import FileLedger
from pixelwright.game.process.launch import Launch, find_entry, unpack_app_in_thread
from pixelwright.game.process.outcome import Collector, Ending, PlayOutcome
from pixelwright.game.process.plan import Plan
from pixelwright.game.process.post_mortem import explain_death, frames_completed
from pixelwright.game.process.workers import ForkedWorker, Worker
from pixelwright.game.worker.wire import Json
from pixelwright.progress import in_thread_if

# A worker that has not noticed its time limit by then is stuck in native code, and is killed.
_KILL_AFTER_SECONDS = 0.75
# One that has noticed is writing its report, perhaps on a busy machine.
_REPORT_SECONDS = 5
_CHORE_SECONDS = 30


@dataclass
class CommandReply:
    """`result` is None if the game ended under the command; the session's `ending` says how."""

    result: Any = None
    events: list[Event] = field(default_factory=list)
    log: str = ""


def _as_json(content: str | bytes | None) -> str | None:
    """One character for each byte."""
    data = content.encode("utf-8", "surrogatepass") if isinstance(content, str) else content
    return None if data is None else data.decode("latin-1")


class GameSession:
    def __init__(
        self,
        worker: Worker,
        link: WorkerConnection,
        launch: Launch,
        memory_mb: int,
        release: Callable[[Worker], Awaitable[None]],
    ) -> None:
        self.launch, self._memory_mb = launch, memory_mb
        # Completed frames.
        self.frame = 0
        self.fps = 30
        self.ending: Ending | None = None
        self.files = FileLedger()
        self._worker, self._link, self._release = worker, link, release
        self._closed = self._aborted = False
        worker.users += 1

    @property
    def alive(self) -> bool:
        """Whether it can still be asked things, as it can after an exception or a quit."""
        return not (self._closed or self._aborted or self._link.exited)

    def frames_so_far(self) -> int:
        """Completed frames, even in the middle of a command."""
        return frames_completed(self._worker.folder)

    async def begin(self) -> None:
        launch, unpacked = self.launch, None
        if launch.is_app:
            folder = self._worker.folder / "app"
            entry = await unpack_app_in_thread(launch.script, folder)
            unpacked = [str(folder), str(launch.script)]
        else:
            entry = find_entry(launch.script)
        program = {"entry": str(entry.file), "package": entry.package, "unpacked": unpacked}
        world = {"seed": launch.seed, "start_date": launch.start_date, "memory_mb": self._memory_mb}
        given = {name: _as_json(content) for name, content in launch.files.items()}
        files = {"keep_files": launch.keep_files, "files": given}
        self._link.send({**program, **world, **files, "args": launch.args})

    async def advance(self, plan: Plan) -> PlayOutcome:
        """Play. Whatever becomes of the game is told in the outcome, not raised."""
        collector, started = Collector(plan, self.frame), time.monotonic()
        request = await in_thread_if(plan.is_long, plan.to_json)
        answer = await self.command(
            "loop.advance.advance", request, timeout=plan.timeout, on_event=collector.take
        )
        outcome, result = collector.outcome, answer.result or {}
        outcome.frame, outcome.fps, outcome.ending = self.frame, self.fps, self.ending
        outcome.stopped, outcome.problem = result.get("stopped"), result.get("problem")
        outcome.fault = Fault(**result["fault"]) if "fault" in result else None
        if not result:
            collector.blame_caller()
        outcome.until_met = result.get("until_met")
        outcome.until_values = result.get("until_values", {})
        outcome.checks = [Check(**check) for check in result.get("checks", ())]
        outcome.log, outcome.seconds = answer.log, time.monotonic() - started
        self._note_files(outcome)
        return outcome

    def _note_files(self, outcome: PlayOutcome) -> None:
        outcome.files_read = list(self.files.read.values())
        written = dict.fromkeys([*outcome.files_written, *self.files.newly_written()])
        outcome.files_written = list(written)

    async def conclude(self, outcome: PlayOutcome, timeout: float) -> Fault | None:
        """As `finish`, adding the clean-up's prints and files to the last outcome."""
        fault, prints = await self.finish(timeout)
        outcome.log += prints
        self._note_files(outcome)
        return fault

    async def command(
        self,
        name: str,
        request: Json | None = None,
        *,
        timeout: float = 10,
        on_event: Callable[[Event], None] | None = None,
    ) -> CommandReply:
        """Call `module.function` of the worker package. Without `on_event`, events are kept.

        A cancelled command kills the process.
        """
        answer = CommandReply()
        if not self.alive and self.ending:
            return answer
        self._worker.log.expect_mark()
        self._link.send({**(request or {}), "command": name, "timeout": timeout})
        await self._listen(answer, timeout, on_event or answer.events.append)
        return answer

    async def _listen(
        self, answer: CommandReply, timeout: float, on_event: Callable[[Event], None]
    ) -> None:
        loop, log = asyncio.get_running_loop(), self._worker.log
        killer = loop.call_later(timeout + _KILL_AFTER_SECONDS, self._worker.kill_stuck, self._link)
        try:
            while (event := await self._link.receive()) and event.name != "done":
                if event.name == "overdue":
                    killer.cancel()
                    later = max(killer.when(), loop.time() + _REPORT_SECONDS)
                    killer = loop.call_at(later, self._worker.kill_stuck, self._link)
                elif event.name == "file":
                    self.files.take(event)
                elif event.name == "ended":
                    fault = event.fields["fault"]
                    self.ending = Ending(**{**event.fields, "fault": fault and Fault(**fault)})
                else:
                    on_event(event)
            if event:
                await log.caught_up()
        except BaseException:
            self._abort()
            self.frame = self.frames_so_far()
            raise
        finally:
            killer.cancel()
        if event is None:
            await self._note_death(answer, timeout if loop.time() >= killer.when() else None)
            return
        if "failure" in event.fields:
            raise InternalError(f"A worker command failed:\n{event.fields['failure']}")
        self.frame, self.fps = event.fields["frame"], event.fields["fps"]
        answer.result, answer.log = event.fields["result"], log.take()

    async def _note_death(self, answer: CommandReply, killed_after: float | None) -> None:
        # Its last prints are in the pipe, but may not have been read yet.
        await asyncio.sleep(0.01)
        folder, answer.log = self._worker.folder, self._worker.log.take()
        self.frame = self.frames_so_far()
        self.ending = self.ending or explain_death(
            folder,
            self._link.exit_code,
            killed_after=killed_after,
            log=answer.log,
            memory_mb=self._memory_mb,
        )
        if (fault := self.ending.fault) and self.launch.is_app:
            inside, shown = str(folder / "app"), str(self.launch.script)
            fault.path = fault.path and fault.path.replace(inside, shown)
            fault.traceback = fault.traceback and fault.traceback.replace(inside, shown)

    async def finish(self, timeout: float = 10) -> tuple[Fault | None, str]:
        """End the game as its window's closing would. Gives its clean-up's fault and prints."""
        if not self.alive or (self.ending and self.ending.kind == "hang"):
            return None, ""
        before, self.ending = self.ending, None
        answer = await self.command("finish", timeout=timeout)
        late, self.ending = self.ending, before
        fault = Fault(**answer.result) if answer.result else late and late.fault
        update = {"phase": "script_exit", "frame": None}
        return (fault.model_copy(update=update) if fault else None), answer.log

    async def copy(self) -> "GameSession | None":
        """The same game in a new process, which waits for `resume`. None where it cannot fork.

        It leaves the log alone, so another copy of the game may be playing meanwhile.
        """
        worker = self._worker
        if not (isinstance(worker, ForkedWorker) and self.alive) or self.ending:
            return None
        link, theirs = await worker.new_link()
        try:
            with theirs:
                request = {
                    "command": "serve.fork_saves.copy",
                    "timeout": _CHORE_SECONDS,
                    "quiet": True,
                }
                self._link.send(request, passing=theirs)
            async with asyncio.timeout(_CHORE_SECONDS):
                await self._link.receive()
                event = await link.receive()
        except BaseException:
            # Its answer would be taken for the next command's.
            self._abort()
            link.close()
            raise
        if event is None:
            link.process_exited(None)
            return None
        link.pid = event.fields["result"]
        worker.match_exits()
        copy = GameSession(worker, link, self.launch, self._memory_mb, self._release)
        copy.frame, copy.fps, copy.files = self.frame, self.fps, self.files
        return copy

    async def digest(self) -> int | None:
        """A mark of the game as it stands, to notice a replay that went another way."""
        digest: int | None = (await self.command("serve.fork_saves.digest")).result
        return digest

    async def resume(self) -> None:
        await self.command("serve.fork_saves.resume")

    def _abort(self) -> None:
        self._aborted = True
        self._worker.kill(self._link)
        self.ending = self.ending or Ending("quit", reason="A cancelled call ended the game")

    async def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        self._worker.users -= 1
        if self._worker.users:
            self._worker.kill(self._link)
            self._link.close()
        else:
            await self._release(self._worker)
