"""Which browser is found, and what is said when none is."""

import pytest

from pixelwright.errors import BrowserUnavailable
from pixelwright.html.find_browser import (
    find_browser,
    install_advice,
    renderer_status,
    require_browser,
)
from pixelwright.settings import parse_settings


def install(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o755)
    return path


@pytest.fixture
def home(tmp_path):
    names = {"HOME": "", "USERPROFILE": "", "PATH": "bin", "LOCALAPPDATA": "Local"}
    return {name: str(tmp_path / folder) for name, folder in names.items()}


@pytest.mark.parametrize(
    ("platform", "best_first"),
    [
        (
            "linux",
            [
                ".cache/puppeteer/chrome-headless-shell/linux-131.0.10.2/x/chrome-headless-shell",
                ".cache/puppeteer/chrome-headless-shell/linux-131.0.9.80/x/chrome-headless-shell",
                ".cache/puppeteer/chrome-headless-shell/linux-99.0.1.1/x/chrome-headless-shell",
                "bin/chromium-headless-shell",
                ".cache/ms-playwright/chromium_headless_shell-1200/x/chrome-headless-shell",
                ".cache/ms-playwright/chromium_headless_shell-999/chrome-linux/headless_shell",
                "bin/google-chrome",
                "bin/chromium",
                "bin/microsoft-edge",
            ],
        ),
        (
            "darwin",
            [
                "Library/Caches/ms-playwright/chromium_headless_shell-1/chrome-mac/headless_shell",
                "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
            ],
        ),
        (
            "win32",
            [
                ".cache/puppeteer/chrome-headless-shell/win64-131.0/x/chrome-headless-shell.exe",
                "Local/ms-playwright/chromium_headless_shell-1/chrome-win/headless_shell.exe",
                "Local/Google/Chrome/Application/chrome.exe",
                "Local/Microsoft/Edge/Application/msedge.exe",
            ],
        ),
    ],
)
def test_the_search_order(tmp_path, home, platform, best_first):
    for path in reversed(best_first):
        best = install(tmp_path / path)
        assert find_browser(parse_settings(home), platform) == best


def test_a_given_path_is_the_only_candidate_and_starts_from_the_launch_folder(tmp_path, home):
    install(tmp_path / "bin/chromium")
    settings = parse_settings({**home, "PIXOO_BROWSER_PATH": "chromium"})
    with pytest.raises(BrowserUnavailable, match="PIXOO_BROWSER_PATH"):
        require_browser(settings)
    given = install(tmp_path / "chromium")
    assert require_browser(settings) == given


def test_a_mac_application_stands_for_its_program(tmp_path):
    inside = install(tmp_path / "Brave Browser.app/Contents/MacOS/Brave Browser")
    assert find_browser(parse_settings({"PIXOO_BROWSER_PATH": "Brave Browser.app"})) == inside


def test_the_status(tmp_path):
    given = {"PIXOO_BROWSER_PATH": "chrome"}
    (tmp_path / "chrome").touch(0o644)
    assert renderer_status(parse_settings(given)) == "no_browser"
    (tmp_path / "chrome").chmod(0o755)
    assert renderer_status(parse_settings(given)) == "available"
    assert renderer_status(parse_settings({**given, "PIXOO_HTML_ENABLED": "no"})) == "disabled"


@pytest.mark.parametrize(
    ("platform", "family", "command"),
    [
        ("darwin", "", "`brew "),
        ("win32", "", "`winget "),
        ("linux", "raspbian debian", "`sudo apt "),
        ("linux", "rocky rhel fedora", "`sudo dnf "),
        ("linux", "pop ubuntu debian", "`npx "),
        ("linux", "", "`npx "),
    ],
)
def test_advice_suits_the_platform(platform, family, command):
    assert f"run {command}" in install_advice(platform, family)
