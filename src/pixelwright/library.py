"""The tools, for Python programs."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from anyio.from_thread import BlockingPortal, start_blocking_portal

from pixelwright.pixels.clip import Clip
from pixelwright.settings import load_settings
from pixelwright.tools.toolbox import Toolbox
from pixelwright.web.studio.offer import with_studio


@dataclass(frozen=True)
class Outcome:
    """What a tool answered. `outcome["name"]` is short for `outcome.fields["name"]`."""

    ok: bool
    """False when the tool worked and its subject did not, such as a game that crashed."""
    fields: dict[str, Any]
    """The result, as in MCP's `structuredContent`."""
    pictures: tuple[bytes, ...] = field(repr=False)
    """The inline pictures, as PNG files."""
    clip: Clip | None = field(repr=False)
    """Every frame that a render tool drew."""

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]


class AsyncSession:
    """The tools, with their workers, live games and panel connections. Use with `async with`.

    `settings` holds environment variables by name, and wins over the real ones and ./.env.
    """

    def __init__(self, settings: Mapping[str, object] | None = None) -> None:
        given = {name: str(value) for name, value in (settings or {}).items() if value is not None}
        self._toolbox = with_studio(Toolbox(load_settings({"PIXELWRIGHT_TOOLS": "both", **given})))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._toolbox.__aexit__()

    async def call(self, tool: str, /, **arguments: Any) -> Outcome:
        """Call a tool with its MCP arguments. Raises `PixelwrightError` where MCP sets `isError`.

        Top-level names may be in snake_case, and a `Path` may stand for a string.
        """
        reply = await self._toolbox.call(tool, arguments)
        return Outcome(reply.ok, reply.to_json(), tuple(reply.images), reply.clip)


class Session:
    """`AsyncSession` for code that does not await. Use with `with`.

    The tools run in a thread of their own, so playlists and notifications go on between calls.
    """

    def __init__(self, settings: Mapping[str, object] | None = None) -> None:
        self._session = AsyncSession(settings)
        self._closing = ExitStack()
        self._portal: BlockingPortal | None = None

    def __enter__(self) -> Self:
        self._portal = self._closing.enter_context(start_blocking_portal())
        self._closing.enter_context(self._portal.wrap_async_context_manager(self._session))
        return self

    def __exit__(self, *exception: object) -> None:
        self._portal = None
        self._closing.close()

    def call(self, tool: str, /, **arguments: Any) -> Outcome:
        """As `AsyncSession.call`."""
        if self._portal is None:
            raise RuntimeError("Call tools inside `with Session() as session:`.")
        return self._portal.call(partial(self._session.call, tool, **arguments))
