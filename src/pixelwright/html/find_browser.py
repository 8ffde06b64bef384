"""Finding a browser without starting it, and saying how to get one."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from platform import freedesktop_os_release
from typing import Literal

from pixelwright.errors import BrowserUnavailable
from pixelwright.settings import Settings

RendererStatus = Literal["available", "disabled", "no_browser"]

_SHELLS = ("chrome-headless-shell", "chromium-headless-shell", "headless_shell")
_BROWSERS = (
    "google-chrome-stable",
    "google-chrome",
    "chrome",
    "chromium",
    "chromium-browser",
    "microsoft-edge-stable",
    "microsoft-edge",
    "msedge",
)
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_DOWNLOAD = "npx puppeteer browsers install chrome-headless-shell"
_PACKAGES = {
    # Ubuntu's own Chromium is a snap, which cannot see our temporary profile.
    "ubuntu": None,
    "debian": "sudo apt install chromium-headless-shell",
    "fedora": "sudo dnf install chromium",
    "arch": "sudo pacman -S chromium",
    "suse": "sudo zypper install chromium",
    "alpine": "sudo apk add chromium chromium-swiftshader",
}


def find_browser(settings: Settings, platform: str = sys.platform) -> Path | None:
    """The browser that a render would use. Headless shells come first: they are the fastest."""
    if settings.browser_path is not None:
        candidates: Iterable[Path] = [_inside_bundle(settings.browser_path)]
    else:
        candidates = _candidates(settings.environment, platform)
    return next(filter(_is_program, candidates), None)


def require_browser(settings: Settings) -> Path:
    if found := find_browser(settings):
        return found
    if settings.browser_path is not None:
        raise BrowserUnavailable(
            f"PIXOO_BROWSER_PATH is {settings.browser_path}, which is not a program.",
            hint=f"Correct it, or unset it to have a browser searched for. {install_advice()}",
        )
    raise BrowserUnavailable(
        "Web pages need Chromium, Chrome or Edge, and none was found.",
        hint=f"{install_advice()} pixoo_compose_scene draws without a browser.",
    )


def renderer_status(settings: Settings) -> RendererStatus:
    if not settings.html_enabled:
        return "disabled"
    return "available" if find_browser(settings) else "no_browser"


def install_advice(platform: str = sys.platform, family: str | None = None) -> str:
    """How to get a browser here. `family` is a Linux system's ID and ID_LIKE."""
    if platform == "darwin":
        command: str | None = "brew install --cask google-chrome"
    elif platform == "win32":
        command = "winget install Google.Chrome"
    else:
        names = (_linux_family() if family is None else family).split()
        command = next((_PACKAGES[name] for name in names if name in _PACKAGES), None)
    commands = f"`{command}` or `{_DOWNLOAD}`" if command else f"`{_DOWNLOAD}`"
    return f"To get a browser, run {commands}; PIXOO_BROWSER_PATH names one that you have."


def _linux_family() -> str:
    try:
        release = freedesktop_os_release()
    except OSError:
        return ""
    return f"{release['ID']} {release.get('ID_LIKE', '')}"


def _candidates(environment: Mapping[str, str], platform: str) -> Iterator[Path]:
    home = Path(environment.get("USERPROFILE" if platform == "win32" else "HOME") or Path.home())
    puppeteer = Path(environment.get("PUPPETEER_CACHE_DIR") or home / ".cache/puppeteer")
    yield from _newest_shells(puppeteer, "chrome-headless-shell/*/*/*")
    yield from _on_path(_SHELLS, environment)
    playwright = _playwright_cache(home, environment, platform)
    yield from _newest_shells(playwright, "chromium_headless_shell-*/*/*")
    yield from _on_path(_BROWSERS, environment)
    if platform == "darwin":
        for app in _MAC_APPS:
            for root in (Path("/"), home):
                yield _inside_bundle(root / "Applications" / f"{app}.app")
    elif platform == "win32":
        roots = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
        for program in _WINDOWS_PROGRAMS:
            yield from (Path(environment[name], program) for name in roots if name in environment)


def _playwright_cache(home: Path, environment: Mapping[str, str], platform: str) -> Path:
    if chosen := environment.get("PLAYWRIGHT_BROWSERS_PATH"):
        return Path(chosen)
    if platform == "darwin":
        return home / "Library/Caches/ms-playwright"
    if platform == "win32":
        return Path(environment.get("LOCALAPPDATA") or home / "AppData/Local", "ms-playwright")
    return Path(environment.get("XDG_CACHE_HOME") or home / ".cache", "ms-playwright")


def _newest_shells(cache: Path, pattern: str) -> list[Path]:
    def version(shell: Path) -> list[int]:
        # The folder is `mac_arm-131.0.6778.85` or `chromium_headless_shell-1148`.
        return [int(n) for n in re.findall(r"[0-9]+", shell.parents[1].name.rpartition("-")[2])]

    shells = (path for path in cache.glob(pattern) if path.name.removesuffix(".exe") in _SHELLS)
    return sorted(shells, key=version, reverse=True)


def _on_path(names: Iterable[str], environment: Mapping[str, str]) -> Iterator[Path]:
    for name in names:
        if found := shutil.which(name, path=environment.get("PATH")):
            yield Path(found).absolute()


def _inside_bundle(path: Path) -> Path:
    return path / "Contents/MacOS" / path.stem if path.suffix == ".app" else path


def _is_program(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)
