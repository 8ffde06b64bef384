"""How a request asks for a game's play, and how its screen is to fit."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from pixelwright.game.contract.requests import (
    Frame,
    Inputs,
    Positive,
    Source,
    Word,
)
from pixelwright.render.kind import RenderRequest

Fit = Literal["contain", "cover", "follow"]


def choose_fit(fit: Fit | None, follow_x: str | None, follow_y: str | None) -> Fit:
    """Naming something to follow is enough to mean `follow`."""
    follows = bool(follow_x or follow_y)
    if fit == "follow" and not follows:
        raise ValueError('`fit: "follow"` needs `followX` or `followY`, such as "player.x"')
    if follows and fit not in (None, "follow"):
        raise ValueError(
            f'`fit: "{fit}"` cannot follow: leave out `fit`, or `followX` and `followY`'
        )
    return fit or ("follow" if follows else "contain")


class GameLoopRequest(RenderRequest):
    code_keys: ClassVar[frozenset[str]] = frozenset(
        {"script", "args", "python", "until", "followX", "followY"}
    )
    path_keys: ClassVar[frozenset[str]] = frozenset({"script"})

    script: Word = Field(description="As in `run`, like inputs, until, args and python.")
    frames: Positive | None = Field(
        None, description="Game frames to play. Default startFrame+120."
    )
    inputs: Inputs | None = None
    until: Source | None = None
    start_frame: Frame = Field(0, description="The first one shown.")
    max_frames: int = Field(
        40, ge=1, le=800, description="Pictures in the loop, 1-800; default 40."
    )
    fit: Fit | None = Field(
        None,
        description="contain (default) shrinks the whole screen, cover its middle square; follow "
        "crops 1:1 around followX, followY.",
    )
    follow_x: Source | None = Field(
        None, description="Expression for a screen position: player.x - scroll_x"
    )
    follow_y: Source | None = None
    # These two are spelt as in `run`.
    random_seed: Annotated[int, Field(ge=0, lt=2**128)] | None = Field(None, alias="random_seed")
    keep_files: bool = Field(False, alias="keep_files", description="Default false.")
    args: list[str] | None = None
    python: Word | None = None
    timeout: float = Field(10, gt=0, le=3600, description="Seconds. Default 10.")

    @model_validator(mode="after")
    def _check_view(self) -> Self:
        if self.frames is not None and self.start_frame >= self.frames:
            raise ValueError("`startFrame` should be below `frames`, which counts from frame 0")
        choose_fit(self.fit, self.follow_x, self.follow_y)
        return self
