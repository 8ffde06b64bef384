import asyncio
import ipaddress
import threading
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from pixelwright.errors import DataTooOld, DataUnavailable
from pixelwright.render.arguments import sources_of
from pixelwright.render.conditions import holds
from pixelwright.render.sources import topics
from tests.render.mosquitto import broker
from tests.render.reading import reading
from tests.screens.schedule.manual_clock import serve
from tests.support import error_of, fields_of, pictures_of, wait_until


def connections():
    return sum(thread.name == "mqtt" for thread in threading.enumerate())


async def until(woken, condition):
    """Looks again only when woken, as a playlist does."""
    async with asyncio.timeout(30):
        while not await condition():
            await woken.wait()
            woken.clear()


async def test_a_topic_is_followed_through_a_restart_and_no_longer_than_needed(monkeypatch):
    monkeypatch.setattr(topics, "SECONDS_KEPT_AFTER_FOLLOWING", 0)
    woken = asyncio.Event()
    with broker() as mosquitto:
        door = {"url": f"{mosquitto.url}/home/front door", "maxAgeSeconds": 100}
        screen = {"data": {"door": door}}

        async def is_(value, *, lost=False):
            return (
                await services.value(door) == value and bool(services.state(door).problem) == lost
            )

        async with reading() as services:
            with services.live_data.follow(sources_of(screen), woken.set):
                assert await services.value(door) is None
                assert not await holds("door.open", screen, services)
                for payload, value in (("ON", "ON"), ("21.5", 21.5), ("", None)):
                    mosquitto.publish("home/front door", payload)
                    await until(woken, lambda value=value: is_(value))
                mosquitto.publish("home/front door", '{"open": true}')
                await until(woken, lambda: holds("door.open", screen, services))

                mosquitto.stop()
                await until(woken, lambda: is_({"open": True}, lost=True))
                assert services.live_data.needs_mark(sources_of(screen))
                mosquitto.start()
                await until(woken, lambda: is_({"open": True}))
                services.clock.elapsed = 101
                with pytest.raises(DataTooOld):
                    await services.value(door)
                woken.clear()
                mosquitto.publish("home/front door", '{"open": true}')
                await asyncio.wait_for(woken.wait(), 30)
                assert await is_({"open": True})

                mosquitto.publish("home/front door", b"x" * (4 * 2**20 + 1))
                await until(woken, lambda: is_({"open": True}, lost=True))
                assert "over 4 MiB" in services.state(door).problem
                assert connections() == 1
            await asyncio.to_thread(wait_until, lambda: not connections())


async def test_a_retained_message_is_drawn_and_a_password_stays_secret(tmp_path):
    password = "p@ss:w/ord#1"
    env = {"PIXOO_SECRET_MQTT": password, "PIXOO_SECRET_WRONG": "not-the-password"}
    with broker(("panel", password)) as mosquitto:
        mosquitto.publish("t", f'{{"temp": 21, "echo": "{password}"}}', retain=True)

        async def call(secret, text="{{ d.temp }} {{ d.echo }}", topic="t"):
            url = mosquitto.url.replace("//", f"//panel:{secret}@") + f"/{topic}"
            return await server.call(
                "display_text", text=text, data={"d": url}, saveAs="s", push=False
            )

        async with serve(None, env) as server:
            drawn = await call("${PIXOO_SECRET_MQTT}")
            expected = await server.call("display_text", text="21 PIXOO_SECRET_MQTT", push=False)
            assert (pictures_of(drawn)[0] == pictures_of(expected)[0]).all()
            assert password not in (tmp_path / "store/screens/s.json").read_text()
            assert (
                "No value to draw"
                in fields_of(await call("${PIXOO_SECRET_MQTT}", topic="u"))["notice"]
            )
            refused = error_of(await call("${PIXOO_SECRET_WRONG}"))["message"]
            assert refused.endswith("/t: the broker refused the connection (Not authorized).")
            assert "looks like a secret" in error_of(await call("written"))["message"]
            assert "one topic" in error_of(await call("x", topic="home/#"))["message"]
            mosquitto.stop()
            assert (
                "Cannot follow"
                in error_of(await call("${PIXOO_SECRET_MQTT}", topic="v"))["message"]
            )
    await asyncio.to_thread(wait_until, lambda: not connections())


async def test_mqtts_checks_the_certificate(tmp_path, monkeypatch):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=t"),
        datetime.now(UTC),
    )
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
        )
        .add_extension(loopback, critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, file = serialization.Encoding.PEM, tmp_path / "broker.pem"
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    file.write_bytes(private + certificate.public_bytes(pem))
    with broker(settings=[f"certfile {file}", f"keyfile {file}"]) as mosquitto:
        url = mosquitto.url.replace("mqtt", "mqtts")
        async with reading() as services:
            with pytest.raises(DataUnavailable, match="CERTIFICATE_VERIFY_FAILED"):
                await services.value(f"{url}/a")
            monkeypatch.setenv("SSL_CERT_FILE", str(file))
            assert await services.value(f"{url}/b") is None
    await asyncio.to_thread(wait_until, lambda: not connections())
