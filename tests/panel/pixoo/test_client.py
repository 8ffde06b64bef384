"""Single commands: dialects, replies of every kind, retries and sockets."""

import asyncio

import pytest

from pixelwright.errors import (
    DeviceHttpError,
    DeviceInvalidResponse,
    DeviceRejected,
    DeviceUnreachable,
)
from pixelwright.panel.pixoo import client as client_module
from pixelwright.panel.pixoo.client import DeviceClient
from pixelwright.panel.pixoo.dialects import CLASSIC, SECOND, Dialect
from tests.emulated import IMPATIENT, QUICK, emulator
from tests.panel.helpers import DROP, SILENCE, http, on, panel_for, scripted
from tests.support import free_port

ASK = "Channel/GetIndex"


def client_of(port, timing=QUICK):
    return DeviceClient("127.0.0.1", port, timing)


@pytest.mark.parametrize(
    "reply",
    [
        {"error_code": 0},
        {"error_code": "0"},
        {"ReturnCode": 0, "ReturnMessage": ""},
        http(b'\xef\xbb\xbf{"error_code": 0}\n'),
        b'HTTP/1.0 200 OK\nContent-Type: text/html\n\n{"error_code": 0}',
        b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\n{"err\r\nb\r\nor_code":0}\r\n'
        b"0\r\n\r\n",
    ],
)
async def test_each_form_of_success_is_accepted(reply):
    async with scripted(on(ASK, reply)) as panel:
        await client_of(panel.port).send(ASK)
    assert panel.commands == [ASK]


@pytest.mark.parametrize(
    "reply",
    [
        http(b"<html>Router login</html>"),
        http(b""),
        http([0]),
        {"status": "ok"},
        {"error_code": False},
        {"error_code": None},
        http(b"[" * 100_000),
        http(b" " * 300_000),
        b"SSH-2.0-OpenSSH_9.2\r\n\r\n",
    ],
    ids=lambda reply: str(reply)[-24:],
)
async def test_a_reply_that_is_not_a_pixoos_is_neither_unreachable_nor_retried(reply):
    async with scripted(on(ASK, reply)) as panel:
        with pytest.raises(DeviceInvalidResponse) as failure:
            await client_of(panel.port).send(ASK)
    assert failure.value.retryable is False
    assert panel.commands == [ASK]


@pytest.mark.parametrize("key", ["error_code", "ReturnCode"])
@pytest.mark.parametrize("code", [1, "Request data illegal json"])
async def test_a_refusal_carries_the_devices_code(key, code):
    async with scripted(on(ASK, {key: code})) as panel:
        with pytest.raises(DeviceRejected) as failure:
            await client_of(panel.port).send(ASK)
    assert failure.value.data == {"deviceCode": code}
    assert panel.commands == [ASK]


@pytest.mark.parametrize(
    ("status", "retryable"),
    [(code, True) for code in (408, 429, 500, 502, 503, 504)]
    + [(code, False) for code in (302, 400, 401, 505)],
)
async def test_only_a_passing_status_is_tried_again(status, retryable):
    async with scripted(on(ASK, http(b"", status))) as panel:
        with pytest.raises(DeviceHttpError, match=str(status)) as failure:
            await client_of(panel.port).send(ASK)
    assert failure.value.retryable is retryable
    assert len(panel.commands) == 1 + retryable


@pytest.mark.parametrize("first", [DROP, http(b"", 503), http({"error_code": 0})[:-3]])
async def test_one_failure_is_ridden_out(first):
    async with scripted(on(ASK, first, {"error_code": 0, "SelectIndex": 2})) as panel:
        assert (await client_of(panel.port).send(ASK))["SelectIndex"] == 2
    assert panel.commands == [ASK, ASK]


async def test_a_panel_that_never_answers_times_out_twice_and_both_sockets_close():
    async with scripted(on(ASK, SILENCE)) as panel:
        with pytest.raises(DeviceUnreachable, match="did not answer") as failure:
            await client_of(panel.port, IMPATIENT).send(ASK)
        for _ in range(2):
            await asyncio.wait_for(panel.closed.get(), 30)
    assert "unplugging" in failure.value.hint
    assert panel.commands == [ASK, ASK]


async def test_a_closed_port_is_unreachable():
    with pytest.raises(DeviceUnreachable, match="refused") as failure:
        await client_of(free_port()).send(ASK)
    assert failure.value.retryable is True


async def test_a_request_has_a_length_and_a_connection_of_its_own():
    async with scripted() as panel:
        await client_of(panel.port).send("Draw/SendHttpText", TextString="21°C")
        await asyncio.wait_for(panel.closed.get(), 30)
    [head] = panel.heads
    assert head.startswith("post /post http/1.1")
    assert "connection: close" in head
    assert "transfer-encoding" not in head
    assert panel.messages == [{"Command": "Draw/SendHttpText", "TextString": "21°C"}]


async def test_a_proxy_in_the_environment_is_not_used(monkeypatch):
    async with scripted() as panel, scripted() as proxy:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "")
        await client_of(panel.port).send(ASK)
    assert (panel.commands, proxy.heads) == ([ASK], [])


async def test_the_second_dialect_is_found_on_a_given_port_and_remembered():
    def answer(message):
        return {"ReturnCode": 0} if "ReturnCode" in message else http(b"", 404)

    async with scripted(answer) as panel:
        client = client_of(panel.port)
        await client.send(ASK)
        await client.send(ASK)
    assert [head.split()[1] for head in panel.heads] == ["/post", "/divoom_api", "/divoom_api"]


def test_the_dialects_have_the_documented_ports():
    assert (CLASSIC.port, CLASSIC.path) == (80, "/post")
    assert (SECOND.port, SECOND.path) == (9000, "/divoom_api")


async def test_the_pixoo_64_ii_is_found_on_its_own_port(monkeypatch):
    with emulator(dialect="ii") as second:
        async with scripted(lambda message: http(b"<html></html>")) as web_page:
            for first_port in (free_port(), web_page.port):
                moved = {
                    "classic": Dialect("classic", first_port, "/post", "error_code"),
                    "ii": Dialect("ii", second.server.port, "/divoom_api", "ReturnCode"),
                }
                monkeypatch.setattr(client_module, "DIALECTS", moved)
                client = client_of(None)
                assert await client.send(ASK) == {"ReturnCode": 0, "SelectIndex": 0}
                assert client.dialect.name == "ii"


async def test_another_model_at_the_same_address_is_found_by_the_next_call():
    with emulator() as panel:
        client = client_of(panel.server.port)
        await client.send(ASK)
        panel.device.dialect = SECOND
        with pytest.raises(DeviceHttpError, match="404"):
            await client.send(ASK)
        assert (await client.send(ASK))["ReturnCode"] == 0


@pytest.mark.parametrize(
    "form", ["localhost:{}", "http://127.0.0.1:{}/", " HTTP://LocalHost:{}/post"]
)
async def test_addresses_work_as_people_paste_them(form):
    with emulator() as emulated:
        async with panel_for(emulated, {"PIXOO_IP": form.format(emulated.server.port)}) as panel:
            assert (await panel.read_state()).reachable
