"""The tools that the settings allow, and the one way to call them."""

import asyncio
import re
from collections.abc import Mapping
from functools import cached_property
from importlib import import_module
from typing import Any, Self, get_args
from urllib.parse import unquote

from pixelwright.errors import (
    AssetNotFound,
    InvalidArguments,
    did_you_mean,
    naming_machine_problems,
)
from pixelwright.models import Result
from pixelwright.progress import Progress, ignore_progress, in_thread_if
from pixelwright.schema.repair import is_bulky, tidy_root_keys
from pixelwright.services import Services
from pixelwright.settings import Settings, ToolSet
from pixelwright.tools.declaration import AnyTool, Call, Reply, Resource

_SECONDS_TO_WIND_DOWN = 5


class Toolbox:
    """The server, the command line and the library each call tools through one of these."""

    def __init__(self, settings: Settings, services: Services | None = None) -> None:
        self.settings = settings
        self.services = services or Services(settings)
        self._running: set[asyncio.Task[Reply[Result]]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        for task in self._running:
            if not task.cancelling():
                task.cancel()
        if self._running:
            await asyncio.wait(self._running, timeout=_SECONDS_TO_WIND_DOWN)
        await self.services.aclose()

    @cached_property
    def tools(self) -> dict[str, AnyTool]:
        offered = (tool for index in self._indexes() for tool in index.TOOLS)
        return {tool.name: tool for tool in offered if tool.listed(self.settings)}

    @cached_property
    def resources(self) -> list[Resource]:
        return [resource for index in self._indexes() for resource in index.RESOURCES]

    def find_tool(self, name: str) -> AnyTool:
        if name not in self.tools:
            raise InvalidArguments(
                f"There is no tool `{name[:80]}` here.{did_you_mean(name, self.tools)}",
                hint=f"Use one of: {', '.join(self.tools)}. PIXELWRIGHT_TOOLS chooses the sets.",
            )
        return self.tools[name]

    async def call(
        self,
        name: str,
        arguments: Mapping[str, Any],
        *,
        progress: Progress = ignore_progress,
        owner: str | None = None,
    ) -> Reply[Result]:
        """Validate the arguments and run the tool. Failures are `PixelwrightError`s."""
        tool = self.find_tool(name)
        given = await in_thread_if(
            is_bulky(arguments), lambda: tidy_root_keys(tool.request, arguments)
        )
        # The SDK cancels again at every await. In a task of its own, a handler is cancelled once
        # and can still clean up.
        task = asyncio.create_task(tool.run(Call(self.services, given, progress, owner)))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        try:
            with naming_machine_problems():
                return await asyncio.shield(task)
        finally:
            task.cancel()

    async def read(self, uri: str) -> tuple[Resource, str]:
        for resource in self.resources:
            pattern = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>[^/]+)", re.escape(resource.uri))
            if match := re.fullmatch(pattern, uri):
                values = {name: unquote(value) for name, value in match.groupdict().items()}
                with naming_machine_problems():
                    return resource, await resource.read(values, Call(self.services))
        known = [resource.uri for resource in self.resources]
        raise AssetNotFound(
            f"There is no resource {uri[:200]}.", hint=f"Read one of: {', '.join(known)}."
        )

    def _indexes(self) -> list[Any]:
        # By name, so that a set which is switched off is never imported.
        offered = filter(self.settings.offers, get_args(ToolSet))
        return [import_module(f"pixelwright.tools.{tool_set}") for tool_set in offered]
