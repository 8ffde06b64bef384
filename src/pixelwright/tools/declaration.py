"""What a tool is, what its handler is given, and what it gives back."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pixelwright.models import JsonObject, Request, Result
from pixelwright.progress import Progress, ignore_progress, in_thread_if
from pixelwright.schema.repair import is_bulky, parse_arguments
from pixelwright.services import Services
from pixelwright.settings import Settings

if TYPE_CHECKING:
    from pixelwright.pixels.clip import Clip

RequestT = TypeVar("RequestT", bound=Request)
ResultT = TypeVar("ResultT", bound=Result, covariant=True)


@dataclass(frozen=True)
class Call:
    """One call's surroundings."""

    services: Services
    # The arguments as sent, before any expansion or repair but with their root keys tidied.
    arguments: JsonObject = field(default_factory=dict)
    progress: Progress = ignore_progress
    # The signed-in subject over HTTP.
    owner: str | None = None
    # Whether the arguments are a saved screen's, which has been drawn before.
    is_saved: bool = False

    @property
    def settings(self) -> Settings:
        return self.services.settings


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
    # Whether it may replace or delete something, and whether it may reach other hosts. Unset, both
    # hold for any tool that is not read-only: running a game's code can do either.
    destructive: bool | None = None
    open_world: bool | None = None
    # Whether the settings allow it, beyond the choice of tool sets.
    listed: Callable[[Settings], bool] = lambda settings: True
    # In place of plain validation, as templates need.
    parse: Callable[[JsonObject, Call], Awaitable[RequestT]] | None = None

    async def run(self, call: Call) -> Reply[ResultT]:
        if self.parse:
            return await self.handler(await self.parse(call.arguments, call), call)
        given = call.arguments
        request = await in_thread_if(is_bulky(given), lambda: parse_arguments(self.request, given))
        return await self.handler(request, call)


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
