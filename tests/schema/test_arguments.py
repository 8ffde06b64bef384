from typing import Annotated, Literal

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field

from pixelwright.errors import InvalidArguments, InvalidColor, PixelwrightError
from pixelwright.models import CamelRequest
from pixelwright.pixels.colors import Color
from pixelwright.schema.advertise import input_schema
from pixelwright.schema.repair import parse_arguments, tidy_root_keys


class Label(CamelRequest):
    type: Literal["text"]
    text: str
    x: float | Literal["left", "center"] = 0
    color: Color | None = None


class Box(CamelRequest):
    type: Literal["rect"]
    x: int
    corner: tuple[int, int] = (0, 0)


class Themed(CamelRequest):
    theme: Literal["ice", "neon"]


class Picture(CamelRequest):
    elements: list[Annotated[Label | Box, Field(discriminator="type")]] = Field([], max_length=9)
    background: Color | Themed = "black"
    max_frames: int = Field(1, ge=1, description="1-800.")
    size: Literal[16, 32] = 16
    push: bool = True
    names: list[str] = Field([])
    title: str = ""


def parse(**arguments):
    return parse_arguments(Picture, tidy_root_keys(Picture, arguments))


def refusal(**arguments):
    with pytest.raises(InvalidArguments) as caught:
        parse(**arguments)
    return caught.value.message


@pytest.mark.parametrize(
    ("sent", "meant"),
    [
        ({"max_frames": 4}, {"maxFrames": 4}),
        ({"MAX-FRAMES": "4"}, {"maxFrames": 4}),
        ({"maxFrames": 4.0}, {"maxFrames": 4}),
        ({"push": "false"}, {"push": False}),
        ({"push": None, "_meta": 1, "toolCallId": "a"}, {}),
        ({"title": 42}, {"title": "42"}),
        ({"names": "one"}, {"names": ["one"]}),
        ({"names": '["a", 2]'}, {"names": ["a", "2"]}),
        ({"background": '{"theme": "ice"}'}, {"background": {"theme": "ice"}}),
        (
            {"elements": '[{"type": "text", "text": 7, "x": "4.5", "color": null}]'},
            {"elements": [{"type": "text", "text": "7", "x": 4.5}]},
        ),
        (
            {"elements": ['{"type": "rect", "x": "1", "corner": "[1, \\"2\\"]"}']},
            {"elements": [{"type": "rect", "x": 1, "corner": [1, 2]}]},
        ),
    ],
)
def test_plain_intent_is_repaired(sent, meant):
    assert parse(**sent) == parse(**meant)


def test_valid_values_are_left_alone_while_others_are_repaired():
    picture = parse(title='["a"]', names=["4", "false"], maxFrames="2")
    assert (picture.title, picture.names) == ('["a"]', ["4", "false"])


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"psuh": False}, "psuh: unknown key. Did you mean `push`? Accepted: elements, back"),
        (
            {"elements": [{"type": "text", "text": "a", "colour": "red"}]},
            "elements.0.colour: unknown key. Did you mean `color`? Accepted: type, text, x, color.",
        ),
        ({"elements": [{"type": "text"}]}, "elements.0.text: required."),
        ({"elements": [{"type": "text", "text": []}]}, "elements.0.text: should be a JSON string"),
        ({"elements": [{"type": "rec"}]}, 'elements.0: "rec" is not one of text, rect. Did you'),
        ({"elements": [{"x": 1}]}, "elements.0: needs `type`."),
        (
            {"elements": [{"type": "text", "text": "", "x": "mid"}]},
            "elements.0.x: should be a JSON number, or 'left' or 'center', not \"mid\".",
        ),
        ({"maxFrames": True}, "maxFrames: should be a JSON integer, not true."),
        ({"maxFrames": 0}, "maxFrames: should be greater than or equal to 1, not 0."),
        ({"names": "a,b"}, "names: should be a JSON array"),
        ({"background": {"theme": "x"}}, "background.theme: should be 'ice' or 'neon', not \"x\"."),
        ({"maxFrames": 1, "max_frames": 2}, "`maxFrames` is given twice"),
        ({"title": "\ud800"}, "The arguments are not plain JSON"),
    ],
)
def test_a_refusal_names_the_field_and_what_would_do(sent, message):
    assert refusal(**sent).startswith(message)


def test_a_validators_own_error_keeps_its_reason_and_gains_the_path():
    with pytest.raises(InvalidColor, match=r'^background: "blu" is not a colour.*`blue`') as caught:
        parse(background="blu")
    assert "turquoise" in caught.value.hint


def test_deep_nesting_is_refused():
    nested = []
    for _ in range(5000):
        nested = [nested]
    assert "nested more than 32" in refusal(names=nested)


def test_a_list_far_over_its_limit_is_refused_before_its_items_are_read():
    with pytest.raises(InvalidArguments) as caught:
        tidy_root_keys(Picture, {"Elements": [{"type": "wrong"}] * 1001})
    assert caught.value.message == "elements: List should have at most 9 items, not 1001."
    with pytest.raises(InvalidArguments, match=r"^elements.0.corner: List should have at most 2 "):
        tidy_root_keys(Picture, {"elements": [{"type": "rect", "corner": [0] * 1001}]})
    assert len(parse(names=["no limit"] * 5000).names) == 5000


def test_unions_are_advertised_flat():
    properties = input_schema(Picture)["properties"]
    assert properties["maxFrames"] == {"type": "integer", "description": "1-800."}
    assert properties["size"] == {"type": "integer"}
    assert properties["elements"]["items"] == {
        "type": "object",
        "properties": {
            "type": {"type": "string", "enum": ["text", "rect"]},
            "text": {"type": "string"},
            "x": {"anyOf": [{"type": "number"}, {"type": "string", "enum": ["left", "center"]}]},
            "color": {"type": "string"},
            "corner": {"type": "array", "items": {"type": "integer"}},
        },
        "required": ["type"],
    }


WORDS = st.sampled_from(
    ["type", "text", "rect", "x", "corner", "color", "theme", "ice", "4", "[1]", "{}", "red"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 40) | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)
KEYS = st.sampled_from(["elements", "background", "maxFrames", "size", "push", "names", "title"])


@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_arguments_are_refused_in_our_words_or_fit_the_advertised_schema(arguments):
    try:
        picture = parse(**arguments)
    except PixelwrightError:
        return
    jsonschema.validate(picture.model_dump(mode="json", exclude_none=True), input_schema(Picture))
