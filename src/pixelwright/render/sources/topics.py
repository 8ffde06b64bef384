"""MQTT topics, each followed by a thread for as long as something needs it."""

import asyncio
import contextlib
import socket
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from urllib.parse import unquote, urlsplit

from pixelwright.clock import Clock
from pixelwright.downloads import is_link_local
from pixelwright.errors import AssetNotFound
from pixelwright.render.sources.requests import MAX_SOURCE_BYTES

MAX_TOPICS = 64
KEPT_BYTES = 32 * 2**20
CONNECT_SECONDS = 10
# A preview's topic stays followed, so that the next preview has what was sent meanwhile.
SECONDS_KEPT_AFTER_A_READ = 60
# Long enough for one playlist to replace another.
SECONDS_KEPT_AFTER_FOLLOWING = 2
# Nothing marks the end of the retained messages, which a broker sends on subscribing.
_SECONDS_FOR_RETAINED = 0.4
_SECONDS_BETWEEN_WAKES = 0.2
_KEEPALIVE_SECONDS = 30
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 8


@dataclass(frozen=True)
class Heard:
    """What is known of a topic."""

    # The latest message, or None if there has been none.
    payload: bytes | None
    # When it came or, before any, when the following began.
    at: datetime
    # Why there may be a newer one that has not come.
    problem: str | None = None


class Topics:
    """Used on the event loop. An address is `mqtt://…` with its secrets filled in."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._followed: dict[str, _Subscription] = {}

    async def read(self, address: str) -> Heard:
        """Waits only for a new subscription's first outcome."""
        with self._needed(address, None) as subscription:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(CONNECT_SECONDS):
                    await subscription.settled.wait()
            if not subscription.settled.is_set():
                subscription.settled.set()
                subscription.fail(f"it did not answer within {CONNECT_SECONDS} s")
            return subscription.heard

    @contextlib.contextmanager
    def follow(self, address: str, wake: Callable[[], None]) -> Iterator[None]:
        """Call `wake` after each message, and when the broker is lost or comes back."""
        with self._needed(address, wake):
            yield

    def close(self) -> None:
        """Each thread ends by itself within moments."""
        for address in list(self._followed):
            self._drop(address)

    @contextlib.contextmanager
    def _needed(self, address: str, wake: Callable[[], None] | None) -> Iterator["_Subscription"]:
        subscription = self._followed.get(address) or self._subscribe(address)
        subscription.users.append(wake)
        if subscription.expiry:
            subscription.expiry.cancel()
        try:
            yield subscription
        finally:
            subscription.users.remove(wake)
            if not subscription.users and self._followed.get(address) is subscription:
                seconds = SECONDS_KEPT_AFTER_FOLLOWING if wake else SECONDS_KEPT_AFTER_A_READ
                subscription.expiry = subscription.loop.call_later(seconds, self._drop, address)

    def _subscribe(self, address: str) -> "_Subscription":
        if len(self._followed) >= MAX_TOPICS:
            idle = next((key for key, each in self._followed.items() if not each.users), None)
            if idle is None:
                raise AssetNotFound(f"{MAX_TOPICS} topics are followed already.")
            self._drop(idle)
        self._followed[address] = _Subscription(address, self._clock, self._bytes_kept)
        return self._followed[address]

    def _bytes_kept(self) -> int:
        return sum(len(each.heard.payload or b"") for each in list(self._followed.values()))

    def _drop(self, address: str) -> None:
        subscription = self._followed.pop(address)
        subscription.closed.set()
        if subscription.expiry:
            subscription.expiry.cancel()


class _Subscription:
    """One connection, which only its thread touches. `heard` is replaced whole, never changed."""

    def __init__(self, address: str, clock: Clock, bytes_kept: Callable[[], int]) -> None:
        self.loop = asyncio.get_running_loop()
        self.heard = Heard(None, clock.now())
        self.settled = asyncio.Event()
        self.closed = threading.Event()
        # Each user's way to be woken, if it has one.
        self.users: list[Callable[[], None] | None] = []
        self.expiry: asyncio.TimerHandle | None = None
        self._url = urlsplit(address)
        self._clock, self._bytes_kept = clock, bytes_kept
        self._pause = _FIRST_PAUSE
        self._refusal: str | None = None
        self._wake_is_due = False
        self._next_wake = 0.0
        threading.Thread(target=self._run, name="mqtt", daemon=True).start()

    def fail(self, problem: str) -> None:
        self._tell(replace(self.heard, problem=problem))

    def _run(self) -> None:
        while not self.closed.is_set():
            self._refusal = None
            try:
                self._listen()
                problem = self._refusal or "the broker closed the connection"
            except (OSError, ValueError) as error:
                problem = getattr(error, "strerror", None) or str(error)
            self.fail(problem.rstrip("."))
            self.closed.wait(self._pause)
            self._pause = min(self._pause * 2, _LONGEST_PAUSE)

    def _listen(self) -> None:
        from paho.mqtt.client import Client
        from paho.mqtt.enums import CallbackAPIVersion

        url, is_secure = self._url, self._url.scheme == "mqtts"
        host, port = url.hostname or "", url.port or (8883 if is_secure else 1883)
        for *_, address in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM):
            _check_peer(str(address[0]))
        client = Client(CallbackAPIVersion.VERSION2)
        if url.username:
            client.username_pw_set(unquote(url.username), url.password and unquote(url.password))
        if is_secure:
            client.tls_set()
        # A name can resolve differently the second time.
        client.on_socket_open = lambda _client, _data, opened: _check_socket(opened)
        client.on_connect = self._on_connect
        client.on_subscribe = self._on_subscribe
        client.on_message = self._on_message
        client.connect(host, port, _KEEPALIVE_SECONDS)
        try:
            while not (self.closed.is_set() or self._refusal or client.loop(1)):
                pass
        finally:
            client.disconnect()

    def _on_connect(self, client: Any, _data: Any, _flags: Any, outcome: Any, _more: Any) -> None:
        if outcome.is_failure:
            self._refusal = f"the broker refused the connection ({outcome})"
        else:
            client.subscribe(unquote(self._url.path[1:]))

    def _on_subscribe(self, _client: Any, _data: Any, _id: int, outcomes: Any, _more: Any) -> None:
        if outcomes[0].is_failure:
            self._refusal = "the broker does not let this user read it"
            return
        self._pause = _FIRST_PAUSE
        self._on_loop(self.loop.call_later, _SECONDS_FOR_RETAINED, self.settled.set)
        self._tell(replace(self.heard, problem=None))

    def _on_message(self, _client: Any, _data: Any, message: Any) -> None:
        payload, before = bytes(message.payload), self.heard
        growth = len(payload) - len(before.payload or b"")
        if len(payload) > MAX_SOURCE_BYTES:
            self.fail(f"its latest message is over {MAX_SOURCE_BYTES >> 20} MiB")
        elif growth > 0 and self._bytes_kept() + growth > KEPT_BYTES:
            self.fail(f"the topics' messages are over {KEPT_BYTES >> 20} MiB in all")
        else:
            # What a broker repeats after a new connection is no newer for it.
            is_repeat = message.retain and payload == before.payload
            self._tell(Heard(payload, before.at if is_repeat else self._clock.now()))

    def _tell(self, heard: Heard) -> None:
        if heard == self.heard:
            return
        self.heard = heard
        if not self._wake_is_due:
            self._wake_is_due = True
            self._on_loop(self._plan_wake)

    def _plan_wake(self) -> None:
        self.settled.set()
        self.loop.call_at(self._next_wake, self._wake)

    def _wake(self) -> None:
        self._wake_is_due = False
        self._next_wake = self.loop.time() + _SECONDS_BETWEEN_WAKES
        for wake in list(filter(None, self.users)):
            wake()

    def _on_loop(self, *call: Any) -> None:
        try:
            self.loop.call_soon_threadsafe(*call)
        except RuntimeError:  # The loop has closed.
            self.closed.set()


def _check_socket(opened: Any) -> None:
    _check_peer(opened.getpeername()[0])


def _check_peer(address: str) -> None:
    if is_link_local(address):
        raise OSError(f"it leads to the link-local address {address}")
