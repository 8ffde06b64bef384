"""The studio's door and its connection, around sections that only echo."""

import json
from contextlib import aclosing

import httpx2
import pytest
from playwright.async_api import expect
from starlette.applications import Starlette
from starlette.routing import Mount
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from pixelwright.web.studio.app import build_studio
from pixelwright.web.studio.listener import StudioListener
from pixelwright.web.studio.tabs import StudioSection
from tests.web.studio.browser import NO_SERVER, check_view

SCRIPT = """export function mount(root, link) {
  link.whenConnected(async () => root.append(await link.call("NAME.echo", {text: "<b>NAME</b>"})));
}"""


class Echo(StudioSection):
    def __init__(self, name):
        self.name, self.title, self.operations = name, name.title(), {"echo": self.echo}

    async def echo(self, tab, text):
        return text


async def test_nothing_answers_without_the_secret_or_from_another_origin():
    async with aclosing(StudioListener([Echo("one")])) as studio, httpx2.AsyncClient() as client:
        origin = f"http://127.0.0.1:{studio.port}"
        welcome = await client.get(studio.url())
        home = welcome.headers["location"]
        cookie = {"Cookie": welcome.headers["set-cookie"].partition(";")[0]}
        assert f"Path={home}" in welcome.headers["set-cookie"]
        assert studio.secret not in str(welcome.headers)
        client.cookies.clear()

        async def status(path, headers):
            return (await client.get(origin + path, headers=headers)).status_code

        socket = f"ws://127.0.0.1:{studio.port}{home}socket"
        for headers, expected in [
            ({}, 401),
            ({"Cookie": cookie["Cookie"] + "0"}, 401),
            ({"Authorization": f"Bearer {studio.secret}"}, 401),
            ({**cookie, "Origin": "http://127.0.0.1:1"}, 403),
            ({**cookie, "Origin": "null"}, 403),
            ({**cookie, "Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}, 403),
        ]:
            for path in ("", "shell/main.js", "missing"):
                assert await status(home + path, headers) == expected, (path, headers)
            with pytest.raises(InvalidStatus, match="403"):
                await connect(socket, additional_headers=headers)
        assert await status(home, {**cookie, "Host": "rebound.test"}) == 421
        assert await status("/?secret=wrong%C3%A9", {}) == await status("/", cookie) == 401
        assert await status(f"{home}%2e%2e/door.py", cookie) == 404
        assert await status(home, {**cookie, "Origin": origin}) == 200

        once = studio.url(once=True)
        assert [(await client.get(once)).status_code for _ in range(2)] == [303, 401]

        async with connect(socket, additional_headers=cookie, origin=origin) as link:
            assert json.loads(await link.recv())["event"] == "hello"
            for message in ("[", "[]", b"x", '{"op":"one.echo","args":3}', '{"op":"two.echo"}'):
                await link.send(message)
                assert json.loads(await link.recv())["error"]["reason"] == "invalid_arguments"


async def test_it_can_be_mounted_in_a_server_with_a_name_of_its_own():
    studio = build_studio([Echo("one")], "s" * 20, knows_host="panel.test".__eq__)
    transport = httpx2.ASGITransport(Starlette(routes=[Mount("/studio", studio)]))
    async with httpx2.AsyncClient(transport=transport, base_url="http://panel.test") as client:
        assert (await client.get("/studio/")).status_code == 401
        page = await client.get(f"/studio/?secret={'s' * 20}", follow_redirects=True)
        assert (page.status_code, page.url.path) == (200, "/studio/")
        assert (await client.get("/studio/shell/main.js")).status_code == 200


async def test_the_page_navigates_and_outlives_its_server(pages):
    sections = [Echo("one"), Echo("two")]
    async with aclosing(StudioListener(sections)) as studio:
        page = await pages.open("data:,")
        for name in ("one", "two"):
            script = {"body": SCRIPT.replace("NAME", name), "content_type": "text/javascript"}
            await page.route(f"**/{name}/main.js", lambda route, _, s=script: route.fulfill(**s))
        await page.goto(studio.url("two"))
        main = page.get_by_role("main")
        await expect(main).to_have_text("<b>two</b>")
        assert studio.secret not in page.url
        await page.get_by_role("link", name="One").click()
        await expect(main).to_have_text("<b>one</b>", use_inner_text=True)
        pages.expected.append(NO_SERVER)
    await expect(page.get_by_role("alert")).to_contain_text("lost its server")
    await check_view(page, "lost")
    async with aclosing(StudioListener(sections, studio.port, studio.secret)):
        await expect(main).to_have_text("<b>one</b>" * 2, use_inner_text=True)
        await expect(page.get_by_role("alert")).to_be_hidden()
