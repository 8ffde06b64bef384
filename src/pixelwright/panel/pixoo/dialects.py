"""The two ways in which panels are addressed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    name: str
    port: int
    path: str
    # Where a reply has its code.
    code_key: str


CLASSIC = Dialect("classic", 80, "/post", "error_code")
# The Pixoo 64 II.
SECOND = Dialect("ii", 9000, "/divoom_api", "ReturnCode")
DIALECTS = {dialect.name: dialect for dialect in (CLASSIC, SECOND)}
