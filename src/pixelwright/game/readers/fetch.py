"""Starting a game, and taking one bank from it."""

from dataclasses import dataclass, replace
from pathlib import Path

from pixelwright.files import confine
from pixelwright.game.contract.requests import LaunchOptions
from pixelwright.game.contract.results import Fault, GameFailure, invalid
from pixelwright.game.process.connection import Event
from pixelwright.game.process.launch import make_launch
from pixelwright.game.process.pool import Games
from pixelwright.game.worker.wire import Json

SECONDS_TO_LOAD = 30
_RESOURCE_LOADER = Path(__file__).parent / "bare" / "load_resources.py"


@dataclass(frozen=True)
class Bank:
    fields: Json
    blobs: dict[str, Event]
    # From the script's `atexit` functions, which run after the reading.
    late_fault: Fault | None


async def fetch(
    games: Games,
    script: str,
    options: LaunchOptions,
    command: str,
    request: Json,
    more_seconds: float = 0,
) -> Bank:
    """Run a command of worker/serve/banks.py. Raises `GameFailure`."""
    launch = make_launch(script, options, games.settings, seed=0, keep_files=True)
    resources = launch.script if launch.script.suffix.lower() == ".pyxres" else None
    if resources:
        # Pyxel loads it too.
        confine(resources.with_suffix(".pyxpal"), games.settings.roots, "script")
        launch = replace(launch, script=_RESOURCE_LOADER, args=(str(resources),))
    async with games.open(launch) as session:
        answer = await session.command(
            f"serve.banks.{command}", request, timeout=SECONDS_TO_LOAD + more_seconds
        )
        if answer.result is None:
            ending = session.ending
            assert ending is not None
            early = Fault(phase="script_import", message=f"{ending.reason} before pyxel.run().")
            fault = ending.fault or early
            raise GameFailure(_unloadable(resources, fault) if resources else fault)
        late_fault, _ = await session.finish()
    if "count" in answer.result:
        name, count = request.get("bank", command), answer.result["count"]
        raise invalid(f"There is no {name} {request['index']}: the game has 0 to {count - 1}.")
    return Bank(answer.result, {event.name: event for event in answer.events}, late_fault)


def _unloadable(resources: Path, fault: Fault) -> Fault:
    return Fault(
        phase="asset_load",
        message=f"Pyxel cannot load {resources.name}: {fault.message}",
        path=str(resources),
        hint="Give a resource file that Pyxel Editor or pyxel.save wrote.",
    )
