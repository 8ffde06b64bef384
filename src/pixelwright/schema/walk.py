"""The one walk through a schema, beside the value that it describes."""

from typing import Any

from pixelwright.models import JsonObject

# The keys that tell apart the kinds in a union of objects.
TAGS = ("type", "kind")

FieldPath = tuple[str | int, ...]


class Recurring(JsonObject):
    """Stands for a model inside itself. Printed, it is any object; walked, it is the `whole`."""

    def __init__(self, whole: JsonObject) -> None:
        super().__init__(type="object")
        self.whole = whole


def branches(node: JsonObject) -> list[JsonObject]:
    """The alternatives of a union, without null; any other schema is its own one branch."""
    members = node.get("anyOf") or node.get("oneOf")
    if not members:
        return [] if node.get("type") == "null" else [node]
    return [branch for member in members for branch in branches(member)]


def step_into(schemas: list[JsonObject], step: str | int, value: Any) -> list[JsonObject]:
    """The branches that may describe `value`, which stands at a key or an index of `schemas`."""
    parts = (
        schema.get("items")
        if isinstance(step, int)
        else schema.get("properties", {}).get(step, schema.get("additionalProperties"))
        for schema in schemas
    )
    found = (
        branch.whole if isinstance(branch, Recurring) else branch
        for part in parts
        if isinstance(part, dict)
        for branch in branches(part)
    )
    return [branch for branch in found if not isinstance(value, dict) or _tag_fits(branch, value)]


def schemas_at(root: JsonObject, value: Any, path: FieldPath) -> list[JsonObject]:
    """The branches that may describe the part of `value` at `path`."""
    schemas = [root]
    for step in path:
        value = value[step]
        schemas = step_into(schemas, step, value)
    return schemas


def _tag_fits(schema: JsonObject, value: JsonObject) -> bool:
    tags = {tag: schema.get("properties", {}).get(tag, {}).get("const") for tag in TAGS}
    return all(const is None or value.get(tag, const) == const for tag, const in tags.items())
