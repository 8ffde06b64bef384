"""`keep`: giving a playlist to the service, and taking it away again."""

import asyncio
import contextlib

from pixelwright.errors import InvalidArguments
from pixelwright.panel.device import Device
from pixelwright.screens.schedule.requests import Programme
from pixelwright.screens.schedule.scheduler import Scheduler
from pixelwright.service.folder import SETTINGS_FILE, service_path
from pixelwright.service.kept import KeptPlaylist, delete_kept, path_for, read_kept, write_kept
from pixelwright.service.presence import ensure_service, service_role
from pixelwright.service.stored_settings import changes_for, service_settings, store_settings
from pixelwright.service.units import this_systems_unit
from pixelwright.services import Services
from pixelwright.settings import Settings

_SECONDS_FOR_THE_FIRST_PICTURE = 20
_SECONDS_BETWEEN_ASKING = 0.05


async def keep(programme: Programme, scheduler: Scheduler, services: Services) -> list[str]:
    """Returns once the service has tried its first picture, with notices."""
    panel = scheduler.panel
    _check_keepable(panel, services.settings)
    await panel.record.open()
    scheduler.refuse_if_busy()
    earlier = await kept_for(panel, services)
    others = [kept for kept in read_kept().playlists if kept not in earlier]
    if others:
        _check_same_store(services.settings)
    store_settings(changes_for(services.settings))
    kept = write_kept(panel.address, programme, services.clock.now())
    for replaced in earlier:
        if replaced.path != kept.path:
            delete_kept(replaced)
    report, done = await ensure_service()
    if scheduler.playlist and not scheduler.playlist.revision:
        await scheduler.let_go()
    notices = [done, *report.problems]
    if not await _has_begun(kept, scheduler):
        notices.append("The service has not shown it yet; `status` tells when it has.")
    if not this_systems_unit().path.exists():
        notices.append("To have it back after a reboot, run `pixelwright service install` once.")
    notices += [
        f"A playlist is also kept for {other.panel.given}. If the panel has left that address, "
        f"delete {other.path}."
        for other in others
        if other.panel.name == panel.name
    ]
    return list(filter(None, notices))


async def kept_for(panel: Device, services: Services) -> list[KeptPlaylist]:
    """What is kept for that panel, under any of its names."""
    await panel.record.open()
    found = []
    for kept in read_kept().playlists if panel.record.key else ():
        record = services.panels.at(kept.panel).record
        await record.open()
        if record.key == panel.record.key:
            found.append(kept)
    return found


async def kept_notices(scheduler: Scheduler, services: Services) -> list[str]:
    """Why a playlist that is kept for this panel does not show, if one does not."""
    await scheduler.panel.record.open()
    running = scheduler.playlist_report()
    if running and running.kept:
        return []
    if damage := read_kept().damaged.get(path_for(scheduler.panel.address)):
        return [damage]
    if not await kept_for(scheduler.panel, services):
        return []
    if not service_role().taken():
        return [
            "A playlist is kept for this panel, but the service is not running. "
            "`pixelwright service install` starts it."
        ]
    return ["The kept playlist resumes when this one ends."] if running else []


async def stop_playlist(scheduler: Scheduler, services: Services) -> str:
    """End the playlist that has the panel, and say what was done."""
    kept = await kept_for(scheduler.panel, services)
    running = scheduler.playlist_report()
    if kept and running and not running.kept:
        await scheduler.stop()
        return "Stopped the playlist. The kept one beneath it resumes; stop again to end that too."
    for each in kept:
        delete_kept(each)
    stopped = await scheduler.stop()
    if kept:
        return "Stopped the playlist, and it is no longer kept."
    return "Stopped the playlist." if stopped else "No playlist was running."


async def _has_begun(kept: KeptPlaylist, scheduler: Scheduler) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS_FOR_THE_FIRST_PICTURE):
            while True:
                report = scheduler.playlist_report()
                if report and report.revision == kept.revision and report.begun:
                    return True
                await asyncio.sleep(_SECONDS_BETWEEN_ASKING)
    return False


def _check_keepable(panel: Device, settings: Settings) -> None:
    if panel.address.virtual:
        raise InvalidArguments(
            "keep: a `virtual` panel ends with this process, so the service could not reach it.",
            hint="Run `pixelwright panel emulate`, and set PIXOO_IP to the address that it prints.",
        )
    if settings.storage == "in-memory":
        raise InvalidArguments(
            "keep: the saved screens are in this process's memory, out of the service's reach.",
            hint="Unset STORAGE_PROVIDER_TYPE, and save them again.",
        )


def _check_same_store(settings: Settings) -> None:
    fields = ("storage", "storage_path", "s3_endpoint", "s3_bucket", "s3_prefix", "supabase_url")
    stored = service_settings()
    for field in fields[:2] if settings.storage == "filesystem" else fields:
        if getattr(stored, field) != getattr(settings, field):
            raise InvalidArguments(
                f"keep: {Settings.model_fields[field].alias} differs from the service's, so the "
                "playlists of other panels would lose their screens.",
                hint=f"Set it here as in {service_path(SETTINGS_FILE)}, or stop those playlists.",
            )
