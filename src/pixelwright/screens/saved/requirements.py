"""What each kind of store needs of the settings."""

from importlib.util import find_spec

from pixelwright.errors import InvalidSetting
from pixelwright.settings import Settings

_CLOUDFLARE = ("CLOUDFLARE_API_", "CLOUDFLARE_ACCOUNT_", "CLOUDFLARE_BASE_")
_VARIABLES = {
    "in-memory": (),
    "filesystem": ("STORAGE_FILESYSTEM_",),
    "s3": ("STORAGE_S3_",),
    "cloudflare-r2": ("STORAGE_S3_",),
    "supabase": ("STORAGE_S3_", "SUPABASE_"),
    "cloudflare-kv": (*_CLOUDFLARE, "CLOUDFLARE_KV_"),
    "cloudflare-d1": (*_CLOUDFLARE, "CLOUDFLARE_D1_"),
}


def check_storage(settings: Settings) -> None:
    """Raise `InvalidSetting` unless the chosen store can be opened. No other stands in for it."""
    settings.require("STORAGE_PROVIDER_TYPE")
    settings.require(*_VARIABLES[settings.storage])
    if settings.storage in ("filesystem", "in-memory"):
        return
    by_rest = settings.storage in ("cloudflare-kv", "cloudflare-d1")
    needed = _cloudflare_needs(settings) if by_rest else _bucket_needs(settings)
    if missing := [name for name, value in needed.items() if not value]:
        raise InvalidSetting(
            f"STORAGE_PROVIDER_TYPE={settings.storage} needs {' and '.join(missing)}."
        )


def _cloudflare_needs(settings: Settings) -> dict[str, object]:
    token = settings.cloudflare_api_token
    if token and not (
        token.get_secret_value().isascii() and token.get_secret_value().isprintable()
    ):
        raise InvalidSetting("CLOUDFLARE_API_TOKEN should be one line of ASCII.")
    place = (
        {"CLOUDFLARE_KV_NAMESPACE_ID": settings.cloudflare_kv_namespace}
        if settings.storage == "cloudflare-kv"
        else {"CLOUDFLARE_D1_DATABASE_ID": settings.cloudflare_d1_database}
    )
    return {
        "CLOUDFLARE_API_TOKEN": token,
        "CLOUDFLARE_ACCOUNT_ID": settings.cloudflare_account,
        **place,
        "the `cloudflare` extra": find_spec("cloudflare"),
    }


def _bucket_needs(settings: Settings) -> dict[str, object]:
    needed: dict[str, object] = {}
    if settings.storage == "cloudflare-r2":
        needed["STORAGE_S3_ENDPOINT"] = settings.s3_endpoint
    if settings.storage == "supabase":
        needed["SUPABASE_URL"] = settings.supabase_url
    if settings.storage == "supabase" and not settings.s3_access_key_id:
        _refuse_opaque_supabase_key(settings)
        needed["SUPABASE_SERVICE_ROLE_KEY"] = settings.supabase_service_role_key
        needed["SUPABASE_ANON_KEY (or an S3 key in place of both keys)"] = (
            settings.supabase_anon_key
        )
    else:
        needed["STORAGE_S3_ACCESS_KEY_ID"] = settings.s3_access_key_id
        needed["STORAGE_S3_SECRET_ACCESS_KEY"] = settings.s3_secret_access_key
    return {**needed, "the `s3` extra (the obstore package)": find_spec("obstore")}


def _refuse_opaque_supabase_key(settings: Settings) -> None:
    key = settings.supabase_service_role_key
    for kind in ("sb_secret_", "sb_publishable_"):
        if key and key.get_secret_value().startswith(kind):
            raise InvalidSetting(
                f"SUPABASE_SERVICE_ROLE_KEY is an `{kind}…` key. That is not a JWT, so it cannot "
                "be the session token that Supabase's S3 endpoint asks for.",
                hint="Make an S3 key in the project's Storage settings, and set "
                "STORAGE_S3_ACCESS_KEY_ID and STORAGE_S3_SECRET_ACCESS_KEY.",
            )
