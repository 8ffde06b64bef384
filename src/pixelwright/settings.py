"""Settings: one field for each environment variable, read once at start-up."""

import os
import re
import unicodedata
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from pixelwright.addresses import (
    USUAL_SIZE,
    VIRTUAL,
    PanelAddress,
    parse_address,
    parse_panels,
    parse_size,
)
from pixelwright.env_file import read_env_file
from pixelwright.errors import InvalidSetting, unencodable_path
from pixelwright.pixels.size import Size

ToolSet = Literal["game", "panel"]


def _word(**aliases: str) -> BeforeValidator:
    return BeforeValidator(lambda text: aliases.get(str(text).lower(), str(text).lower()))


def _split(separator: str) -> BeforeValidator:
    return BeforeValidator(
        lambda text: [part.strip() for part in text.split(separator) if part.strip()]
    )


def _variable(name: str, default: Any, description: str, **limits: Any) -> Any:
    return Field(default, alias=name, description=description, **limits)


def _web_address(text: str) -> str:
    if not (re.fullmatch(r"(?i)https?://\S+", text) and urlsplit(text).hostname):
        raise ValueError("should be an address that starts with http:// or https://")
    return text


def _panel_address(text: str) -> str:
    parse_address(text)
    return unicodedata.normalize("NFKC", text).strip()


def _local_path(given: Path) -> Path:
    try:
        path = given.expanduser().absolute()
        if b"\0" in os.fsencode(path):
            raise ValueError("a path cannot hold a NUL character")
    except UnicodeEncodeError as error:
        raise ValueError(f"{unencodable_path(error)} Set PYTHONUTF8=1") from None
    except (OSError, RuntimeError):
        raise ValueError(f"the folder that {given} starts from does not exist") from None
    unset = re.search(r"\$\{.*?\}|^\$\w+", str(given))
    if unset and not os.path.exists(path):
        raise ValueError(f"{unset[0]} was not replaced by a value; set it, or write the path out")
    return path


LocalPath = Annotated[Path, AfterValidator(_local_path)]
CloudflareId = Annotated[str, Field(pattern=r"^[\w-]+$")]
ToolSets = Annotated[tuple[ToolSet, ...], _split(",")]
Address = Annotated[str, AfterValidator(_panel_address)]
Port = Annotated[int, Field(ge=1, le=65535)]
WebAddress = Annotated[str, AfterValidator(_web_address)]


class Settings(BaseModel):
    """The descriptions here are the source of docs/settings.md and .env.example."""

    model_config = ConfigDict(frozen=True, defer_build=True, validate_by_name=True)

    env_file: str | None = _variable(
        "PIXELWRIGHT_ENV_FILE",
        None,
        "The file that fills in unset variables, or `none`. Unset: `./.env`. It has no effect "
        "inside that file.",
    )
    tools: Annotated[ToolSets, _word(both="game,panel", all="game,panel")] | None = _variable(
        "PIXELWRIGHT_TOOLS",
        None,
        "Tool sets to offer: `game`, `panel` or `both`. Unset: both on stdio, `panel` over HTTP.",
    )
    structured: Annotated[Literal["auto", "on", "off"], _word(true="on", false="off")] = _variable(
        "PIXELWRIGHT_STRUCTURED",
        "auto",
        "Send `structuredContent`: `on`, `off` or `auto`, which withholds it from Codex on tools "
        "that return pictures.",
    )
    roots: Annotated[tuple[LocalPath, ...], _split(os.pathsep)] = _variable(
        "PIXELWRIGHT_ROOTS",
        (),
        "Folders, separated as in `PATH`, that confine every path a tool reads, runs or writes.",
    )

    game_workers: int | None = _variable(
        "PIXELWRIGHT_GAME_WORKERS",
        None,
        "Games that run at once; further calls wait. Unset: one for each core, and at least 4.",
        ge=1,
    )
    game_memory_mb: int = _variable(
        "PIXELWRIGHT_GAME_MEMORY_MB", 2048, "Memory that one game may use.", ge=128
    )
    game_idle_seconds: float = _variable(
        "PIXELWRIGHT_GAME_IDLE_SECONDS", 1800, "An unused live game ends after this long.", gt=0
    )
    game_fork: bool = _variable(
        "PIXELWRIGHT_GAME_FORK",
        True,
        "`false` starts games, and restores save states, as on macOS and Windows: without fork.",
    )

    pixoo_ip: Address | None = _variable(
        "PIXOO_IP",
        None,
        "The panel: a Pixoo's `HOST[:PORT]`, `wled://HOST[:PORT]`, or `virtual` to emulate one. "
        "`mac:AA:BB:CC:DD:EE:FF` or `id:NUMBER` finds a Pixoo by discovery.",
    )
    named_panels: str = _variable(
        "PIXOO_PANELS", "", "Named panels, with sizes: `desk=HOST,hall=HOST@16`."
    )
    size: Annotated[Size, PlainValidator(parse_size)] = _variable(
        "PIXOO_SIZE",
        USUAL_SIZE,
        "A Pixoo's side: 16, 32 or 64. For previews and `virtual`, also `WxH` up to 256x256.",
    )
    output_dir: LocalPath | None = _variable(
        "PIXOO_OUTPUT_DIR", None, "Save every render in this folder."
    )
    push_interval_ms: int = _variable(
        "PIXOO_PUSH_MIN_INTERVAL_MS", 1000, "Least time between pushes to one panel.", ge=0
    )
    serve_host: str | None = _variable(
        "PIXOO_SERVE_HOST", None, "Host in the address from which a panel fetches a long GIF."
    )
    serve_port: Port | None = _variable(
        "PIXOO_SERVE_PORT", None, "Port for that fetch. Unset: any free one."
    )
    discovery_url: WebAddress = _variable(
        "PIXOO_DISCOVERY_URL",
        "https://app.divoom-gz.com/Device/ReturnSameLANDevice",
        "Where discovery asks for the panels on this network.",
    )
    browser_path: LocalPath | None = _variable(
        "PIXOO_BROWSER_PATH", None, "The only browser to use. Unset: one is searched for."
    )
    html_enabled: bool = _variable(
        "PIXOO_HTML_ENABLED", True, "`false` removes `pixoo_render_html`."
    )
    html_capture: Annotated[Literal["auto", "screenshot"], _word()] = _variable(
        "PIXELWRIGHT_HTML_CAPTURE",
        "auto",
        "`screenshot` forces the slower way to capture a page, which every browser has.",
    )

    service_host: str = _variable(
        "PIXELWRIGHT_SERVICE_HOST", "127.0.0.1", "Address on which the service's webhook listens."
    )
    service_port: Port = _variable("PIXELWRIGHT_SERVICE_PORT", 8065, "Its port.")
    service_token: Annotated[SecretStr, Field(min_length=8)] | None = _variable(
        "PIXELWRIGHT_SERVICE_TOKEN",
        None,
        "Its bearer token, of 8 characters or more. Unset: one is made and stored.",
    )

    storage: Annotated[
        Literal[
            "filesystem",
            "in-memory",
            "s3",
            "cloudflare-r2",
            "supabase",
            "cloudflare-kv",
            "cloudflare-d1",
        ],
        _word(fs="filesystem", mem="in-memory", memory="in-memory"),
    ] = _variable(
        "STORAGE_PROVIDER_TYPE",
        "filesystem",
        "Where saved screens are kept: `filesystem` (also `fs`), `in-memory` (also `mem`); with "
        "the `s3` extra `s3`, `cloudflare-r2` or `supabase`; with the `cloudflare` extra "
        "`cloudflare-kv` or `cloudflare-d1`.",
    )
    storage_path: LocalPath | None = _variable(
        "STORAGE_FILESYSTEM_PATH",
        None,
        "Saved screens go in this folder's `screens`. Unset: the user's data folder.",
    )
    s3_bucket: str = _variable(
        "STORAGE_S3_BUCKET", "pixelwright", "The bucket, which must exist.", pattern=r"^[\w.-]+$"
    )
    s3_prefix: str = _variable(
        "STORAGE_S3_PREFIX",
        "screens",
        "The folder in the bucket.",
        pattern=r"^/?([\w-][\w.-]*/?)*$",
    )
    s3_endpoint: WebAddress | None = _variable(
        "STORAGE_S3_ENDPOINT", None, "The S3 service's address. Unset: Amazon's."
    )
    s3_region: str | None = _variable(
        "STORAGE_S3_REGION",
        None,
        "Unset: `us-east-1`, or `auto` for `cloudflare-r2`.",
        pattern=r"^[\w-]+$",
    )
    s3_access_key_id: str | None = _variable("STORAGE_S3_ACCESS_KEY_ID", None, "The S3 key's id.")
    s3_secret_access_key: SecretStr | None = _variable(
        "STORAGE_S3_SECRET_ACCESS_KEY", None, "The S3 key's secret."
    )
    supabase_url: WebAddress | None = _variable(
        "SUPABASE_URL", None, "For `supabase`: the project's address."
    )
    supabase_service_role_key: SecretStr | None = _variable(
        "SUPABASE_SERVICE_ROLE_KEY", None, "For `supabase`, in place of an S3 key."
    )
    supabase_anon_key: SecretStr | None = _variable(
        "SUPABASE_ANON_KEY", None, "For `supabase`: needed beside the service role key."
    )
    cloudflare_api_token: SecretStr | None = _variable(
        "CLOUDFLARE_API_TOKEN", None, "For KV and D1: a token that may edit the store."
    )
    cloudflare_account: CloudflareId | None = _variable(
        "CLOUDFLARE_ACCOUNT_ID", None, "For KV and D1: the account."
    )
    cloudflare_kv_namespace: CloudflareId | None = _variable(
        "CLOUDFLARE_KV_NAMESPACE_ID", None, "For `cloudflare-kv`: the namespace, which must exist."
    )
    cloudflare_d1_database: CloudflareId | None = _variable(
        "CLOUDFLARE_D1_DATABASE_ID", None, "For `cloudflare-d1`: the database, which must exist."
    )
    cloudflare_base_url: WebAddress = _variable(
        "CLOUDFLARE_BASE_URL", "https://api.cloudflare.com/client/v4", "Cloudflare's REST API."
    )

    transport: Annotated[Literal["stdio", "http"], _word()] = _variable(
        "MCP_TRANSPORT_TYPE", "stdio", "`stdio` or `http` (Streamable HTTP). `serve --stdio` wins."
    )
    http_host: str = _variable("MCP_HTTP_HOST", "127.0.0.1", "Address to listen on.")
    http_port: Port = _variable("MCP_HTTP_PORT", 3010, "Port to listen on.")
    http_path: Annotated[str, AfterValidator(lambda path: "/" + path.strip("/"))] = _variable(
        "MCP_HTTP_ENDPOINT_PATH", "/mcp", "Path of the MCP endpoint."
    )
    http_max_body_bytes: int = _variable(
        "MCP_HTTP_MAX_BODY_BYTES", 1048576, "Larger requests get 413. 0: no limit.", ge=0
    )
    allowed_origins: Annotated[tuple[str, ...], _split(",")] = _variable(
        "MCP_ALLOWED_ORIGINS", (), "Web origins that may call, by commas, or `*`. Unset: loopback."
    )
    allowed_hosts: Annotated[tuple[str, ...], _split(",")] = _variable(
        "MCP_ALLOWED_HOSTS",
        (),
        "Host names that the server answers to, by commas, or `*`, beside `localhost`, IP "
        "addresses and the host of `MCP_PUBLIC_URL`.",
    )
    public_url: WebAddress | None = _variable(
        "MCP_PUBLIC_URL", None, "The server's outside base address, behind a proxy."
    )
    session_mode: Annotated[Literal["stateless", "stateful"], _word(auto="stateful")] = _variable(
        "MCP_SESSION_MODE", "stateless", "`stateless` or `stateful` (also `auto`)."
    )
    auth_mode: Annotated[Literal["none", "jwt", "oauth"], _word()] = _variable(
        "MCP_AUTH_MODE", "none", "Sign-in over HTTP: `none`, `jwt` or `oauth`."
    )
    auth_secret: SecretStr | None = _variable(
        "MCP_AUTH_SECRET_KEY", None, "For `jwt`: the HS256 key, 32 characters or more."
    )
    jwt_issuer: str | None = _variable(
        "MCP_JWT_EXPECTED_ISSUER", None, "For `jwt`: the issuer that a token must name."
    )
    jwt_audience: str | None = _variable(
        "MCP_JWT_EXPECTED_AUDIENCE", None, "For `jwt`: the audience that a token must name."
    )
    oauth_issuer: WebAddress | None = _variable(
        "OAUTH_ISSUER_URL", None, "For `oauth`: the issuer."
    )
    oauth_audience: str | None = _variable("OAUTH_AUDIENCE", None, "For `oauth`: the audience.")
    oauth_jwks_uri: WebAddress | None = _variable(
        "OAUTH_JWKS_URI", None, "For `oauth`: the keys. Unset: `ISSUER/.well-known/jwks.json`."
    )

    log_level: Annotated[
        Literal["debug", "info", "notice", "warning", "error", "crit", "alert", "emerg"],
        _word(warn="warning", critical="crit"),
    ] = _variable(
        "MCP_LOG_LEVEL",
        "info",
        "`debug`, `info`, `notice`, `warning`, `error`, `crit`, `alert` or `emerg`.",
    )
    logs_dir: LocalPath | None = _variable(
        "LOGS_DIR", None, "Also write the log to files in this folder."
    )
    log_failure_payloads: bool = _variable(
        "LOG_TOOL_FAILURE_PAYLOADS", False, "Log a failed call's arguments and result, redacted."
    )
    log_failure_payload_bytes: int = _variable(
        "LOG_TOOL_FAILURE_PAYLOAD_MAX_BYTES", 16384, "Cap on each such payload.", ge=1
    )
    otel_enabled: bool = _variable(
        "OTEL_ENABLED", False, "Export OpenTelemetry traces and metrics. Needs the `otel` extra."
    )
    otel_endpoint: WebAddress | None = _variable(
        "OTEL_EXPORTER_OTLP_ENDPOINT", None, "OTLP base; `/v1/traces` and `/v1/metrics` are added."
    )
    otel_traces_endpoint: WebAddress | None = _variable(
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", None, "Whole address for traces."
    )
    otel_metrics_endpoint: WebAddress | None = _variable(
        "OTEL_EXPORTER_OTLP_METRICS_ENDPOINT", None, "Whole address for metrics."
    )
    otel_logs_endpoint: WebAddress | None = _variable(
        "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", None, "Whole address for logs. Unset: none are sent."
    )
    otel_service_name: str = _variable("OTEL_SERVICE_NAME", "pixelwright", "The service's name.")

    # Everything that was set, .env included: PIXOO_SECRET_* names are not known in advance.
    environment: Mapping[str, str] = Field(default_factory=dict, repr=False, exclude=True)
    # What is wrong with each variable that could not be read. Its field holds the default, so
    # code for which a default is no safe substitute calls `require` first.
    problems: Mapping[str, str] = Field(default_factory=dict, exclude=True)

    def problems_with(self, *prefixes: str) -> list[str]:
        return [problem for name, problem in self.problems.items() if name.startswith(prefixes)]

    def require(self, *prefixes: str) -> None:
        """Raise `InvalidSetting` if a variable whose name starts like this could not be read."""
        if problems := self.problems_with(*prefixes):
            raise InvalidSetting("; ".join(problems) + ".")

    @cached_property
    def panels(self) -> tuple[PanelAddress, ...]:
        """Every configured panel, the default one first."""
        named = parse_panels(self.named_panels, self.size)
        if self.pixoo_ip is None:
            return tuple(named)
        default = parse_address(self.pixoo_ip, size=self.size)
        for panel in named:
            if not panel.virtual and (panel.host, panel.port) == (default.host, default.port):
                return (panel, *(other for other in named if other is not panel))
        return (default, *named)

    def offers(self, tool_set: ToolSet) -> bool:
        if self.tools is None:
            # Game tools run code, so a network server offers them only when told to.
            return tool_set == "panel" or self.transport == "stdio"
        return tool_set in self.tools

    @field_validator("named_panels")
    @classmethod
    def _check_panels(cls, text: str) -> str:
        parse_panels(text)
        return text

    @field_validator("size")
    @classmethod
    def _check_size(cls, size: Size, earlier: ValidationInfo) -> Size:
        parse_panels(earlier.data.get("named_panels", ""), size)
        parse_address(earlier.data.get("pixoo_ip") or VIRTUAL, size=size)
        return size


VARIABLE_NAMES = {field.alias for field in Settings.model_fields.values() if field.alias}
_UNEXPANDED = re.compile(r"\$\{.*\}")
# If one of these counted as unset, sign-in would be weaker, or screens would go to another store.
_NO_SAFE_DEFAULT = ("MCP_AUTH_MODE", "MCP_JWT_", "STORAGE_PROVIDER_TYPE")


def load_settings(overrides: Mapping[str, str] | None = None) -> Settings:
    """Read `overrides`, then the environment, then the `.env` file."""
    outer = _given(os.environ) | _given(overrides or {})
    file = read_env_file(outer.get("PIXELWRIGHT_ENV_FILE"), VARIABLE_NAMES, outer)
    problems = file.problems | {
        name: f"{name}: {value} is not set"
        for name, value in file.values.items()
        if name in VARIABLE_NAMES
        and name.startswith(_NO_SAFE_DEFAULT)
        and _UNEXPANDED.fullmatch(value)
    }
    standing = {name: problem for name, problem in problems.items() if name not in outer}
    return parse_settings(_given(file.values) | outer, standing)


def parse_settings(
    environment: Mapping[str, str], problems: Mapping[str, str] | None = None
) -> Settings:
    """Settings from exactly these variables.

    Other programs use the names that are not Pixelwright's own, so a bad value of one of those is
    only recorded, for the feature that it belongs to.
    """
    given, problems = _given(environment), dict(problems or {})
    known = {name: value for name, value in given.items() if name in VARIABLE_NAMES}
    rest = {"environment": given, "problems": problems}
    try:
        settings = Settings.model_validate(known | rest)
    except ValidationError as error:
        for issue in error.errors():
            name = str(issue["loc"][0])
            why = issue["msg"].removeprefix("Value error, ").removeprefix("Input ")
            problems[name] = f"{name}: {why}"
            known.pop(name, None)
        settings = Settings.model_validate(known | rest)
    settings.require("PIXELWRIGHT_", *(["PIXOO_"] if settings.offers("panel") else []))
    return settings


def _given(source: Mapping[str, str | None]) -> dict[str, str]:
    """Without empty values, and `${…}` that a client failed to expand."""
    stripped = {name: (value or "").strip() for name, value in source.items()}
    return {k: v for k, v in stripped.items() if v and not _UNEXPANDED.fullmatch(v)}
