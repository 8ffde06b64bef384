"""What `playtest` is asked, and what it answers."""

from typing import Literal

from pydantic import Field

from pixelwright.game.contract.requests import Word
from pixelwright.game.contract.results import Observed, optional
from pixelwright.models import Request, Result

Action = Literal["run", "update", "repair"]
# With the replays before and after it, a repair then stays within 20 s.
REPAIR_SECONDS = 14


class PlaytestRequest(Request):
    path: Word = Field(description="A playtest, or a folder to search.")
    action: Action = "run"
    seconds: float = Field(
        REPAIR_SECONDS, gt=0, le=3600, description=f"For each repair. Default {REPAIR_SECONDS}."
    )


class PlaytestEntry(Result):
    path: str
    status: Literal["passed", "failed", "updated", "repaired"]
    frames: int
    problems: list[str] | None = optional()
    details: list[str] | None = optional()
    picture: str | None = optional()
    # Of the search for a new route, if there was one.
    verdict: Literal["reached", "impossible", "unknown"] | None = optional()


class PlaytestResult(Observed):
    tests: list[PlaytestEntry] = Field(default_factory=list)
    # Holds the whole result when `tests` had to be cut.
    result_path: str | None = optional()
