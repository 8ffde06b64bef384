"""Validation failures in the caller's terms: the field's path, what is wrong, what would do."""

from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pixelwright.errors import InvalidArguments, PixelwrightError, did_you_mean
from pixelwright.models import JsonObject, Request
from pixelwright.schema.advertise import full_schema
from pixelwright.schema.walk import TAGS, FieldPath, schemas_at
from pixelwright.wording import compact_json

MAX_ISSUES_TOLD = 6


@dataclass(frozen=True)
class Issue:
    path: FieldPath
    details: ErrorDetails

    @property
    def kind(self) -> str:
        return self.details["type"]

    @property
    def field(self) -> str:
        return ".".join(str(step)[:60] for step in self.path)

    @property
    def is_mismatch(self) -> bool:
        """Whether it says only that the value is not this branch of a union."""
        return self.kind.endswith("_type") or self.kind == "literal_error"


def issues_of(error: ValidationError, arguments: JsonObject) -> list[Issue]:
    return [Issue(_path(details, arguments), details) for details in error.errors()]


def explain(model: type[Request], arguments: JsonObject, issues: list[Issue]) -> PixelwrightError:
    """One error for all the issues. A validator's own error keeps its reason and hint."""
    groups = _group(issues)
    told = [
        {"path": group[0].field, "message": _describe(model, arguments, group)}
        for group in groups[:MAX_ISSUES_TOLD]
    ]
    message = " ".join(": ".join(filter(None, issue.values())) for issue in told)
    if len(groups) > len(told):
        message += f" And {len(groups) - len(told)} more."
    causes = [group[0].details.get("ctx", {}).get("error") for group in groups]
    first = causes[0]
    if isinstance(first, PixelwrightError) and all(isinstance(c, PixelwrightError) for c in causes):
        return type(first)(message, hint=first.hint, **{**first.data, "issues": told})
    return InvalidArguments(message, issues=told)


def _path(details: ErrorDetails, arguments: JsonObject) -> FieldPath:
    """Pydantic's location, without its labels for the branches of unions."""
    path: list[str | int] = []
    value: Any = arguments
    tag_passed = True
    steps = details["loc"][:-1] if details["type"] == "missing" else details["loc"]
    for step in steps:
        if isinstance(value, dict) and not tag_passed and step in map(value.get, TAGS):
            tag_passed = True
        elif _holds(value, step):
            path.append(step)
            value, tag_passed = value[step], False
    return (*path, *details["loc"][len(steps) :])


def _holds(value: Any, step: str | int) -> bool:
    if isinstance(value, list):
        return isinstance(step, int) and step < len(value)
    return isinstance(value, dict) and step in value


def _group(issues: list[Issue]) -> list[list[Issue]]:
    """Issues by field. Where one branch of a union got further, the others are not news."""
    passed = {issue.path[:n] for issue in issues for n in range(len(issue.path))}
    passed |= {issue.path for issue in issues if not issue.is_mismatch}
    groups: dict[FieldPath, list[Issue]] = {}
    for issue in issues:
        if not (issue.is_mismatch and issue.path in passed):
            groups.setdefault(issue.path, []).append(issue)
    return list(groups.values())


def _describe(model: type[Request], arguments: JsonObject, group: list[Issue]) -> str:
    issue = group[0]
    context = issue.details.get("ctx", {})
    if issue.kind == "extra_forbidden":
        holders = schemas_at(full_schema(model), arguments, issue.path[:-1])
        keys = dict.fromkeys(key for schema in holders for key in schema.get("properties", ()))
        return f"unknown key.{did_you_mean(str(issue.path[-1]), keys)} Accepted: {', '.join(keys)}."
    if issue.kind == "missing":
        return "required."
    if issue.kind == "union_tag_not_found":
        return f"needs {context['discriminator'].replace(chr(39), '`')}."
    if issue.kind == "union_tag_invalid":
        tags = context["expected_tags"].replace("'", "").split(", ")
        tag = str(context["tag"])[:60]
        return f'"{tag}" is not one of {", ".join(tags)}.{did_you_mean(tag, tags)}'
    messages = [member.details["msg"] for member in group]
    if not messages[0].startswith("Input should be "):
        message = messages[0].removeprefix("Value error, ").replace(" after validation", "")
        return message if message.endswith((".", "?")) else f"{message}."
    wanted = dict.fromkeys(message.removeprefix("Input should be ") for message in messages)
    got = compact_json(issue.details["input"])
    got = got if len(got) <= 60 else f"{got[:57]}..."
    return f"should be {', or '.join(wanted).replace('a valid ', 'a JSON ')}, not {got}."
