"""Discovery, against a stand-in for the cloud and emulators on loopback addresses."""

import sys
from ipaddress import IPv4Network

import pytest

from pixelwright.errors import DiscoveryFailed, InvalidArguments
from pixelwright.panel.pixoo import client as client_module
from pixelwright.panel.pixoo.dialects import Dialect
from pixelwright.panel.pixoo.discovery import ask_cloud, ask_subnet, parse_subnet
from tests.emulated import emulator
from tests.panel.helpers import DROP, SILENCE, http, scripted
from tests.support import connect, error_of, fields_of, text_of

whole_loopback = pytest.mark.skipif(sys.platform == "darwin", reason="only 127.0.0.1 is up")

LISTED = {
    "ReturnCode": 0,
    "DeviceList": [
        {"DeviceName": "No address", "DeviceId": 1, "DevicePrivateIP": ""},
        {
            "DeviceName": "Küche *[x]*",
            "DeviceId": 300000020,
            "DevicePrivateIP": "127.0.0.1",
            "DeviceMac": "a8032aff46b1",
            "Hardware": 92,
        },
        {"DeviceName": "Old", "DeviceId": "7", "DevicePrivateIP": "127.0.0.9"},
        None,
    ],
}


async def discover(reply, env=None, **arguments):
    async with scripted(lambda message: reply) as cloud:
        url = f"http://127.0.0.1:{cloud.port}/list"
        async with connect({"PIXOO_DISCOVERY_URL": url, **(env or {})}) as client:
            result = await client.call_tool("pixoo_discover_devices", arguments)
    return result, cloud


async def test_the_clouds_list_is_mapped_and_the_first_is_suggested():
    result, cloud = await discover(LISTED)
    fields = fields_of(result)
    assert fields["devices"] == [
        {
            "name": "Küche *[x]*",
            "id": 300000020,
            "ip": "127.0.0.1",
            "mac": "a8032aff46b1",
            "hardware": 92,
        },
        {"name": "Old", "id": 7, "ip": "127.0.0.9"},
    ]
    assert "configuredIp" not in fields
    assert "PIXOO_IP=127.0.0.1" in fields["notice"]
    assert r"127.0.0.1, Küche \*\[x\]\*, id 300000020, MAC a8032aff46b1" in text_of(result)
    assert cloud.heads[0].startswith("post /list ")


@pytest.mark.parametrize(
    ("address", "found"),
    [
        ("http://127.0.0.9:80/", True),
        ("localhost", True),
        ("127.0.0.2", False),
        ("virtual", False),
        ("mac:A8:03:2A:FF:46:B1", True),
        ("id:7", True),
        ("id:8", False),
    ],
)
async def test_the_configured_address_is_looked_for_in_any_form(address, found):
    fields = fields_of((await discover(LISTED, {"PIXOO_IP": address}))[0])
    assert (fields["configuredIp"], fields["configuredIpFound"]) == (address, found)
    assert ("notice" in fields) is not found


async def test_an_empty_list_is_no_error_and_names_the_other_way():
    fields = fields_of((await discover({"ReturnCode": 0, "DeviceList": None}))[0])
    assert fields["devices"] == []
    assert "`subnet`" in fields["notice"]


@pytest.mark.parametrize(
    "reply",
    [DROP, http(b"", 502), http(b"<html>"), {}, {"ReturnCode": 1}, {"DeviceList": 3}],
    ids=["dropped", "502", "html", "empty", "refused", "no list"],
)
async def test_a_failed_lookup_is_retryable(reply):
    data = error_of((await discover(reply))[0])["data"]
    assert (data["reason"], data["retryable"]) == ("discovery_failed", True)


async def test_a_silent_cloud_times_out():
    async with scripted(lambda message: SILENCE) as cloud:
        with pytest.raises(DiscoveryFailed, match="did not answer"):
            await ask_cloud(f"http://127.0.0.1:{cloud.port}/", 0.3)


@whole_loopback
async def test_a_subnet_finds_both_dialects_with_one_read_each_and_nothing_else():
    with emulator(host="127.64.1.200") as first:
        port = first.server.port
        with emulator(dialect="ii", host="127.64.1.3", port=port) as second:
            async with scripted(lambda message: {"error_code": 0}, "127.64.1.4", port):
                found = await ask_subnet(IPv4Network("127.64.1.0/24"), 60, port)
    assert [(panel.ip, panel.name) for panel in found] == [
        ("127.64.1.3", "Pixoo 64 II"),
        ("127.64.1.200", "Pixoo"),
    ]
    assert first.device.commands == second.device.commands == ["Channel/GetAllConf"]


@whole_loopback
async def test_a_subnet_search_leaves_the_cloud_alone(monkeypatch):
    with emulator(host="127.64.2.2") as panel:
        moved = {"classic": Dialect("classic", panel.server.port, "/post", "error_code")}
        monkeypatch.setattr(client_module, "DIALECTS", moved)
        result, cloud = await discover(LISTED, subnet=" 127.64.2.1/30", timeoutMs=30000)
    assert fields_of(result)["devices"] == [{"name": "Pixoo", "id": 0, "ip": "127.64.2.2"}]
    assert cloud.heads == []


@pytest.mark.parametrize(
    "text", ["127.0.0.0/23", "203.0.113.0/24", "169.254.1.0/24", "::1/128", "127.0.0", "home"]
)
def test_only_a_small_private_network_may_be_searched(text):
    with pytest.raises(InvalidArguments, match=r"^subnet: "):
        parse_subnet(text)
