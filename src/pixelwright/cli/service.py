"""`pixelwright service`"""

import logging
import sys
from typing import Annotated

from cyclopts import App, Parameter

from pixelwright.cli.options import JsonFlag
from pixelwright.cli.output import print_json, say

_LOG_BYTES = 2**20

service = App(name="service", help="Keep panels current with no editor open, and take webhooks.")


@service.command
def run(*, background: bool = False) -> None:
    """Run the service here, until stopped. It resumes every kept playlist.

    Parameters
    ----------
    background
        As the system starts it: with only its stored settings, and only its log file.
    """
    import asyncio

    from pixelwright.service.stored_settings import given_here
    from pixelwright.settings import load_settings

    async def serve() -> None:
        from pixelwright.hosting.signals import stop_on_signals
        from pixelwright.web.service.lifetime import ServiceProcess

        await ServiceProcess({} if background else given_here(load_settings())).run(
            stop_on_signals()
        )

    _start_log(console=not background)
    try:
        asyncio.run(serve())
    except Exception as error:
        if background:
            logging.getLogger("pixelwright.service").error("It failed: %s", error, exc_info=True)
        raise


@service.command
def install(*, print_only: Annotated[bool, Parameter(name="--print")] = False) -> None:
    """Have the system start the service now and at each login, with the settings that are set here.

    Parameters
    ----------
    print_only
        Show the systemd unit, launchd agent or Windows task, and change nothing.
    """
    import asyncio

    from pixelwright.service.folder import SETTINGS_FILE, service_path
    from pixelwright.service.units import this_systems_unit

    unit = this_systems_unit()
    if print_only:
        say(f"# The {unit.kind}, for {unit.path}", sys.stderr)
        say(unit.text.rstrip())
        return

    from pixelwright.service.installing import install_service
    from pixelwright.settings import load_settings

    asyncio.run(install_service(unit, load_settings()))
    say(f"Installed and started the {unit.kind} {unit.path}. {unit.advice}")
    say(f"Its settings are in {service_path(SETTINGS_FILE)}, which only you can read.")


@service.command
def uninstall() -> None:
    """Stop the service, and have the system no longer start it. Playlists and settings stay."""
    import asyncio

    from pixelwright.service.presence import stop_service
    from pixelwright.service.units import this_systems_unit

    unit, stopped = this_systems_unit(), asyncio.run(stop_service())
    removed = f"Removed the {unit.kind}." if unit.uninstall() else "It was not installed."
    say(f"Stopped the service. {removed}" if stopped else removed)


@service.command
def status(*, json: JsonFlag = False) -> None:
    """Whether it runs, what it keeps, and what is wrong. Exits with 1 unless all is well."""
    from pixelwright.service.overview import survey
    from pixelwright.service.studio_key import read_studio_key

    found, key = survey(), read_studio_key()
    # Not part of the survey, since `doctor` prints that for people to paste.
    page = key.url(found.service.url) if key and found.service and found.service.url else None
    if json:
        print_json(found.to_json() | ({"studioUrl": page} if page else {}))
    else:
        say(f"Service: {found.headline()}.")
        if page:
            say(f"Studio: {page}")
        if found.service and found.service.url:
            say(f"Webhook: {found.service.url}/api/notify")
        for kept in found.kept:
            say(f"Panel {kept.panel} at {kept.address}: {', '.join(kept.screens)} ({kept.file})")
        say(f"Settings: {found.settings_file}\nLog: {found.log_file}")
        for problem in found.problems:
            say(f"Problem: {problem.message} {problem.remedy or ''}".strip())
    sys.exit(not found.running or bool(found.problems))


@service.command
def stop() -> None:
    """End the service, which gives each panel back. Kept playlists resume when it next starts."""
    import asyncio

    from pixelwright.service.presence import stop_service

    say("Stopped the service." if asyncio.run(stop_service()) else "The service was not running.")


@service.command
def token() -> None:
    """Print the webhook's bearer token, making it if there is none."""
    from pixelwright.service.stored_settings import TOKEN, ensure_token
    from pixelwright.settings import load_settings

    say(load_settings().environment.get(TOKEN) or ensure_token())


def _start_log(*, console: bool) -> None:
    from logging.handlers import RotatingFileHandler

    from pixelwright.server.logs import JsonLines
    from pixelwright.service.folder import LOG_FILE, make_service_folder, service_path

    make_service_folder()
    handlers: list[logging.Handler] = [
        RotatingFileHandler(service_path(LOG_FILE), "a", _LOG_BYTES, 1, "utf-8", delay=True),
        *([logging.StreamHandler()] if console else []),
    ]
    for handler in handlers:
        handler.setFormatter(JsonLines())
    # Below warnings, libraries log whole addresses, which can hold secrets.
    logging.basicConfig(level=logging.WARNING, handlers=handlers, force=True)
    logging.getLogger("pixelwright").setLevel(logging.INFO)
