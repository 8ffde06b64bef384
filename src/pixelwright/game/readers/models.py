"""What the four readers are asked, and what they answer."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from pixelwright.game.contract.requests import LaunchOptions, Word
from pixelwright.game.contract.results import Observed, Region, optional
from pixelwright.models import Request, Result

# Pyxel's time to render grows with the square of the length.
MOST_SECONDS = 120

Index = Annotated[int, Field(ge=0, lt=2**31)]
Length = Annotated[int, Field(ge=1, lt=2**31)]


class _Script(Request):
    script: Word | None = Field(None, description="Path of a game or a .pyxres.")
    game: Word | None = Field(None, description="Or a live one.")


class BankRequest(LaunchOptions, _Script):
    """Whose banks are read."""

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if (self.script is None) == (self.game is None):
            raise ValueError("give exactly one of `script`, a path, and `game`, from `play`")
        for name in LaunchOptions.model_fields if self.game else ():
            if getattr(self, name) is not None:
                raise ValueError(f"`{name}` is for starting a game: give it with `script`")
        return self


class PaletteRequest(BankRequest):
    pass


class Window(Request):
    x: Index = 0
    y: Index = 0
    w: Length | None = None
    h: Length | None = None
    inline: bool = Field(False, description="Return a picture.")
    scale: int = Field(1, ge=1, le=1000, description="Enlarge it; try 8 for a sprite.")
    render_path: Word | None = Field(None, description="Absolute; save it there.")


class _Image(_Script):
    image: Index = Field(description="Bank number.")


class ImageBankRequest(BankRequest, Window, _Image):
    pass


class _Tilemap(_Script):
    tilemap: Index = Field(description="Tilemap number.")


class TilemapRequest(BankRequest, Window, _Tilemap):
    pass


class AudioTarget(Request):
    sound: Index | None = None
    music: Index | None = None

    @model_validator(mode="after")
    def _check_one(self) -> Self:
        if (self.sound is None) == (self.music is None):
            raise ValueError('give exactly one of `sound` and `music`, such as {"sound": 0}')
        return self


class _Audio(_Script):
    target: AudioTarget = Field(description="One of the two numbers.")
    output_path: Word = Field(description="Absolute path of the WAV.")
    seconds: float | None = Field(
        None, ge=0.001, le=MOST_SECONDS, description="To 120. Default: a whole sound, 10 of music."
    )
    inline: bool = Field(False, description="Return a picture of waveform and notes.")


class AudioRequest(BankRequest, _Audio):
    pass


def _nothing() -> Region:
    return Region(x=0, y=0, w=0, h=0)


class PaletteResult(Observed):
    colors: dict[str, str] = Field(default_factory=dict)
    extended_palette: bool = False
    palette_size: int = 0
    used_indices: list[int] = Field(default_factory=list)


class ImageBankResult(Observed):
    image_index: int = -1
    bank_size: tuple[int, int] = (0, 0)
    region: Region = Field(default_factory=_nothing)
    color_count: dict[str, int] = Field(default_factory=dict)
    rendered: str | None = None
    pixels: list[list[int]] | None = None


class TilemapResult(Observed):
    tilemap_index: int = -1
    size: tuple[int, int] = (0, 0)
    # None for an image that is no bank.
    imgsrc: int | None = 0
    # The part that was asked for, cut to the map.
    window: Region | None = optional()
    region: Region | None = None
    zero_tile_used: bool = False
    zero_tile_nonempty: bool = False
    rendered: str | None = None
    usage: dict[str, int] = Field(default_factory=dict)
    tiles: list[list[list[int]]] | None = None


class Note(Result):
    # The note's place in the sound, not a frame of the game.
    frame: int
    note: str
    tone: str
    volume: int
    effect: str


class Track(Result):
    """What one channel of a music plays."""

    channel: int
    # None if it never ends.
    seconds: float | None
    sounds: list[int]
    # Of each of those sounds, such as "C2 E2 rest G2".
    notes: dict[str, str]


class AudioResult(Observed):
    path: str | None = None
    duration_seconds: float = 0.0
    sample_rate: int = 0
    channels: int = 0
    peak_amplitude: float = 0.0
    warnings: list[str] = Field(default_factory=list)
    notes: list[Note] = Field(default_factory=list)
    tracks: list[Track] | None = optional()
