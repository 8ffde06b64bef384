"""What `doctor` examines. Import this inside the command: it is not light."""

import asyncio
import shutil
from collections.abc import Awaitable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Literal

from pixelwright.errors import PixelwrightError
from pixelwright.game.installation import bundled_examples
from pixelwright.html.find_browser import find_browser, install_advice
from pixelwright.service.overview import survey
from pixelwright.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Diagnosis:
    subject: str
    # "absent" is something optional that is not set up.
    status: Literal["ok", "absent", "failed"]
    detail: str
    remedy: str | None = None


async def examine(toolbox: Toolbox) -> list[Diagnosis]:
    panels = [panel.name for panel in toolbox.settings.panels]
    findings = await asyncio.gather(
        _attempt("Pyxel", _pyxel(toolbox)),
        _browser(toolbox),
        _attempt("Saved screens", _screens(toolbox)),
        *(_attempt(f"Panel {name}", _panel(toolbox, name)) for name in panels),
    )
    findings += [
        Diagnosis("Settings", "absent", f"{problem}.", "Correct it if you use that feature.")
        for problem in toolbox.settings.problems.values()
    ]
    findings += _service()
    if not panels:
        remedy = "Set PIXOO_IP to its address (`pixelwright panel discover`), or to `virtual`."
        findings.append(Diagnosis("Panel", "absent", "none is configured", remedy))
    if shutil.which("ffmpeg") is None:
        findings.append(
            Diagnosis("ffmpeg", "absent", "MP4 videos become GIFs", "Install ffmpeg to get MP4.")
        )
    return findings


def _service() -> list[Diagnosis]:
    found = survey()
    problems = [Diagnosis("Service", "failed", it.message, it.remedy) for it in found.problems]
    if found.running:
        return [Diagnosis("Service", "ok", found.headline()), *problems]
    remedy = "`pixelwright panel playlist --keep` keeps a panel current with no editor open."
    return problems or [Diagnosis("Service", "absent", found.headline(), remedy)]


async def _attempt(subject: str, check: Awaitable[str]) -> Diagnosis:
    try:
        return Diagnosis(subject, "ok", await check)
    except PixelwrightError as error:
        return Diagnosis(subject, "failed", error.message, error.hint)


async def _pyxel(toolbox: Toolbox) -> str:
    ran = await toolbox.call("run", {"script": bundled_examples()[0].path, "frames": 3})
    if not ran.ok:
        raise PixelwrightError(
            ran.to_json()["summary"], hint="Reinstall it: pip install --force-reinstall pyxel"
        )
    return f"{version('pyxel')} plays a game without a window"


async def _browser(toolbox: Toolbox) -> Diagnosis:
    settings = toolbox.settings
    if not settings.html_enabled:
        return Diagnosis("Browser", "absent", "PIXOO_HTML_ENABLED is false")
    browser = find_browser(settings)
    if browser is None and settings.browser_path is None:
        return Diagnosis("Browser", "absent", "only pixoo_render_html needs one", install_advice())

    async def render() -> str:
        await toolbox.call("pixoo_render_html", {"html": "<p>", "push": False})
        return f"{browser} renders a page"

    return await _attempt("Browser", render())


async def _screens(toolbox: Toolbox) -> str:
    listed = await toolbox.call("pixoo_playlist", {"action": "list"})
    return f"{len(listed.to_json().get('screens', ()))} stored"


async def _panel(toolbox: Toolbox, name: str) -> str:
    panel = toolbox.services.panels.get(name)
    showing = await panel.remember()
    if showing.problem:
        raise showing.problem
    return f"{panel.address.given} is {showing.state.describe()}"
