"""Taking one bank from a game: one that is started for it, or one that is live."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from pixelwright.files import confine
from pixelwright.game.contract.results import Fault, GameFailure, invalid
from pixelwright.game.process.connection import Event
from pixelwright.game.process.launch import make_launch
from pixelwright.game.process.pool import Games
from pixelwright.game.process.session import CommandReply, GameSession
from pixelwright.game.readers.models import BankRequest
from pixelwright.game.worker.wire import Json

SECONDS_TO_LOAD = 30
_RESOURCE_LOADER = Path(__file__).parent / "bare" / "load_resources.py"


@dataclass(frozen=True)
class Bank:
    fields: Json
    blobs: dict[str, Event]
    # From the script's `atexit` functions, which run after the reading.
    late_fault: Fault | None


@dataclass(frozen=True)
class BankSource:
    """`live` lends the session of the caller's live game that has this handle."""

    games: Games
    live: Callable[[str], AbstractAsyncContextManager[GameSession]]

    async def fetch(
        self, source: BankRequest, command: str, request: Json, more_seconds: float = 0
    ) -> Bank:
        """Run a command of worker/serve/banks.py. Raises `GameFailure`."""

        async def ask(session: GameSession) -> CommandReply:
            timeout = SECONDS_TO_LOAD + more_seconds
            return await session.command(f"serve.banks.{command}", request, timeout=timeout)

        if source.script:
            answer, late_fault = await self._of_script(source.script, source, ask)
        else:
            async with self.live(source.game or "") as session:
                answer, late_fault = await ask(session), None
        if answer.result is None:
            raise invalid(
                f"The process of {source.game} is gone, and its banks with it.",
                hint="`restore` a save state with `play`, or give `script`.",
            )
        if "count" in answer.result:
            name, count = request.get("bank", command), answer.result["count"]
            raise invalid(f"There is no {name} {request['index']}: the game has 0 to {count - 1}.")
        return Bank(answer.result, {event.name: event for event in answer.events}, late_fault)

    async def _of_script(
        self,
        script: str,
        options: BankRequest,
        ask: Callable[[GameSession], Awaitable[CommandReply]],
    ) -> tuple[CommandReply, Fault | None]:
        settings = self.games.settings
        launch = make_launch(script, options, settings, seed=0, keep_files=True)
        resources = launch.script if launch.script.suffix.lower() == ".pyxres" else None
        if resources:
            # Pyxel loads it too.
            confine(resources.with_suffix(".pyxpal"), settings.roots, "script")
            launch = replace(launch, script=_RESOURCE_LOADER, args=(str(resources),))
        async with self.games.open(launch) as session:
            answer = await ask(session)
            if answer.result is None:
                ending = session.ending
                assert ending is not None
                early = Fault(phase="script_import", message=f"{ending.reason} before pyxel.run().")
                fault = ending.fault or early
                raise GameFailure(_unloadable(resources, fault) if resources else fault)
            late_fault, _ = await session.finish()
        return answer, late_fault


def _unloadable(resources: Path, fault: Fault) -> Fault:
    return Fault(
        phase="asset_load",
        message=f"Pyxel cannot load {resources.name}: {fault.message}",
        path=str(resources),
        hint="Give a resource file that Pyxel Editor or pyxel.save wrote.",
    )
