"""What a tool is, what its handler is given, and what it gives back."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pixelwright.models import JsonObject, Request, Result
from pixelwright.settings import Settings

if TYPE_CHECKING:
    from pixelwright.pixels.clip import Clip
    from pixelwright.tools.toolbox import Toolbox

RequestT = TypeVar("RequestT", bound=Request)
ResultT = TypeVar("ResultT", bound=Result, covariant=True)
ServiceT = TypeVar("ServiceT")

# Work done, work in all (if known), and a few words.
Progress = Callable[[float, float | None, str], Awaitable[None]]


async def ignore_progress(done: float, total: float | None, message: str) -> None:
    return None


@dataclass(frozen=True)
class Call:
    """One call's surroundings."""

    toolbox: "Toolbox"
    # The arguments as sent, before any expansion or repair but with their root keys tidied.
    arguments: JsonObject = field(default_factory=dict)
    progress: Progress = ignore_progress
    # The signed-in subject over HTTP.
    owner: str | None = None

    @property
    def settings(self) -> Settings:
        return self.toolbox.settings

    def service(
        self, kind: Callable[..., ServiceT], make: Callable[[], ServiceT] | None = None
    ) -> ServiceT:
        """The toolbox's one `kind`, made on first use by `make()`, or else `kind(settings)`.

        If it has an `aclose` method, that is awaited at shutdown, the newest service first.
        """
        return self.toolbox.service(kind, make)


@dataclass(frozen=True)
class Reply(Generic[ResultT]):
    """A tool's answer. Some clients read only `result` and some only `text`: tell both."""

    result: ResultT
    # Markdown that leads with the finding. None sends the result as compact JSON instead.
    text: str | None = None
    images: Sequence[bytes] = ()
    notices: Sequence[str] = ()
    # What a render tool drew, for callers that can show more than a preview.
    clip: "Clip | None" = None

    @staticmethod
    def of_json(result: "_AnyResult", images: Sequence[bytes] = ()) -> "Reply[_AnyResult]":
        return Reply(result, images=images)

    @property
    def notice(self) -> str:
        return " ".join(self.notices)

    @property
    def ok(self) -> bool:
        """False when the tool worked and what it looked at did not, such as a game that crashed."""
        return bool(getattr(self.result, "ok", True))

    def to_json(self) -> JsonObject:
        fields = self.result.to_json()
        return {**fields, "notice": self.notice} if self.notices else fields


_AnyResult = TypeVar("_AnyResult", bound=Result)


@dataclass(frozen=True, kw_only=True)
class Tool(Generic[RequestT, ResultT]):
    name: str
    title: str
    description: str
    request: type[RequestT]
    result: type[ResultT]
    handler: Callable[[RequestT, Call], Awaitable[Reply[ResultT]]]
    returns_pictures: bool = False
    read_only: bool = False
    idempotent: bool = False
    open_world: bool = False
    # Whether the settings allow it, beyond the choice of tool sets.
    listed: Callable[[Settings], bool] = lambda settings: True
    # Rewrites the arguments before they are validated, as templates need.
    expand: Callable[[JsonObject, Call], Awaitable[JsonObject]] | None = None


AnyTool = Tool[Any, Result]


@dataclass(frozen=True, kw_only=True)
class Resource:
    """A document at `uri`. With `{name}` parts it is a template, and `read` gets their values."""

    uri: str
    name: str
    description: str
    read: Callable[[Mapping[str, str], Call], Awaitable[str]]
    mime_type: str = "application/json"
    # How long a client may keep it.
    cache_seconds: int = 24 * 3600


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def escape_markdown(text: str) -> str:
    """Users' text, made inert for a reply's Markdown."""
    return " ".join("".join(f"\\{c}" if c in "\\`*_[]<>|~&" else c for c in text).splitlines())
