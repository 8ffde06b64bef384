"""Arguments as models really send them: tidied, repaired where the intent is plain, validated."""

import json
import math
import re
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError, to_json

from pixelwright.errors import InvalidArguments
from pixelwright.models import JsonObject, Request
from pixelwright.schema.advertise import full_schema
from pixelwright.schema.explain import Issue, explain, issues_of
from pixelwright.schema.walk import FieldPath, schemas_at

RequestT = TypeVar("RequestT", bound=Request)

MAX_DEPTH = 32
# Validation is quick enough for a shorter list, and also names the request's other mistakes.
_LONG_LIST = 1000
# JSON text can hold JSON text that holds a number as a string: each round undoes one layer.
_REPAIR_ROUNDS = 4
_CLIENT_KEYS = ("tool_call_description", "toolCallId")


def is_bulky(arguments: Mapping[str, Any]) -> bool:
    """Whether they are long enough to be read in a thread, as a list or as its JSON text."""
    return any(
        len(value) > _LONG_LIST * (1 if isinstance(value, list) else 50)
        for value in arguments.values()
        if isinstance(value, list | str)
    )


def tidy_root_keys(model: type[Request], arguments: Mapping[str, Any]) -> JsonObject:
    """Drop what clients add for themselves, and match keys ignoring case, `-` and `_`.

    Arguments that are far too deep or long are refused here, before any work is spent on them.
    """
    known = _keys_by_spelling(model)
    tidied: JsonObject = {}
    for key, value in arguments.items():
        if key.startswith("_") or key in _CLIENT_KEYS:
            continue
        proper = known.get(_spelling(key), key)
        if proper in tidied:
            raise InvalidArguments(f"`{proper}` is given twice, in two spellings.")
        tidied[proper] = value
    _check_size(model, tidied)
    return tidied


def parse_arguments(model: type[RequestT], arguments: JsonObject) -> RequestT:
    """The request. Only values that fail validation are ever repaired."""
    try:
        encoded = to_json(arguments)
    except PydanticSerializationError as error:
        raise InvalidArguments(f"The arguments are not plain JSON: {error}") from None
    for rounds_left in range(_REPAIR_ROUNDS, -1, -1):
        try:
            return model.model_validate_json(encoded, by_name=False)
        except ValidationError as error:
            arguments = json.loads(encoded)
            issues = issues_of(error, arguments)
        if not (rounds_left and _repair(arguments, issues)):
            break
        _check_size(model, arguments)
        encoded = json.dumps(arguments).encode()
    raise explain(model, arguments, issues)


@cache
def _keys_by_spelling(model: type[Request]) -> dict[str, str]:
    keys = (field.alias or name for name, field in model.model_fields.items())
    return {_spelling(key): key for key in keys}


def _spelling(key: str) -> str:
    return key.replace("_", "").replace("-", "").lower()


def _check_size(model: type[Request], arguments: JsonObject) -> None:
    level: list[tuple[FieldPath, Any]] = [((), arguments)]
    for _ in range(MAX_DEPTH):
        level = [
            ((*path, step), part)
            for path, holder in level
            for step, part in (holder.items() if isinstance(holder, dict) else enumerate(holder))
            if isinstance(part, (dict, list)) and part
        ]
        if not level:
            return
        for path, part in level:
            if len(part) > _LONG_LIST and isinstance(part, list):
                _check_length(schemas_at(full_schema(model), arguments, path), path, len(part))
    field = ".".join(str(step)[:60] for step in level[0][0])
    raise InvalidArguments(f"{field}: the arguments are nested more than {MAX_DEPTH} deep.")


def _check_length(schemas: list[JsonObject], path: FieldPath, length: int) -> None:
    limits = [s.get("maxItems", length) for s in schemas if s.get("type", "array") == "array"]
    if length > (most := max(limits, default=length)):
        field = ".".join(map(str, path))
        problem = f"List should have at most {most} items, not {length}."
        raise InvalidArguments(f"{field}: {problem}", issues=[{"path": field, "message": problem}])


def _repair(arguments: JsonObject, issues: list[Issue]) -> bool:
    """Mend in place what can be mended, and say whether anything was."""
    by_path: dict[FieldPath, set[str]] = {}
    for issue in issues:
        by_path.setdefault(issue.path, set()).add(issue.kind)
    changed = False
    for path, kinds in by_path.items():
        if not path or kinds & {"missing", "extra_forbidden"}:
            continue
        parent: Any = arguments
        for step in path[:-1]:
            parent = parent[step]
        value = parent[path[-1]]
        if value is None and isinstance(parent, dict):
            del parent[path[-1]]
        elif (mended := _mend(value, kinds)) is not None:
            parent[path[-1]] = mended
        else:
            continue
        changed = True
    return changed


def _mend(value: Any, kinds: set[str]) -> Any:
    if isinstance(value, str):
        return _mend_text(value, kinds)
    if type(value) is int and "string_type" in kinds:
        return str(value)
    if type(value) is float and value.is_integer() and "int_type" in kinds:
        return int(value)
    return None


def _mend_text(text: str, kinds: set[str]) -> Any:
    wants_array = bool(kinds & {"list_type", "tuple_type"})
    try:
        parsed = json.loads(text.lower() if text.lower() in ("true", "false") else text)
    except (ValueError, RecursionError):
        parsed = None
    fits = {
        list: wants_array,
        dict: bool(kinds & {"dict_type", "model_type", "model_attributes_type"}),
        bool: "bool_type" in kinds,
        int: bool(kinds & {"int_type", "float_type"}),
        float: bool(kinds & {"int_type", "float_type"}),
    }
    if fits.get(type(parsed)) and not (type(parsed) is float and not math.isfinite(parsed)):
        return parsed
    # With a comma, or as broken JSON, it may have been meant as several items.
    if wants_array and not re.search(r"[,\r\n]|^\s*[\[{]", text) and "string_type" not in kinds:
        return [text]
    return None
