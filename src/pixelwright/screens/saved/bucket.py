"""Saved screens in an S3 bucket: Amazon's, Cloudflare R2, Supabase or any other."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from obstore.exceptions import BaseError, PermissionDeniedError, UnauthenticatedError
from obstore.store import S3Store
from pydantic import SecretStr

from pixelwright.errors import StorageFailed
from pixelwright.settings import Settings

_PATIENCE = timedelta(seconds=15)


class BucketShelf:
    def __init__(self, settings: Settings) -> None:
        self._bucket = settings.s3_bucket
        config: Any = {"region": _region(settings), **_credentials(settings)}
        if endpoint := _endpoint(settings):
            config["endpoint"] = endpoint
        self._store = S3Store(
            settings.s3_bucket,
            prefix=settings.s3_prefix.strip("/") or None,
            config=config,
            client_options={"allow_http": True, "timeout": _PATIENCE},
            retry_config={"max_retries": 2, "retry_timeout": _PATIENCE},
        )

    async def read(self, key: str) -> bytes | None:
        with self._failures():
            try:
                found = await self._store.get_async(_object_name(key))
            except FileNotFoundError:
                return None
            return bytes(await found.bytes_async())

    async def write(self, key: str, data: bytes) -> None:
        with self._failures():
            await self._store.put_async(_object_name(key), data, use_multipart=False)

    async def remove(self, key: str) -> None:
        with self._failures():
            await self._store.delete_async(_object_name(key))

    async def keys(self) -> list[str]:
        with self._failures():
            listing = await self._store.list_with_delimiter_async()
        names = (entry["path"].rpartition("/")[2] for entry in listing["objects"])
        return [unquote(name.replace("=", "%")) for name in names]

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            # The server's own words can quote the signed request, so only its code is passed on.
            code = re.search(r"<Code>(\w+)</Code>|status code: (\d{3}[ \w]*)", str(error))
            refused = isinstance(error, PermissionDeniedError | UnauthenticatedError)
            problem = (code[1] or code[2]) if code else "refused" if refused else "no answer"
            passing = re.search(r"SlowDown|status code: (429|5\d\d)", str(error))
            raise StorageFailed(
                f"Cannot use the saved screens in the bucket `{self._bucket}`: {problem}.",
                hint="The service is busy or down. Try again later."
                if passing
                else "Check that the bucket exists, and the STORAGE_S3_* settings.",
                retryable=bool(passing) or not (code or refused),
            ) from None


def _object_name(key: str) -> str:
    """In plain ASCII, without `%`: some services refuse anything else."""
    return quote(key, safe="").replace("%", "=")


def _endpoint(settings: Settings) -> str | None:
    if settings.storage == "supabase" and settings.supabase_url:
        return settings.supabase_url.rstrip("/") + "/storage/v1/s3"
    return settings.s3_endpoint and settings.s3_endpoint.rstrip("/")


def _region(settings: Settings) -> str:
    return settings.s3_region or ("auto" if settings.storage == "cloudflare-r2" else "us-east-1")


def _credentials(settings: Settings) -> dict[str, str]:
    """Always explicit: without any, the client would go asking a cloud's metadata service."""
    if settings.s3_access_key_id and settings.s3_secret_access_key:
        return {
            "access_key_id": settings.s3_access_key_id,
            "secret_access_key": _reveal(settings.s3_secret_access_key),
        }
    assert settings.supabase_anon_key is not None
    assert settings.supabase_service_role_key is not None
    return {
        "access_key_id": str(urlsplit(settings.supabase_url or "").hostname).partition(".")[0],
        "secret_access_key": _reveal(settings.supabase_anon_key),
        "session_token": _reveal(settings.supabase_service_role_key),
    }


def _reveal(secret: SecretStr) -> str:
    return secret.get_secret_value()
