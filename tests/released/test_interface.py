"""A program written against a release keeps working. `scripts/freeze_interface.py` adds one."""

import json
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field, create_model

from scripts.freeze_interface import RELEASES, breaks, describe, model_entries

RELEASED = {file.stem: json.loads(file.read_bytes()) for file in RELEASES.glob("*.json")}


def test_every_released_interface_still_holds():
    assert "91a56d1" in RELEASED
    current = describe()
    broken = [f"{name}: {each}" for name in RELEASED for each in breaks(RELEASED[name], current)]
    assert not broken, "\n".join(broken)


@pytest.mark.parametrize(
    "key",
    [
        "tool explore",
        "tool pixoo_compose_scene > request > elements > [] > type=rect > x",
        "tool pixoo_display_text > request > data > * > cacheSeconds",
        "tool run > result > snapshots",
        "error panel_busy",
        "resource pyxel://examples/{name}",
        "command pixelwright game run > --until",
        "command pixelwright call > position 2",
        "pytest option --playtest-update",
        "variables > PIXOO_IP",
        "route /healthz",
        "emulator ii route /divoom_api",
        "library Session > __init__ > settings",
    ],
)
def test_what_went_is_named_once(key):
    released = RELEASED["91a56d1"]
    rest = {k: facts for k, facts in released.items() if not f"{k} > ".startswith(f"{key} > ")}
    assert breaks(released, rest) == [f"{key}: gone"]


def interface(**fields):
    table = {}
    for key, facts in model_entries("t", create_model("Any", **fields)):
        table.setdefault(key, []).extend(facts)
    return table


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"a": (int, 0)}, {"a": int}, ["t > a: no longer optional"]),
        ({"a": Literal["x", "y"]}, {"a": Literal["x"]}, ["t > a: no longer string = y"]),
        ({"a": list[float]}, {"a": list[int]}, ["t > a > []: no longer number"]),
        ({"a": str}, {"a": Literal["x"]}, ["t > a: no longer string"]),
        ({"a": int}, {"a": int, "b": int}, ["t > b: new and required"]),
        ({"a": int}, {"a": (float | str, 0), "b": (int, 0)}, []),
        ({"a": Literal["x"]}, {"a": str}, []),
    ],
)
def test_a_field_may_widen_but_not_narrow(before, after, expected):
    assert breaks(interface(**before), interface(**after)) == expected


class Dot(BaseModel):
    type: Literal["dot"]
    x: int


class Row(BaseModel):
    type: Literal["row"]
    children: list[Annotated["Dot | Row", Field(discriminator="type")]]


def test_a_model_that_holds_itself_is_described_once():
    table = interface(element=Dot | Row)
    assert "integer" in table["t > element > type=dot > x"]
    assert max(table, key=len) == "t > element > type=row > children > []"
