"""What every kind of picture has: a request, and a way to draw it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Protocol, TypeVar

from pydantic import Field, PrivateAttr, WithJsonSchema

from pixelwright.clock import Clock
from pixelwright.models import CamelRequest
from pixelwright.pixels.clip import Clip
from pixelwright.pixels.size import Size
from pixelwright.progress import Progress
from pixelwright.render.sources.requests import Sources
from pixelwright.settings import Settings

if TYPE_CHECKING:
    from pixelwright.game.process.pool import Games
    from pixelwright.html.renderer import PageRenderer
    from pixelwright.pixels.read.decoders import Decoders
    from pixelwright.render.sources.live_data import LiveData
    from pixelwright.render.templates.expand import Templates


class RenderServices(Protocol):
    """What drawing may need. Asking for one starts it."""

    settings: Settings
    clock: Clock

    @property
    def games(self) -> "Games": ...
    @property
    def browser(self) -> "PageRenderer": ...
    @property
    def decoders(self) -> "Decoders": ...
    @property
    def templates(self) -> "Templates": ...
    @property
    def live_data(self) -> "LiveData": ...


class RenderRequest(CamelRequest):
    # Keys that are never templates, since a fetched value must not become code.
    code_keys: ClassVar[frozenset[str]] = frozenset()
    # Keys whose paths may be relative, and are saved as absolute ones.
    path_keys: ClassVar[frozenset[str]] = frozenset()

    data: Annotated[Sources, WithJsonSchema({"type": "object"})] | None = Field(
        None,
        description="{name: path | URL | mqtt://HOST/TOPIC | {url|path|value, format, headers, "
        "body, cacheSeconds, maxAgeSeconds}}; {} for just `now`. "
        'Turns on Jinja in any value: "{{ name.temp|round }}". Secrets: ${PIXOO_SECRET_X}.',
    )
    _blanks: dict[str, str] | None = PrivateAttr(None)

    @property
    def blanks(self) -> Mapping[str, str]:
        """Why each field that the data left without a value has none, by its dotted path."""
        return self._blanks or {}

    def note_blanks(self, reasons: dict[str, str]) -> None:
        self._blanks = reasons


@dataclass(frozen=True)
class Rendering:
    clip: Clip
    # One sentence of Markdown that leads with the finding.
    summary: str
    # This kind's own result fields, by their Python names.
    fields: Mapping[str, Any] = field(default_factory=dict)
    notices: Sequence[str] = ()
    # Markdown that tells `fields`.
    details: str = ""
    # Set before the push, and only if there is one.
    brightness: int | None = None


RenderRequestT = TypeVar("RenderRequestT", bound=RenderRequest)


@dataclass(frozen=True)
class Kind(Generic[RenderRequestT]):
    # Its tool's name, which is also what a saved screen stores.
    name: str
    request: type[RenderRequestT]
    draw: Callable[[RenderRequestT, Size, RenderServices, Progress], Awaitable[Rendering]]
    allowed: Callable[[Settings], bool] = lambda settings: True
