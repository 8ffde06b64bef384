"""Saved screens in Cloudflare's KV or D1, over their REST API."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from ssl import SSLContext
from typing import Any

import httpx
from cloudflare import APIError, APIStatusError, AsyncCloudflare, DefaultAsyncHttpxClient, omit

from pixelwright.errors import InvalidArguments, StorageFailed
from pixelwright.settings import Settings

KV_SECONDS_BETWEEN_WRITES = 1.05
KV_SECONDS_TO_SPREAD = 60
D1_MAX_ROW_BYTES = 2_000_000
_KV_PREFIX = "pixelwright/screens/"
_KV_KEY_NOT_FOUND = 10009
_KV_RECENT_BYTES = 32 * 2**20
_D1_TABLE = "pixelwright_screens"
_D1_ROW_HEADER_BYTES = 16
_PATIENCE_SECONDS = 15

_Call = Callable[[AsyncCloudflare], Awaitable[Any]]


class _Absent(Exception):
    """The key, or the table, is not there."""


class _Api:
    """Requests to one namespace or database, with their failures in our words."""

    def __init__(self, settings: Settings, place: str, variable: str) -> None:
        assert settings.cloudflare_api_token is not None
        self._token = settings.cloudflare_api_token.get_secret_value()
        self._base_url = settings.cloudflare_base_url
        self._place = place
        self._variable = variable

    async def body(self, call: _Call) -> bytes:
        """Every request here can be repeated, so a brief refusal gets a second try."""
        try:
            return await self._send(call)
        except StorageFailed as error:
            if not error.retryable or error.data.get("retryAfterSeconds", 0) > 1:
                raise
        await asyncio.sleep(KV_SECONDS_BETWEEN_WRITES)
        return await self._send(call)

    async def envelope(self, call: _Call) -> dict[str, Any]:
        """The client would take a reply without `success` for an empty result."""
        try:
            reply = json.loads(await self.body(call))
        except ValueError:
            reply = None
        if not (isinstance(reply, dict) and reply.get("success")):
            raise self._failure("the reply does not report success", "Check CLOUDFLARE_BASE_URL.")
        return reply

    async def _send(self, call: _Call) -> bytes:
        try:
            async with (
                asyncio.timeout(_PATIENCE_SECONDS),
                await asyncio.to_thread(self._client) as client,
            ):
                return bytes(await (await call(client)).read())
        except APIStatusError as error:
            raise self._refusal(error) from None
        except (APIError, httpx.HTTPError, httpx.InvalidURL, TimeoutError):
            hint = "Check the network and Cloudflare's status, and try again."
            raise self._failure("no answer", hint, retryable=True) from None

    def _client(self) -> AsyncCloudflare:
        client = AsyncCloudflare(
            api_token=self._token,
            base_url=self._base_url,
            # Its own retries would wait for up to a minute each, which outlasts an MCP client.
            max_retries=0,
            http_client=DefaultAsyncHttpxClient(verify=self._certificates),
        )
        # It reads these from the environment, and prefers them to the token.
        client.api_key = client.api_email = None
        return client

    @cached_property
    def _certificates(self) -> SSLContext:
        return httpx.create_ssl_context()

    def _refusal(self, error: APIStatusError) -> Exception:
        status, first = error.status_code, next(iter(error.errors or ()), None)
        code, words = getattr(first, "code", None), str(getattr(first, "message", None) or "")
        if (status, code) == (404, _KV_KEY_NOT_FOUND) or f"no such table: {_D1_TABLE}" in words:
            return _Absent()
        words = words.replace(self._token, "CLOUDFLARE_API_TOKEN")[:200].rstrip(".")
        said = f"HTTP {status}" + (f", error {code}: {words}" if code else "")
        if status == 429:
            wait = error.response.headers.get("retry-after", "")
            known = {"retryAfterSeconds": int(wait)} if wait.isdecimal() else {}
            hint = f"Try again in {wait} s." if known else "Wait a few minutes, and try again."
            return self._failure(f"its rate limit is reached ({said})", hint, True, **known)
        if status >= 500:
            return self._failure(f"it is out of service ({said})", "Try again later.", True)
        hint = (
            f"Check CLOUDFLARE_ACCOUNT_ID and {self._variable}, and that CLOUDFLARE_API_TOKEN "
            "may edit it."
        )
        return self._failure(f"it refused ({said})", hint)

    def _failure(
        self, problem: str, hint: str, retryable: bool = False, **data: Any
    ) -> StorageFailed:
        message = f"Cannot use the saved screens in {self._place}: {problem}."
        return StorageFailed(message, hint=hint, retryable=retryable, **data)


@dataclass
class _Change:
    at: float
    removed: bool
    # Dropped when too much is held.
    data: bytes | None


class KvShelf:
    """KV may serve old values for a minute, so this process remembers what it changed.

    The longest name makes a key of 265 bytes and the largest screen is 16 MiB, so KV's limits of
    512 bytes and 25 MiB cannot be reached.
    """

    def __init__(self, settings: Settings) -> None:
        self._account = settings.cloudflare_account or ""
        self._namespace = settings.cloudflare_kv_namespace or ""
        self._api = _Api(settings, "Cloudflare KV", "CLOUDFLARE_KV_NAMESPACE_ID")
        self._changes: dict[str, _Change] = {}
        self._writing = asyncio.Lock()

    async def read(self, key: str) -> bytes | None:
        change = self._recent().get(key)
        if change and (change.removed or change.data is not None):
            return change.data
        try:
            return await self._api.body(self._value_call("get", key))
        except _Absent:
            return None

    async def write(self, key: str, data: bytes) -> None:
        await self._change(key, data, self._value_call("update", key, value=data))

    async def remove(self, key: str) -> None:
        await self._change(key, None, self._value_call("delete", key))

    async def keys(self) -> list[str]:
        found: set[str] = set()
        cursor = None

        def next_page(client: AsyncCloudflare) -> Awaitable[Any]:
            return client.kv.namespaces.keys.with_raw_response.list(
                self._namespace, account_id=self._account, prefix=_KV_PREFIX, cursor=cursor or omit
            )

        while cursor != "":
            page = await self._api.envelope(next_page)
            found.update(entry["name"].removeprefix(_KV_PREFIX) for entry in page["result"])
            cursor = (page.get("result_info") or {}).get("cursor") or ""
        recent = self._recent()
        return [
            key for key in found | recent.keys() if key not in recent or not recent[key].removed
        ]

    def _value_call(self, method: str, key: str, **more: bytes) -> _Call:
        return lambda client: getattr(client.kv.namespaces.values.with_raw_response, method)(
            _KV_PREFIX + key, account_id=self._account, namespace_id=self._namespace, **more
        )

    async def _change(self, key: str, data: bytes | None, call: _Call) -> None:
        async with self._writing:
            if last := self._changes.get(key):
                await asyncio.sleep(last.at + KV_SECONDS_BETWEEN_WRITES - time.monotonic())
            with suppress(_Absent):
                await self._api.envelope(call)
            self._changes.pop(key, None)
            self._changes[key] = _Change(time.monotonic(), data is None, data)
            held = 0
            for change in reversed(self._recent().values()):
                held += len(change.data or b"")
                if held > _KV_RECENT_BYTES:
                    change.data = None

    def _recent(self) -> dict[str, _Change]:
        since = time.monotonic() - KV_SECONDS_TO_SPREAD
        self._changes = {key: each for key, each in self._changes.items() if each.at > since}
        return self._changes


class D1Shelf:
    """One row a screen. Values travel as parameters, clear of D1's limit on the SQL's length."""

    def __init__(self, settings: Settings) -> None:
        self._account = settings.cloudflare_account or ""
        self._database = settings.cloudflare_d1_database or ""
        self._api = _Api(settings, "Cloudflare D1", "CLOUDFLARE_D1_DATABASE_ID")

    async def read(self, key: str) -> bytes | None:
        rows = await self._rows(f"SELECT document FROM {_D1_TABLE} WHERE key = ?", key)
        return str(rows[0]["document"]).encode() if rows else None

    async def write(self, key: str, data: bytes) -> None:
        if len(data) + len(key.encode()) + _D1_ROW_HEADER_BYTES > D1_MAX_ROW_BYTES:
            raise InvalidArguments(
                f"saveAs: the request is {len(data):,} bytes, and a row of Cloudflare D1 holds "
                "2 MB. Nothing was changed.",
                hint="Refer to images by path or address, or use another STORAGE_PROVIDER_TYPE.",
            )
        insert = f"INSERT OR REPLACE INTO {_D1_TABLE} (key, document) VALUES (?, ?)"
        try:
            await self._query(insert, key, data.decode())
        except _Absent:
            columns = "key TEXT PRIMARY KEY, document TEXT NOT NULL"
            await self._query(f"CREATE TABLE IF NOT EXISTS {_D1_TABLE} ({columns})")
            await self._query(insert, key, data.decode())

    async def remove(self, key: str) -> None:
        await self._rows(f"DELETE FROM {_D1_TABLE} WHERE key = ?", key)

    async def keys(self) -> list[str]:
        return [row["key"] for row in await self._rows(f"SELECT key FROM {_D1_TABLE}")]

    async def _rows(self, sql: str, *params: str) -> list[dict[str, Any]]:
        """None before the first write, which makes the table."""
        try:
            return await self._query(sql, *params)
        except _Absent:
            return []

    async def _query(self, sql: str, *params: str) -> list[dict[str, Any]]:
        reply = await self._api.envelope(
            lambda client: client.d1.database.with_raw_response.query(
                self._database, account_id=self._account, sql=sql, params=list(params)
            )
        )
        return [row for result in reply["result"] for row in result.get("results") or ()]
