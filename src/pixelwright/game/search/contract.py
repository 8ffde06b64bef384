"""What `explore` is asked, and what it answers."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pixelwright.game.contract.requests import FILES, Files, InputEvent, Seed, Source, Watch, Word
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
    waypoints: list[Source] | None = Field(
        None, max_length=50, description="Make these true first, in order."
    )
    shortest: bool | None = Field(None, description="Fewest moves, in a turn-based game.")
    soft_locks: bool | None = Field(
        None, description="Also find places from which `goal` can no longer be reached."
    )
    moves: list[Annotated[list[InputEvent], Field(min_length=1, max_length=200)]] | None = Field(
        None,
        min_length=1,
        max_length=1000,
        description="Try only these. Each is `run` inputs from frame 0, such as one drag.",
    )
    map: tuple[Source, Source] | None = Field(
        None, description='["player.x","player.y"]. Default: what the player steers.'
    )
    budget: int | None = Field(
        None, ge=1, le=10**12, description="Frames to simulate. With a seed, the result repeats."
    )
    seconds: float = Field(20, gt=0, le=3600, description="Time to search. Default 20.")
    random_seed: Seed | None = None
    save_as: Word | None = Field(None, description="Write the route as a *.playtest.json test.")
    watch: Watch = None
    args: list[str] | None = None
    python: Word | None = None
    files: Files | None = Field(None, description=FILES)
    keep_files: bool | None = Field(None, description="Files are never kept.")

    @model_validator(mode="after")
    def _check_game(self) -> Self:
        if (self.script is None) == (self.game is None):
            raise ValueError("give exactly one of `script`, and `game` for a live one")
        for name in ("args", "python", "files") if self.game else ():
            if getattr(self, name) is not None:
                raise ValueError(f"`{name}` is for starting a game: give it with `script`")
        for name in ("shortest", "soft_locks", "waypoints") if not self.goal else ():
            if getattr(self, name):
                raise ValueError(f"`{name}` needs a `goal`")
        if self.moves and self.buttons:
            raise ValueError("give `moves` or `buttons`, not both: only the `moves` are tried")
        return self


class Continuation(Result):
    """For `play`, with frames counted from where the live game stands."""

    inputs: list[JsonObject] | None
    frames: int


class Finding(Result):
    kind: Literal["crash", "hang", "invariant", "soft_lock"]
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
    # Of a soft-lock: whether every way out was tried.
    proved: bool | None = Field(default=None, exclude_if=lambda proved: proved is None)


class Proof(Result):
    """That the goal is impossible, or that no route has fewer than `moves` moves."""

    states: int
    shortest: bool
    moves: int | None
    covers: str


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
    verdict: Literal["reached", "impossible", "unknown"] | None = optional()
    proof: Proof | None = optional()
    inputs: list[JsonObject] | None = None
    frames: int | None = None
    from_here: Continuation | None = optional()
    seed: int | None = None
    best: int | float | None = None
    # After a miss: each variable's least and greatest value, or its values if it is no number.
    reached: dict[str, list[bool | int | float | str | None]] | None = optional()
    findings: list[Finding] = Field(default_factory=list)
    coverage: Coverage | None = None
    buttons: list[str] = Field(default_factory=list)
    warnings: list[GameWarning] = Field(default_factory=list)
    searched: Effort | None = None
    elapsed_seconds: float = 0.0
    sheet: str | None = optional()
    map: str | None = optional()
    playtest: str | None = optional()
    viewer_url: str | None = optional()
    # Holds the whole result when some of it had to be left out.
    result_path: str | None = optional()
