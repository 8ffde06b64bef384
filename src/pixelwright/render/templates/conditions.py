"""A `when`: how it may be written, and which of its values are true."""

import re
from typing import Any

OPENS_TEMPLATE = re.compile(r"\{[{%]")
_FALSE_WORDS = ("", "false", "off", "no", "0", "0.0", "none", "--")


def braced(condition: str) -> str:
    return condition if OPENS_TEMPLATE.search(condition) else f"{{{{ {condition} }}}}"


def is_true(value: Any) -> bool:
    """A blank is false, and so is text such as `off`."""
    return value.strip().lower() not in _FALSE_WORDS if isinstance(value, str) else bool(value)
