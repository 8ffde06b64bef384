"""The Panels page as the service serves it."""

import asyncio
import json
from pathlib import Path

import httpx2
import pytest
from playwright.async_api import expect
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from pixelwright.cli.service import status
from pixelwright.clock import Clock
from pixelwright.screens.saved.format import SavedScreen
from pixelwright.service.folder import make_service_folder, service_path
from pixelwright.service.kept import read_kept
from pixelwright.service.stored_settings import ensure_token
from pixelwright.service.studio_key import KEY_FILE, StudioKey, ensure_studio_key, read_studio_key
from tests.emulated import emulator
from tests.service.conftest import _a_service_of_its_own
from tests.service.running import owner_of, service, shows
from tests.web.studio.browser import NO_SERVER, PHONE
from tests.web.studio.panel_page import BLUE, RED, button, expect_led, save_color, toolbox_for

__all__ = ["_a_service_of_its_own"]

FROZEN_KEY = '{"format": 1, "folder": "0123456789ab", "secret": "Sample-secret_0123456789"}'


def printed_address(capsys):
    with pytest.raises(SystemExit):
        status()
    lines = capsys.readouterr().out.splitlines()
    return next(line.removeprefix("Studio: ") for line in lines if line.startswith("Studio: "))


def test_the_key_lasts_and_a_damaged_one_is_replaced():
    make_service_folder()
    service_path(KEY_FILE).write_text(FROZEN_KEY)
    key = ensure_studio_key()
    assert key == StudioKey("0123456789ab", "Sample-secret_0123456789")
    assert key.url("http://[::1]:80") == f"http://[::1]:80/0123456789ab/?secret={key.secret}"
    assert "0.0.0.0" not in key.url("http://0.0.0.0:8065")
    for damaged in ("", "[]", FROZEN_KEY.replace(key.secret, ""), '{"folder": 1, "secret": 2}'):
        service_path(KEY_FILE).write_text(damaged)
        assert read_studio_key() is None
        assert ensure_studio_key() == read_studio_key() != key


async def test_an_owner_keeps_a_playlist_from_a_phone_and_it_outlasts_the_service(pages, capsys):
    pages.expected.append(NO_SERVER)
    with emulator(16) as panel:
        async with toolbox_for(owner_of(panel)) as tools:
            for name in ("red", "blue"):
                await save_color(tools, name, name)
        async with service(owner_of(panel), Clock()):
            page = await pages.open(printed_address(capsys), PHONE)
            await expect(page.get_by_label("Sections").get_by_role("link")).to_have_text(["Panels"])
            await expect(page.get_by_role("form", name="Playlist")).to_be_visible()
            await button(page, "Add red to the playlist").click()
            await button(page.get_by_role("form"), "Start the playlist").click()
            await expect(page.get_by_role("form")).to_contain_text("Running, and kept")
            await shows(panel, RED)
        await expect(page.locator("#lost")).to_be_visible()
        async with service(owner_of(panel), Clock()):
            await expect(page.locator("#lost")).to_be_hidden()
            await button(page, "Add blue to the playlist").click()
            await button(page, "Remove red from the playlist").click()
            await button(page.get_by_role("form"), "Apply changes").click()
            await expect_led(page.get_by_role("img", name="What the panel shows"), BLUE, (16, 16))
            assert [turn.name for turn in read_kept().playlists[0].programme.screens] == ["blue"]
            await button(page, "Stop").click()
            await shows(panel, None)
            assert not read_kept().playlists
            await page.close()


async def test_neither_key_opens_the_other_door_and_no_code_comes_in(capsys):
    ran = Path("ran").absolute()
    script = Path("game.py").absolute()
    script.write_text(f"open({str(ran)!r}, 'w')")
    game = {"script": str(script)}
    with emulator(16) as panel:
        env = owner_of(panel) | {"PIXELWRIGHT_TOOLS": "both"}
        async with service(env, Clock()) as running, httpx2.AsyncClient(verify=False) as client:
            await running.services.store.save(SavedScreen("game", "pixoo_show_game", game))
            address, token = printed_address(capsys), ensure_token()
            home, _, secret = address.partition("?secret=")
            socket = home.replace("http", "ws") + "socket"
            for path in ("/", home, f"{home}?secret={token}", f"{home}panels/main.js"):
                assert (await running.http.get(path)).status_code == 401
            with pytest.raises(InvalidStatus, match="403"):
                await connect(socket, additional_headers={"Authorization": f"Bearer {token}"})

            welcome = await client.get(address)
            assert f"Path={httpx2.URL(home).path}" in welcome.headers["set-cookie"]
            cookie = {"Cookie": welcome.headers["set-cookie"].partition(";")[0]}
            as_owner = {**cookie, "Authorization": f"Bearer {secret}"}
            assert (await running.http.get("/api/status", headers=as_owner)).status_code == 401
            assert (await client.get(home)).status_code == 200
            assert (await client.get(home, headers={"Host": "rebound.test"})).status_code == 421
            with pytest.raises(InvalidStatus, match="403"):
                await connect(socket, additional_headers=cookie, origin="http://127.0.0.1:1")

            async with connect(socket, additional_headers=cookie) as link:

                async def refusal(operation, **args):
                    await link.send(json.dumps({"id": 1, "op": operation, "args": args}))
                    async with asyncio.timeout(60):
                        while "id" not in (answer := json.loads(await link.recv())):
                            pass
                    return answer["error"]["message"]

                assert "no operation" in await refusal("games.open", script=str(script))
                stored = {"format": 1, "tool": "pixoo_show_game", "arguments": game}
                for tool, arguments in [
                    ("pixoo_show_game", game),
                    ("pixoo_render_html", {"html": "<script></script>"}),
                    ("pixoo_display_text", stored),
                ]:
                    typed = {
                        "name": "a",
                        "tool": tool,
                        "text": json.dumps(arguments),
                        "panel": None,
                    }
                    assert "runs code" in await refusal("panels.draw", **typed, fresh=True)
                    assert "runs code" in await refusal("panels.save", **typed, replaces=None)
                for operation in ("panels.preview", "panels.show"):
                    assert "runs code" in await refusal(operation, name="Game", panel="default")
                start = {"panel": "default", "programme": {"screens": ["game"]}, "keep": False}
                assert "runs code" in await refusal("panels.start", **start)
            assert await running.services.store.names() == ["game"]
    assert not ran.exists()
