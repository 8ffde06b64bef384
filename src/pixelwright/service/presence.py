"""Whether the service runs, what it says of itself, and starting and stopping it."""

import asyncio
import contextlib
import os
import re
import subprocess
import sys
import threading
from datetime import datetime

from pydantic import ConfigDict, Field

from pixelwright.errors import MachineProblem
from pixelwright.models import CamelResult
from pixelwright.screens.schedule.role import Role
from pixelwright.service.folder import LOG_FILE, make_service_folder, service_path
from pixelwright.service.units import service_command, this_systems_unit
from pixelwright.settings import VARIABLE_NAMES
from pixelwright.version import __version__

_SECONDS_TO_START_OR_END = 30
_SECONDS_BETWEEN_ASKING = 0.05


class ServiceReport(CamelResult):
    """Every version must be able to read every other's, so fields are only ever added."""

    model_config = ConfigDict(extra="ignore")

    process: int
    version: str
    started_at: datetime | None = None
    # None while it cannot listen.
    url: str | None = None
    problems: list[str] = Field(default_factory=list)

    @property
    def outdated(self) -> bool:
        """Whether it was started before Pixelwright was upgraded."""
        return _numbers(self.version) < _numbers(__version__)


def service_role() -> Role[ServiceReport]:
    """Whoever holds it is the user's one service."""
    return Role(lambda ending: service_path(f"running{ending}"), "service", ServiceReport)


async def ensure_service() -> tuple[ServiceReport, str]:
    """Start it unless this version's runs. With its report, a sentence on what was done."""
    role = service_role()
    report = role.report()
    if report and not report.outdated:
        return report, ""
    done = "The service was started in the background."
    if report:
        await stop_service()
        done = f"The service was version {report.version}, so it was started again."
    # Started by the system, it is also started again if it fails.
    unit = this_systems_unit()
    process = None if role.taken() or await asyncio.to_thread(unit.start) else _spawn()
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS_TO_START_OR_END):
            while not (process and process.returncode and not role.taken()):
                if report := role.report():
                    return report, done
                await asyncio.sleep(_SECONDS_BETWEEN_ASKING)
    raise MachineProblem(
        "The playlist is stored, but the service did not start.",
        hint=f"See {service_path(LOG_FILE)}, or run `pixelwright service run` to see why.",
    )


async def stop_service() -> bool:
    """Returns once it has given its panels back. False if none was running."""
    role = service_role()
    if not role.taken():
        return False
    running = role.report()
    await role.ask_to_end()
    for _ in range(int(_SECONDS_TO_START_OR_END / _SECONDS_BETWEEN_ASKING)):
        report = role.report()
        if not role.taken() or (report and running and report.process != running.process):
            return True
        await asyncio.sleep(_SECONDS_BETWEEN_ASKING)
    raise MachineProblem(
        f"The service has not ended in {_SECONDS_TO_START_OR_END} s.",
        hint="`pixelwright service status` names its process; end that.",
    )


def _spawn() -> "subprocess.Popen[bytes]":
    """Apart from this process's terminal, group and pipes, so that it outlives them all."""
    make_service_folder()
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in VARIABLE_NAMES and not name.startswith("PIXOO_SECRET_")
    }

    def start(flags: int = 0) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            service_command(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=service_path(),
            env=environment,
            start_new_session=True,
            creationflags=flags,
        )

    if sys.platform == "win32":
        apart = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            process = start(apart | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # This process's job lets nothing leave.
            process = start(apart)
    else:
        process = start()
    # Else it would stay as a zombie, should it end before this process.
    threading.Thread(target=process.wait, daemon=True).start()
    return process


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
