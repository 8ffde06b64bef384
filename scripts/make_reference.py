"""Write the files that derive from the declarations: python -m scripts.make_reference"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from pixelwright import __version__
from pixelwright.pixels.size import Size
from pixelwright.schema.advertise import branches, full_schema
from pixelwright.settings import Settings, parse_settings
from pixelwright.tools.declaration import AnyTool
from pixelwright.tools.toolbox import Toolbox

REPO = Path(__file__).parent.parent
GENERATED = "Written by `python -m scripts.make_reference`; change the declarations, not this file."
SETTINGS_RULES = """\
Settings are environment variables, read once at start-up. `./.env` fills in those that are unset;
[.env.example](../.env.example) lists them all. An empty value, or a `${…}` that a client left
unexpanded, counts as unset. Booleans are `true`/`false`, `1`/`0`, `yes`/`no` or `on`/`off`. Paths
may be relative or start with `~`.

In `.env`, `${NAME}`, `${NAME:-default}` and `$NAME` stand for a variable from the environment or
from an earlier line. Single quotes turn that off, and in a secret `$NAME` is plain text. A path
that refers to an unset variable is a bad value.

The open project's `.env` may be another program's, so a bad value stops only what needs it.
Its message names the variable, and `pixelwright doctor` lists them all.

| A bad value of | Has this effect |
|---|---|
| `PIXELWRIGHT_*` | Start-up stops |
| `PIXOO_*` | Start-up stops, if the panel tools are in use |
| The chosen store's variables | Saving and loading screens fails. No other store is used |
| The HTTP and sign-in variables | The HTTP server does not start. On stdio, none |
| `MCP_TRANSPORT_TYPE` | In `.env`, a warning, and stdio. In the environment, `serve` stops |
| The log and telemetry variables | A warning. No log file is kept, or nothing is exported |

A `./.env` that cannot be read gives a warning, and is a bad value for storage and sign-in."""
SECRETS_NOTE = """\
A variable whose name starts with `PIXOO_SECRET_` can be sent as a header to a
[live data source](data.md#secrets)."""

Schema = dict[str, Any]


def generated_files() -> dict[Path, str]:
    return {
        REPO / "docs/reference.md": reference(),
        REPO / "docs/settings.md": settings_page(),
        REPO / ".env.example": env_example(),
        REPO / "server.json": server_json(),
    }


def reference() -> str:
    toolbox = Toolbox(parse_settings({}))
    links = " · ".join(f"[{name}](#{name})" for name in toolbox.tools)
    lines = ["# Tool reference", "", f"<!-- {GENERATED} -->", "", links, ""]
    lines += ["`*` marks a required field. An object that several tools share is given once.", ""]
    described: dict[str, str] = {}
    for tool in toolbox.tools.values():
        lines += _tool_section(tool, described)
    lines += ["## Resources", "", "| URI | Holds |", "|---|---|"]
    lines += [f"| `{each.uri}` | {each.description} |" for each in toolbox.resources]
    return "\n".join([*lines, ""])


def _tool_section(tool: AnyTool, described: dict[str, str]) -> list[str]:
    lines = [f"## {tool.name}", "", tool.description, ""]
    rows = list(_rows(full_schema(tool.request), "", tool.name, described))
    if rows:
        lines += ["| Field | Values | Default | Meaning |", "|---|---|---|---|", *rows, ""]
    fields = tool.result.model_fields
    names = ", ".join(f"`{field.serialization_alias or name}`" for name, field in fields.items())
    return [*lines, f"Result: {names}.", ""]


def _rows(schema: Schema, prefix: str, tool: str, described: dict[str, str]) -> Iterator[str]:
    """A row for each field, then for the fields of the objects inside it."""
    for key, field in schema.get("properties", {}).items():
        objects = list(_objects(field, prefix + key))
        identity = json.dumps([inner for _, inner in objects], sort_keys=True)
        meaning = field.get("description", "")
        if objects and identity in described:
            meaning, objects = f"{meaning} As {described[identity]}.".strip(), []
        described.setdefault(identity, f"`{prefix}{key}` of `{tool}`")
        star = "*" if key in schema.get("required", ()) else ""
        default = field.get("default")
        shown = "" if default in (None, [], {}) else f"`{json.dumps(default)}`"
        cells = (f"`{prefix}{key}`{star}", _values(field), shown, meaning)
        yield (
            "| " + " | ".join(cell.replace("|", "\\|").replace("\n", " ") for cell in cells) + " |"
        )
        for path, inner in _factored(objects):
            yield from _rows(inner, f"{path}.", tool, described)


def _objects(field: Schema, path: str) -> Iterator[tuple[str, Schema]]:
    for branch in branches(field):
        if "properties" in branch:
            yield path, branch
        elif isinstance(branch.get("items"), dict):
            yield from _objects(branch["items"], f"{path}[]")
        elif isinstance(branch.get("additionalProperties"), dict):
            yield from _objects(branch["additionalProperties"], f"{path}.NAME")


def _factored(objects: list[tuple[str, Schema]]) -> Iterator[tuple[str, Schema]]:
    """A tagged union as the fields that all its kinds share, then each kind's own."""
    tags = [_tag(schema) for _, schema in objects]
    if len(objects) < 2 or not all(tags):
        yield from objects
        return
    path, first = objects[0]
    shared = {
        key: field
        for key, field in first["properties"].items()
        if all(schema["properties"].get(key) == field for _, schema in objects)
    }
    tag_key = tags[0][0]
    tag_field = {"enum": [tag[1] for tag in tags]}
    yield path, {"properties": {tag_key: tag_field, **shared}, "required": [tag_key]}
    for (_, schema), (_, kind) in zip(objects, tags, strict=True):
        own = {k: field for k, field in schema["properties"].items() if k not in (*shared, tag_key)}
        yield f"{path.removesuffix('[]')}[{kind}]", {**schema, "properties": own}


def _tag(schema: Schema) -> tuple[str, ...]:
    fields = schema["properties"]
    return next(
        ((k, fields[k]["const"]) for k in ("type", "kind") if "const" in fields.get(k, ())), ()
    )


def _values(field: Schema) -> str:
    return ", ".join(dict.fromkeys(map(_branch_values, branches(field))))


def _branch_values(branch: Schema) -> str:
    if "enum" in branch or "const" in branch:
        return ", ".join(f"`{value}`" for value in branch.get("enum") or [branch["const"]])
    if "prefixItems" in branch:
        return f"[{'; '.join(map(_values, branch['prefixItems']))}]"
    if branch.get("type") == "array":
        most = f"up to {branch['maxItems']} " if "maxItems" in branch else ""
        return f"list of {most}({_values(branch.get('items', {}))})"
    low, high = branch.get("minimum"), branch.get("maximum")
    bounds = [
        f"{low:g} to {high:g}" if low is not None and high is not None else "",
        f"≥ {low:g}" if low is not None and high is None else "",
        f"≤ {high:g}" if low is None and high is not None else "",
        f"above {branch['exclusiveMinimum']:g}" if "exclusiveMinimum" in branch else "",
        f"≤ {branch['maxLength']} long" if "maxLength" in branch else "",
    ]
    return " ".join(filter(None, [branch.get("type", "any"), *bounds])).replace("1e+06", "1000000")


def _variables() -> list[FieldInfo]:
    return [field for field in Settings.model_fields.values() if field.alias]


def _default(field: FieldInfo) -> str:
    if isinstance(field.default, bool):
        return str(field.default).lower()
    if isinstance(field.default, Size):
        return str(field.default.width)
    return "" if field.default in (None, ()) else str(field.default)


def settings_page() -> str:
    rows = [
        f"| `{field.alias}` | {_default(field) and f'`{_default(field)}`'} | {field.description} |"
        for field in _variables()
    ]
    head = ["# Settings", "", f"<!-- {GENERATED} -->", "", SETTINGS_RULES, ""]
    table = ["| Variable | Default | Meaning |", "|---|---|---|", *rows]
    return "\n".join([*head, *table, "", SECRETS_NOTE, ""])


def env_example() -> str:
    entries = [f"# {f.description}\n#{f.alias}={_default(f)}\n" for f in _variables()]
    return "\n".join([f"# Copy to .env and uncomment what you need.\n# {GENERATED}\n", *entries])


def server_json() -> str:
    """No `packages` or `remotes`: the project is in no package registry and has no public address.

    The MCP registry takes only a name that the publisher can prove, so OWNER must be filled in.
    """
    variables = [
        {"name": field.alias, "description": field.description}
        for field in _variables()
        if field.alias in ("PIXOO_IP", "PIXOO_SIZE", "PIXELWRIGHT_TOOLS", "PIXELWRIGHT_ROOTS")
    ]
    document = {
        "$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
        "name": "io.github.OWNER/pixelwright",
        "title": "Pixelwright",
        "description": "Plays Pyxel games without a window and draws on Pixoo and WLED panels.",
        "version": __version__,
        "_meta": {
            "io.modelcontextprotocol.registry/publisher-provided": {
                "stdio": {"command": "pixelwright", "args": ["serve", "--stdio"]},
                "environmentVariables": variables,
            }
        },
    }
    return json.dumps(document, indent=2) + "\n"


if __name__ == "__main__":
    for file, text in generated_files().items():
        file.write_text(text, encoding="utf-8")
