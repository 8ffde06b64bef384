"""The service's settings: a `.env` file of its own, since it starts with no editor or shell."""

import os
import re
import secrets
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from pixelwright.env_file import read_env_file
from pixelwright.errors import InvalidSetting
from pixelwright.files import read_text, write_atomically
from pixelwright.service.folder import SETTINGS_FILE, make_service_folder, service_path
from pixelwright.settings import VARIABLE_NAMES, Settings, parse_settings

TOKEN = "PIXELWRIGHT_SERVICE_TOKEN"
_TOOLS = "PIXELWRIGHT_TOOLS"
_HEADING = "# The settings of Pixelwright's service. It takes up a change within a second.\n"
_CARRIED = re.compile(
    r"PIXOO_(?!OUTPUT_DIR$)|PIXELWRIGHT_(SERVICE_|GAME_|ROOTS$|HTML_)|MCP_ALLOWED_HOSTS$"
)
# Together these say where saved screens are, so an unset one has a meaning too.
_STORAGE = ("STORAGE_", "SUPABASE_", "CLOUDFLARE_")
# With all the lines of a quoted value, since one of them may look like another variable.
_ASSIGNMENT = re.compile(
    r"^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*"
    r"""(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")?[^\n]*\n?""",
    re.MULTILINE | re.DOTALL,
)


def read_stored() -> dict[str, str]:
    """Raises `InvalidSetting` if a line of the file cannot be read."""
    path = service_path(SETTINGS_FILE)
    if not path.exists():
        return {}
    file = read_env_file(str(path), VARIABLE_NAMES, {})
    if file.problems:
        raise InvalidSetting("; ".join(file.problems.values()) + ".", hint="Correct that line.")
    return file.values


def service_settings(over: Mapping[str, str] | None = None) -> Settings:
    """The stored settings, beneath those of a service that is run by hand."""
    values = read_stored() | dict(over or {})
    games = re.search(r"(?i)game|both|all", values.get(_TOOLS, "both"))
    try:
        return parse_settings(values | {_TOOLS: "both" if games else "panel"})
    except InvalidSetting as error:
        error.hint = f"Correct it in {service_path(SETTINGS_FILE)}."
        raise


def given_here(settings: Settings) -> dict[str, str]:
    """Those of a process's variables that concern the service."""
    uses = settings.storage.replace("cloudflare-r2", "s3").upper()
    # Another program's credentials are none of the service's business.
    storage = tuple(
        group for group in _STORAGE if group == "STORAGE_" or uses.startswith(group[:-1])
    )
    return {
        name: value
        for name, value in _written_out(settings).items()
        if _CARRIED.match(name) or name.startswith(storage) or name == _TOOLS
    }


def changes_for(settings: Settings) -> dict[str, str | None]:
    """What makes the service draw and push as this process would."""
    changes: dict[str, str | None] = dict.fromkeys(
        name for name in sorted(VARIABLE_NAMES) if name.startswith(_STORAGE)
    )
    if settings.pixoo_ip:
        changes["PIXOO_SIZE"] = None
    # A server that offers no game tools must not gain them through the service.
    tools = "both" if settings.offers("game") else read_stored().get(_TOOLS, "panel")
    return changes | given_here(settings) | {_TOOLS: tools}


def store_settings(changes: Mapping[str, str | None]) -> None:
    """Set these variables, or unset those that are None. The owner's other lines stay."""
    make_service_folder()
    with FileLock(service_path("settings.lock")):
        _rewrite(changes)


def ensure_token() -> str:
    """The webhook's stored token, which is made if there is none."""
    make_service_folder()
    with FileLock(service_path("settings.lock")):
        token = read_stored().get(TOKEN, "").strip() or secrets.token_urlsafe(32)
        _rewrite({TOKEN: token})
    return token


def _rewrite(changes: Mapping[str, str | None]) -> None:
    path, stored = service_path(SETTINGS_FILE), read_stored()
    differing = {name: value for name, value in changes.items() if stored.get(name) != value}
    if not differing:
        return
    text = read_text(path).rstrip("\n") + "\n" if path.exists() else _HEADING
    replaced = {name.upper() for name in differing}
    text = _ASSIGNMENT.sub(lambda found: "" if found[1].upper() in replaced else found[0], text)
    for name, value in differing.items():
        if value is not None:
            # In single quotes, `$` is only itself.
            escaped = value.replace("\\", "\\\\").replace("'", "\\'")
            text += f"{name}='{escaped}'\n"
    write_atomically(path, text.encode(errors="replace"), durable=True, private=True)


def _written_out(settings: Settings) -> dict[str, str]:
    """Our variables, with whole paths in place of those that start from this process's folder."""
    given = {
        name: value
        for name, value in settings.environment.items()
        if name in VARIABLE_NAMES or re.fullmatch(r"PIXOO_SECRET_\w+", name)
    }
    for field, about in Settings.model_fields.items():
        if isinstance(value := getattr(settings, field), Path) and about.alias:
            given[about.alias] = str(value)
    if settings.roots:
        given["PIXELWRIGHT_ROOTS"] = os.pathsep.join(map(str, settings.roots))
    return given
