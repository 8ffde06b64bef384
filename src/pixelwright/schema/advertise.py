"""The schemas that tools advertise: the subset of JSON Schema that every client reads.

They accept at least what the models accept, and the models then check strictly. Left out are
`$ref`, `oneOf`, `prefixItems`, nullable unions and integer enums, each of which breaks some client.
"""

import types
from functools import cache
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from pixelwright.models import JsonObject, Request, Result
from pixelwright.schema.walk import Recurring, branches

__all__ = ["branches", "full_schema", "input_schema", "output_schema"]

# Bounds and defaults are left out: some clients hide them, so descriptions say those that matter.
_KEPT = ("type", "enum", "description")
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
_ANY_ITEM = {"anyOf": [{"type": kind} for kind in ("string", "number", "boolean", "object")]}


@cache
def full_schema(model: type[Request]) -> JsonObject:
    """Everything that the model checks, with references inlined. Do not change the result."""
    schema = model.model_json_schema()
    definitions = schema.pop("$defs", {})

    def inline(node: Any, inside: dict[str, JsonObject]) -> Any:
        if isinstance(node, list):
            return [inline(item, inside) for item in node]
        if not isinstance(node, dict):
            return node
        rest = {key: inline(value, inside) for key, value in node.items() if key != "$ref"}
        name = node.get("$ref", "").rpartition("/")[2]
        if not name:
            return rest
        if name in inside:
            return Recurring(inside[name])
        # A class's docstring is for maintainers; the field's description is for callers.
        target = {key: value for key, value in definitions[name].items() if key != "description"}
        whole: JsonObject = {}
        whole.update(inline(target, {**inside, name: whole}), **rest)
        return whole

    schema.pop("description", None)
    inlined: JsonObject = inline(schema, {})
    return inlined


def input_schema(model: type[Request]) -> JsonObject:
    return {"properties": {}, **_simplify(full_schema(model))}


def output_schema(model: type[Result]) -> JsonObject:
    """The top-level fields, none required, since a failure has `error` in their place."""
    properties = {
        field.serialization_alias or name: _shallow_type(field.annotation)
        for name, field in model.model_fields.items()
    }
    extras = {"notice": {"type": "string"}, "error": {"type": "object"}}
    return {"type": "object", "properties": {**extras, **properties}}


def _simplify(node: JsonObject) -> JsonObject:
    merged = _merge([_simplify_branch(branch) for branch in branches(node)])
    return {**merged, "description": node["description"]} if "description" in node else merged


def _simplify_branch(node: JsonObject) -> JsonObject:
    simple = {key: node[key] for key in _KEPT if key in node}
    if "const" in node:
        simple["enum"] = [node["const"]]
    if not all(isinstance(value, str) for value in simple.get("enum", ())):
        del simple["enum"]
    if node.get("type") == "array":
        items = node.get("prefixItems") or [node.get("items") or {}]
        simple["items"] = _merge([_simplify(item) for item in items]) or _ANY_ITEM
    if node.get("properties"):
        simple["properties"] = {key: _simplify(value) for key, value in node["properties"].items()}
    if node.get("required"):
        simple["required"] = node["required"]
    if isinstance(values := node.get("additionalProperties"), dict) and values:
        simple["additionalProperties"] = _simplify(values)
    return simple


def _merge(schemas: list[JsonObject]) -> JsonObject:
    """One schema that accepts what any of these does, with one branch for each JSON type."""
    if len(schemas) == 1:
        return schemas[0]
    by_type: dict[str | None, list[JsonObject]] = {}
    for branch in (branch for schema in schemas for branch in branches(schema)):
        by_type.setdefault(branch.get("type"), []).append(branch)
    if "number" in by_type:
        by_type.pop("integer", None)
    joined = [] if None in by_type else [_merge_alike(alike) for alike in by_type.values()]
    merged = {"anyOf": joined} if len(joined) > 1 else next(iter(joined), {})
    described = dict.fromkeys(s["description"] for s in schemas if "description" in s)
    return {**merged, "description": " ".join(described)} if described else merged


def _merge_alike(alike: list[JsonObject]) -> JsonObject:
    merged = {"type": alike[0]["type"]}
    if all("enum" in schema for schema in alike):
        merged["enum"] = list(dict.fromkeys(value for s in alike for value in s["enum"]))
    for part in ("items", "additionalProperties"):
        if all(part in schema for schema in alike):
            merged[part] = _merge([schema[part] for schema in alike])
    if all("properties" in schema for schema in alike):
        keys = dict.fromkeys(key for schema in alike for key in schema["properties"])
        merged["properties"] = {
            key: _merge([s["properties"][key] for s in alike if key in s["properties"]])
            for key in keys
        }
        if required := [key for key in keys if all(key in s.get("required", ()) for s in alike)]:
            merged["required"] = required
    return merged


def _shallow_type(annotation: Any) -> JsonObject:
    """Read from the annotation, which spares building every result model at start-up."""
    origin = get_origin(annotation) or annotation
    if origin is Annotated:
        return _shallow_type(get_args(annotation)[0])
    if origin is Literal:
        kinds = {type(value) for value in get_args(annotation)}
        return _shallow_type(kinds.pop()) if len(kinds) == 1 else {}
    if origin in (Union, types.UnionType) or not isinstance(origin, type):
        return {}
    if issubclass(origin, list | tuple):
        return {"type": "array", "items": {}}
    if issubclass(origin, dict | BaseModel):
        return {"type": "object"}
    return {"type": _JSON_TYPES[origin]} if origin in _JSON_TYPES else {}
