"""The state of the service and of what it keeps, for `service status` and `doctor`."""

from pixelwright.errors import InvalidSetting
from pixelwright.models import CamelResult
from pixelwright.service.folder import LOG_FILE, SETTINGS_FILE, service_path
from pixelwright.service.kept import read_kept
from pixelwright.service.presence import ServiceReport, service_role
from pixelwright.service.stored_settings import service_settings
from pixelwright.service.units import this_systems_unit
from pixelwright.version import __version__
from pixelwright.wording import counted


class KeptSummary(CamelResult):
    panel: str
    address: str
    screens: list[str]
    file: str


class ServiceProblem(CamelResult):
    message: str
    remedy: str | None = None


class ServiceOverview(CamelResult):
    running: bool
    service: ServiceReport | None
    # The unit's file, if it is installed.
    installed: str | None
    kept: list[KeptSummary]
    problems: list[ServiceProblem]
    settings_file: str
    log_file: str

    def headline(self) -> str:
        """One line, with no full stop."""
        state = "running" if self.running else "not running"
        if self.service:
            state = f"version {self.service.version} runs as process {self.service.process}"
        login = "starts at login" if self.installed else "not installed"
        return f"{state}; {login}; {counted(len(self.kept), 'kept playlist')}"


def survey() -> ServiceOverview:
    """It changes nothing, and asks no panel."""
    role, unit, kept = service_role(), this_systems_unit(), read_kept()
    running, report = role.taken(), role.report()
    again = "`pixelwright service install` starts it again, and at each login."
    problems = dict.fromkeys(kept.damaged.values(), "Correct it, delete it, or keep another.")
    try:
        service_settings()
    except InvalidSetting as error:
        problems[error.message] = error.hint
    if report and report.outdated:
        problems[f"The service is version {report.version}, and this is {__version__}."] = again
    if kept.playlists and not running:
        problems["A playlist is kept, but the service is not running."] = again
    told = [problem for problem in report.problems if problem not in problems] if report else []
    return ServiceOverview(
        running=running,
        service=report,
        installed=str(unit.path) if unit.path.exists() else None,
        kept=[
            KeptSummary(
                panel=each.panel.name,
                address=each.panel.given,
                screens=[turn.name for turn in each.programme.screens],
                file=str(each.path),
            )
            for each in kept.playlists
        ],
        problems=[
            *(ServiceProblem(message=text, remedy=remedy) for text, remedy in problems.items()),
            *(ServiceProblem(message=text) for text in told),
        ],
        settings_file=str(service_path(SETTINGS_FILE)),
        log_file=str(service_path(LOG_FILE)),
    )
