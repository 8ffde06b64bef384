"""Freeze what programs can rely on: python -m scripts.freeze_interface COMMIT

Run it at each release. It describes whichever Pixelwright this Python imports, and writes
tests/released/COMMIT.json, which tests/released/test_interface.py then holds every later tree to.

An interface is a flat table. A key is a path of wire names, such as `tool run > request > frames`,
and its value lists what holds there: `required` or `optional`, and each accepted type or value.
"""

import dataclasses
import inspect
import json
import os
import pkgutil
import re
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from unittest.mock import Mock

import httpx2
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

import pixelwright
from pixelwright.cli.app import app
from pixelwright.server.handlers import build_server
from pixelwright.server.http import _application
from pixelwright.settings import Settings, parse_settings
from pixelwright.tools.toolbox import Toolbox

RELEASES = Path(__file__).parent.parent / "tests/released"
# The emulator has no table of routes, so each of these is tried on a running one.
EMULATOR_ROUTES = ("GET /", "GET /frame.png", "GET /state.json", "POST /post", "POST /divoom_api")

Interface = dict[str, list[str]]
Entries = Iterator[tuple[str, list[str]]]
Schema = dict[str, Any]


def describe() -> Interface:
    toolbox = Toolbox(parse_settings({"PIXELWRIGHT_TOOLS": "both"}))
    parts = (
        _tools(toolbox),
        _errors(),
        _commands(app, "pixelwright"),
        _pytest_plugin(),
        _variables(),
        _server_routes(toolbox),
        _emulator_routes(),
        _library(),
    )
    facts: dict[str, set[str]] = {}
    for entries in parts:
        for key, found in entries:
            facts.setdefault(key, set()).update(found)
    return {key: sorted(facts[key]) for key in sorted(facts)}


def breaks(released: Interface, current: Interface) -> list[str]:
    """Each way in which a program written for `released` could fail on `current`."""
    found = []
    for key, facts in released.items():
        parent = key.rpartition(" > ")[0]
        if key in current:
            lost = (fact for fact in facts if not _still_holds(fact, current[key]))
            found += [f"{key}: no longer {fact}" for fact in lost]
        elif parent in current or parent not in released:
            found.append(f"{key}: gone")
    for key in sorted(current.keys() - released.keys()):
        was_callable = {"object", "callable"} & {*released.get(key.rpartition(" > ")[0], ())}
        if was_callable and "required" in current[key]:
            found.append(f"{key}: new and required")
    return found


def _still_holds(fact: str, facts: list[str]) -> bool:
    """What was required may become optional, and a type may widen."""
    if fact == "optional":
        return fact in facts
    kind = fact.partition(" = ")[0]
    wider = {fact, kind, "any", "number" if kind == "integer" else kind}
    return fact == "required" or not wider.isdisjoint(facts)


def _presence(required: bool) -> str:
    return "required" if required else "optional"


class _WholeSchema(GenerateJsonSchema):
    """With the fields that `WithJsonSchema` hides to keep an advertised schema short."""

    def generate_inner(self, schema: Any) -> Any:
        metadata = {**schema.get("metadata", {}), "pydantic_js_annotation_functions": []}
        return super().generate_inner({**schema, "metadata": metadata})


def model_entries(key: str, model: type[BaseModel], *, sent: bool = False) -> Entries:
    """A model's fields at every depth. Of one that is `sent` to programs, only their names."""
    mode = "serialization" if sent else "validation"
    root = model.model_json_schema(mode=mode, schema_generator=_WholeSchema)
    for path, facts in _SchemaWalk(root.get("$defs", {})).value(key, [root], ()):
        yield path, [] if sent else facts


class _SchemaWalk:
    """Not the product's walker: this one runs against old releases too, and follows `$ref`."""

    def __init__(self, definitions: dict[str, Schema]) -> None:
        self._definitions = definitions

    def value(self, key: str, nodes: list[Schema], above: tuple[set[str], ...]) -> Entries:
        references: set[str] = set()
        branches = [branch for node in nodes for branch in self._branches(node, references)]
        yield key, [fact for branch in branches for fact in _accepted(branch)]
        if references and references in above:
            return
        above = (*above, references)
        items = [item for b in branches for item in (b.get("items"), *b.get("prefixItems", ()))]
        values = [branch.get("additionalProperties") for branch in branches]
        for step, parts in (("[]", items), ("*", values)):
            if schemas := [part for part in parts if isinstance(part, dict)]:
                yield from self.value(f"{key} > {step}", schemas, above)
        objects = [branch for branch in branches if "properties" in branch]
        yield from self._fields(key, objects, above)
        # A field that one kind loses may live on in another, so each kind is described too.
        for tag in {tag for each in objects for tag in _tags(each)} if len(objects) > 1 else ():
            yield f"{key} > {tag}", ["object"]
            kinds = [each for each in objects if tag in _tags(each)]
            yield from self._fields(f"{key} > {tag}", kinds, above)

    def _fields(self, key: str, objects: list[Schema], above: tuple[set[str], ...]) -> Entries:
        for name in {name for each in objects for name in each["properties"]}:
            yield (
                f"{key} > {name}",
                [_presence(all(name in o.get("required", ()) for o in objects))],
            )
            nodes = [each["properties"][name] for each in objects if name in each["properties"]]
            yield from self.value(f"{key} > {name}", nodes, above)

    def _branches(self, node: Schema, references: set[str]) -> Iterator[Schema]:
        if "$ref" in node:
            if (name := node["$ref"].rpartition("/")[2]) not in references:
                references.add(name)
                yield from self._branches(self._definitions[name], references)
        elif members := node.get("anyOf") or node.get("oneOf"):
            for member in members:
                yield from self._branches(member, references)
        else:
            yield node


def _choices(branch: Schema) -> list[Any]:
    return [branch["const"]] if "const" in branch else branch.get("enum", [])


def _accepted(branch: Schema) -> list[str]:
    kinds = {str: "string", int: "integer", float: "number", bool: "boolean"}
    listed = [f"{kinds.get(type(value), 'null')} = {value}" for value in _choices(branch)]
    return listed or [branch.get("type", "any")]


def _tags(schema: Schema) -> list[str]:
    fields = schema["properties"]
    return [f"{tag}={value}" for tag in ("type", "kind") for value in _choices(fields.get(tag, {}))]


def _tools(toolbox: Toolbox) -> Entries:
    for name, tool in toolbox.tools.items():
        yield f"tool {name}", []
        yield from model_entries(f"tool {name} > request", tool.request)
        yield from model_entries(f"tool {name} > result", tool.result, sent=True)
    for resource in toolbox.resources:
        yield f"resource {resource.uri}", [resource.mime_type]


def _errors() -> Entries:
    for module in pkgutil.walk_packages(pixelwright.__path__, "pixelwright."):
        # The worker's modules expect a process of their own, and raise none of these.
        if not re.search(r"\.worker\b|__main__", module.name):
            import_module(module.name)
    pending = [pixelwright.PixelwrightError]
    while pending:
        kind = pending.pop()
        pending += kind.__subclasses__()
        if kind.reason:
            yield f"error {kind.reason}", [f"code {kind.code}"]


def _commands(group: Any, words: str) -> Entries:
    key = f"command {words}"
    yield key, ["callable"] if group.default_command else []
    assemble = partial(group.assemble_argument_collection, default_parameter=app.default_parameter)
    for argument in assemble() if group.default_command else ():
        if argument.children or not argument.parse:
            continue
        facts = [_presence(argument.required), "switch" if argument.is_flag() else "takes a value"]
        facts += [f"string = {choice}" for choice in argument.get_choices() or ()] or ["string"]
        names = [name for name in argument.names if name.startswith("-")]
        if argument.index is not None:
            names.append(f"position {argument.index + 1}")
        if argument.is_var_positional():
            names.append("further positions")
        yield from ((f"{key} > {name}", facts) for name in names)
    for name in group:
        if not name.startswith("-"):
            yield from _commands(group[name], f"{words} {name}")
        elif group is app:
            yield f"{key} > {name}", []


def _pytest_plugin() -> Entries:
    for entry in distribution("pixelwright").entry_points:
        yield f"entry point {entry.group} {entry.name}", []
        if entry.group == "pytest11":
            plugin, parser, config = entry.load(), Mock(), Mock()
            plugin.pytest_addoption(parser)
            plugin.pytest_configure(config)
            options = (call for call in parser.mock_calls if call[0].endswith("addoption"))
            yield from ((f"pytest option {name}", []) for call in options for name in call.args)
            for call in config.addinivalue_line.mock_calls:
                yield f"pytest {call.args[0]} {call.args[1].partition(':')[0]}", []


def _variables() -> Entries:
    for key, facts in model_entries("variables", Settings):
        if not key.startswith(("variables > environment", "variables > problems")):
            yield key, facts


def _server_routes(toolbox: Toolbox) -> Entries:
    signed_in = parse_settings({"MCP_AUTH_MODE": "jwt", "MCP_AUTH_SECRET_KEY": "k" * 32})
    for route in _application(build_server(toolbox), signed_in).routes:
        yield f"route {route.path}", sorted(route.methods or ["any"])


def _emulator_routes() -> Entries:
    command = [sys.executable, "-m", "pixelwright", "panel", "emulate", "--port", "0", "--json"]
    environment = {**os.environ, "PIXOO_SIZE": "64"}
    for dialect in ("classic", "ii"):
        with (
            subprocess.Popen(
                [*command, "--dialect", dialect], env=environment, stdout=subprocess.PIPE, text=True
            ) as emulator,
            httpx2.Client(trust_env=False, timeout=60) as client,
        ):
            try:
                found = (re.search(r"127\.0\.0\.1:\d+", line) for line in emulator.stdout)
                address = next(filter(None, found))[0]
                for method, path in map(str.split, EMULATOR_ROUTES):
                    body = {"Command": "Channel/GetAllConf"} if method == "POST" else None
                    if client.request(method, f"http://{address}{path}", json=body).is_success:
                        yield f"emulator {dialect} route {path}", [method]
            finally:
                emulator.terminate()


def _library() -> Entries:
    for name in pixelwright.__all__:
        key, subject = f"library {name}", getattr(pixelwright, name)
        yield key, []
        if not inspect.isclass(subject):
            yield from _signature(key, subject) if callable(subject) else ()
            continue
        ours = [base for base in subject.__mro__ if base.__module__.startswith("pixelwright")]
        members = {member for base in ours for member in vars(base)}
        if dataclasses.is_dataclass(subject):
            members |= {field.name for field in dataclasses.fields(subject)}
        if issubclass(subject, Exception):
            members |= set(vars(subject("")))
        for member in members:
            value = getattr(subject, member, None)
            if inspect.isfunction(value) and not re.match("_[^_]|__post_init__", member):
                yield from _signature(f"{key} > {member}", value)
            elif not member.startswith("_"):
                yield f"{key} > {member}", []


def _signature(key: str, function: Any) -> Entries:
    yield key, ["callable", "awaited" if inspect.iscoroutinefunction(function) else "not awaited"]
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{key} > {each.kind.description} arguments", []
        elif each.name != "self":
            facts = [_presence(each.default is each.empty)]
            facts += [f"at position {position}"] * (each.kind != each.KEYWORD_ONLY)
            facts += ["by name"] * (each.kind != each.POSITIONAL_ONLY)
            yield f"{key} > {each.name}", facts


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    rows = (f"{json.dumps(key)}: {json.dumps(facts)}" for key, facts in describe().items())
    text = "{\n" + ",\n".join(rows) + "\n}\n"
    # A release is frozen once.
    with (RELEASES / f"{sys.argv[1]}.json").open("x", encoding="utf-8") as file:
        file.write(text)
