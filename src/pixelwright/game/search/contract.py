"""What `explore` is asked, and what it answers."""

from typing import Literal, Self

from pydantic import Field, model_validator

from pixelwright.game.contract.requests import Seed, Source, Word
from pixelwright.game.contract.results import GameWarning, Observed, optional
from pixelwright.models import JsonObject, Request, Result


class ExploreRequest(Request):
    script: Word | None = Field(None, description="Search from the start of this game,")
    game: Word | None = Field(None, description="or from where this `play` game stands.")
    goal: Source | None = Field(None, description="Find input that makes this true.")
    maximize: Source | None = Field(None, description="A number that measures progress.")
    avoid: Source | None = Field(None, description="Abandon play where this holds.")
    invariants: list[Source] | None = Field(
        None, max_length=50, description="Hunt for input that breaks these."
    )
    buttons: list[Word] | None = Field(
        None, description="Use only these. Default: what the game reads, mouse included."
    )
    seconds: float = Field(20, gt=0, le=3600, description="Time to search. Default 20.")
    random_seed: Seed | None = None
    save_as: Word | None = Field(None, description="Write the route as a *.playtest.json test.")
    args: list[str] | None = None
    python: Word | None = None
    keep_files: bool | None = Field(None, description="Files are never kept.")

    @model_validator(mode="after")
    def _check_game(self) -> Self:
        if (self.script is None) == (self.game is None):
            raise ValueError("give exactly one of `script`, and `game` for a live one")
        for name in ("args", "python") if self.game else ():
            if getattr(self, name) is not None:
                raise ValueError(f"`{name}` is for starting a game: give it with `script`")
        return self


class Continuation(Result):
    """For `play`, with frames counted from where the live game stands."""

    inputs: list[JsonObject] | None
    frames: int


class Finding(Result):
    kind: Literal["crash", "hang", "invariant"]
    message: str
    frame: int
    # None if they are only in `result_path`.
    inputs: list[JsonObject] | None
    frames: int
    from_here: Continuation | None = optional()
    expr: str | None = optional()
    values: JsonObject | None = optional()
    path: str | None = optional()
    line: int | None = optional()
    traceback: str | None = optional()
    locals: JsonObject | None = optional()


class Coverage(Result):
    share: float
    lines_run: int
    lines: int
    never_entered: list[str]


class Effort(Result):
    frames: int
    states: int
    processes: int


class ExploreResult(Observed):
    found: bool = False
    inputs: list[JsonObject] | None = None
    frames: int | None = None
    from_here: Continuation | None = optional()
    seed: int | None = None
    best: int | float | None = None
    findings: list[Finding] = Field(default_factory=list)
    coverage: Coverage | None = None
    buttons: list[str] = Field(default_factory=list)
    warnings: list[GameWarning] = Field(default_factory=list)
    searched: Effort | None = None
    elapsed_seconds: float = 0.0
    sheet: str | None = optional()
    playtest: str | None = optional()
    # Holds the whole result when some of it had to be left out.
    result_path: str | None = optional()
