"""XML as objects and lists, from a document that can neither swell nor read other files."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any
from xml.parsers import expat

import xmltodict

from pixelwright.errors import InvalidArguments

MAX_DEPTH = 100


def read_xml(data: bytes, check: Callable[[], None]) -> Any:
    """It is given bytes, since a document names its own encoding."""

    def tidy(path: list[Any], key: str, value: Any) -> tuple[str, Any] | None:
        check()
        if len(path) > MAX_DEPTH:
            raise InvalidArguments(f"its elements are nested over {MAX_DEPTH} deep")
        if key.partition(":")[0] == "@xmlns":
            return None
        # A prefix is the writer's choice, and may change from one reply to the next.
        return "@" * key.startswith("@") + key.lstrip("@").rpartition(":")[2], value

    try:
        return xmltodict.parse(
            data.lstrip(),
            expat=SimpleNamespace(ParserCreate=_parser),
            postprocessor=tidy,
        )
    except InvalidArguments:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise InvalidArguments(str(error)) from None


def _parser(*arguments: Any) -> expat.XMLParserType:
    def refuse_definitions(name: str, system: Any, public: Any, has_definitions: bool) -> None:
        # Entities swell, and so do attributes' defaults.
        if has_definitions:
            raise InvalidArguments("its DOCTYPE has definitions of its own, which are not read")

    def refuse_unknown(name: str, is_parameter: bool) -> None:
        raise InvalidArguments(f"line {parser.CurrentLineNumber} uses an entity of another file")

    parser = expat.ParserCreate(*arguments)
    parser.StartDoctypeDeclHandler = refuse_definitions
    parser.SkippedEntityHandler = refuse_unknown
    return parser
