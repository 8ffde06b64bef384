"""The service process, from its settings to a clean exit."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Callable, Mapping

from pixelwright import __version__
from pixelwright.clock import Clock
from pixelwright.errors import InvalidSetting, PanelBusy, PixelwrightError
from pixelwright.hosting.listener import listen, serve_until
from pixelwright.panel.network import authority
from pixelwright.screens.saved.requirements import check_storage
from pixelwright.screens.schedule.role import SECONDS_BETWEEN_IDLE_LOOKS, until_next_look
from pixelwright.service.folder import SETTINGS_FILE, make_service_folder, service_path
from pixelwright.service.keeper import Keeper, stamp_of
from pixelwright.service.presence import ServiceReport, service_role
from pixelwright.service.stored_settings import TOKEN, ensure_token, service_settings
from pixelwright.services import Services
from pixelwright.settings import Settings
from pixelwright.tools.toolbox import Toolbox
from pixelwright.web.service.app import build_service_app
from pixelwright.web.studio.app import SOCKET_OPTIONS

logger = logging.getLogger("pixelwright.service")

_SECONDS_TO_LISTEN_AGAIN = 5
_SECONDS_BETWEEN_NAME_LOOKUPS = 60


class ServiceProcess:
    """`over` holds variables that win over the stored ones."""

    def __init__(
        self, over: Mapping[str, str], make_services: Callable[[Settings], Services] = Services
    ) -> None:
        self._over = over
        self._make_services = make_services
        self._role = service_role()
        self._started_at = Clock().now().replace(microsecond=0)
        self._url: str | None = None
        self._problems: dict[str, str] = {}
        self._settings_file = service_path(SETTINGS_FILE)
        self._stamp: object = None

    async def run(self, stopping: asyncio.Event) -> None:
        """Until `stopping` is set, or `service stop`. Then each panel is given back."""
        make_service_folder()
        if not self._role.claim():
            other = self._role.report()
            which = f", version {other.version}, as process {other.process}" if other else ""
            raise PanelBusy(
                f"The service is running already{which}.",
                hint="There is one for each user. `pixelwright service stop` ends it.",
            )
        try:
            settings: Settings | None = self._read_settings()
            while settings:
                settings = await self._serve(settings, stopping)
            logger.info("The service has stopped.")
        finally:
            self._role.release()

    async def _serve(self, settings: Settings, stopping: asyncio.Event) -> Settings | None:
        """Returns the settings to start over with, if it is not to stop."""
        ending = asyncio.Event()
        toolbox = Toolbox(settings, self._make_services(settings))
        async with toolbox, asyncio.TaskGroup() as tasks:
            toolbox.services.process_name = "the service"
            keeper = Keeper(toolbox.services)
            tasks.create_task(self._answer_http(toolbox, ending))
            moved = tasks.create_task(_until_a_panel_moves(keeper))
            try:
                # Lets the listener start, so that the first report has its address.
                await asyncio.sleep(0)
                while not (stopping.is_set() or self._role.take_request_to_end()):
                    # A playlist is stored after its settings, so it is looked for before them.
                    with contextlib.suppress(OSError):
                        keeper.look()
                    if (newer := self._changed_settings(settings)) or moved.done():
                        return newer or settings
                    await self._act(keeper)
                    self._publish(keeper)
                    await asyncio.sleep(until_next_look(SECONDS_BETWEEN_IDLE_LOOKS))
            finally:
                ending.set()
                moved.cancel()
        return None

    async def _act(self, keeper: Keeper) -> None:
        """A full disk may pass, and meanwhile what runs already can go on."""
        try:
            await keeper.act()
        except OSError as error:
            self._note("keeper", f"A kept playlist cannot be started: {error}.")
        else:
            self._note("keeper", None)

    async def _answer_http(self, toolbox: Toolbox, ending: asyncio.Event) -> None:
        """A port that is taken, or an address that is not up yet, must not stop the playlists."""
        settings = toolbox.settings
        host, port, token = settings.service_host, settings.service_port, settings.service_token
        assert token is not None
        app = build_service_app(toolbox, token.get_secret_value())
        hint = f"Set PIXELWRIGHT_SERVICE_PORT or _HOST in {self._settings_file}."
        while not ending.is_set():
            try:
                listener = listen(host, port, hint)
            except InvalidSetting as error:
                self._url = None
                self._note("listener", f"The webhook is off. {error} {hint}")
                await Clock().wait(ending, _SECONDS_TO_LISTEN_AGAIN)
                continue
            self._url = f"http://{authority(host, port)}"
            self._note("listener", None)
            logger.info("The service is running, with its webhook at %s.", self._url)
            await serve_until(ending, app, listener, **SOCKET_OPTIONS)

    def _read_settings(self) -> Settings:
        if not self._over.get(TOKEN):
            ensure_token()
        self._stamp = stamp_of(self._settings_file)
        settings = service_settings(self._over)
        check_storage(settings)
        return settings

    def _changed_settings(self, settings: Settings) -> Settings | None:
        """A mistake in the file is reported, and the service goes on as it was."""
        if (stamp := stamp_of(self._settings_file)) == self._stamp:
            return None
        self._stamp = stamp
        try:
            newer = self._read_settings()
        except (PixelwrightError, OSError) as error:
            self._note("settings", str(error))
            return None
        self._note("settings", None)
        return None if newer.environment == settings.environment else newer

    def _note(self, subject: str, problem: str | None) -> None:
        if problem is None:
            self._problems.pop(subject, None)
        elif problem != self._problems.get(subject):
            self._problems[subject] = problem
            logger.error("%s", problem)

    def _publish(self, keeper: Keeper) -> None:
        self._role.publish(
            ServiceReport(
                process=os.getpid(),
                version=__version__,
                started_at=self._started_at,
                url=self._url,
                problems=[*self._problems.values(), *keeper.problems],
            )
        )


async def _until_a_panel_moves(keeper: Keeper) -> None:
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_NAME_LOOKUPS)
        if await keeper.a_panel_has_moved():
            return
