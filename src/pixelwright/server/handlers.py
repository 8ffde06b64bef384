"""The MCP methods, answered from the toolbox's declarations."""

from typing import Any, Final

import mcp_types as types
from mcp.server.caching import CacheHint
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError
from mcp_types.version import is_version_at_least

from pixelwright.errors import InternalError, MachineProblem, PixelwrightError
from pixelwright.progress import Progress
from pixelwright.schema.advertise import input_schema, output_schema
from pixelwright.server import results
from pixelwright.server.records import CallRecord
from pixelwright.settings import ToolSet
from pixelwright.tools.declaration import AnyTool, Resource
from pixelwright.tools.toolbox import Toolbox
from pixelwright.version import __version__

Context = ServerRequestContext[Any]

_LISTS: Final = ("tools/list", "resources/list", "resources/templates/list")
_OLD_RESOURCE_NOT_FOUND = -32002
_INSTRUCTIONS: dict[ToolSet, str] = {
    "game": "Pyxel games: `validate` finds API mistakes without running anything. `run` plays "
    "scripted input and returns pictures and state; `play` keeps a game alive between calls, with "
    "save states; `explore` says whether a goal can be reached, and hunts crashes; `playtest` runs "
    "and repairs saved tests. `script` is a file path. A game that fails is a normal result "
    "with ok: false.",
    "panel": "Pixoo and WLED panels: every render tool returns a preview; look at it, and pass "
    "push: false while drafting. `pixoo_design_brief` has the craft, each scene element's fields "
    "and screens to start from. `notify` shows something briefly; `saveAs` and `pixoo_playlist` "
    "keep it live.",
}


def build_server(toolbox: Toolbox) -> Server[Any]:
    handlers = _Handlers(toolbox)
    offered = [text for name, text in _INSTRUCTIONS.items() if toolbox.settings.offers(name)]
    return Server(
        "pixelwright",
        version=__version__,
        instructions="\n\n".join(offered),
        cache_hints=dict.fromkeys(_LISTS, CacheHint(ttl_ms=3_600_000)),
        # No argument travels in a header, so the SDK need not list the tools on each call.
        get_tool_input_schema=lambda name: None,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_templates,
        on_read_resource=handlers.read_resource,
    )


class _Handlers:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox

    async def list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        tools = self._toolbox.tools.values()
        return types.ListToolsResult(
            tools=[_advertise(tool, self._structured(context, tool)) for tool in tools]
        )

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = params.arguments or {}
        tool = self._toolbox.tools.get(params.name)
        structured = self._structured(context, tool)
        name = tool.name if tool else "unknown"
        record = CallRecord(self._toolbox.settings, name, arguments)
        try:
            reply = await self._toolbox.call(
                params.name,
                arguments,
                progress=_rising(context.session.report_progress),
                owner=_subject(context),
            )
            result = results.success(reply, structured=structured)
        except PixelwrightError as error:
            record.failed(error)
            return results.failure(error, record.request_id, structured=structured)
        except Exception as crash:
            fault = InternalError(f"{name} failed unexpectedly ({type(crash).__name__}).")
            record.failed(fault, crash)
            return results.failure(fault, record.request_id, structured=structured)
        record.succeeded()
        return result

    async def list_resources(self, context: Context, params: object) -> types.ListResourcesResult:
        fixed = (each for each in self._toolbox.resources if "{" not in each.uri)
        listed = [types.Resource(uri=each.uri, **_about(each)) for each in fixed]
        return types.ListResourcesResult(resources=listed)

    async def list_templates(
        self, context: Context, params: object
    ) -> types.ListResourceTemplatesResult:
        templates = (each for each in self._toolbox.resources if "{" in each.uri)
        listed = [types.ResourceTemplate(uri_template=t.uri, **_about(t)) for t in templates]
        return types.ListResourceTemplatesResult(resource_templates=listed)

    async def read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        try:
            resource, text = await self._toolbox.read(params.uri)
        except MachineProblem as error:
            raise MCPError(types.INTERNAL_ERROR, f"{error} {error.hint}") from None
        except PixelwrightError as error:
            retired = is_version_at_least(context.protocol_version, "2026-07-28")
            code = types.INVALID_PARAMS if retired else _OLD_RESOURCE_NOT_FOUND
            raise MCPError(code, f"{error} {error.hint}", {"uri": params.uri[:2000]}) from None
        body = types.TextResourceContents(uri=params.uri, mime_type=resource.mime_type, text=text)
        return types.ReadResourceResult(contents=[body], ttl_ms=resource.cache_seconds * 1000)

    def _structured(self, context: Context, tool: AnyTool | None) -> bool:
        """Given `structuredContent`, Codex shows its model no pictures."""
        mode = self._toolbox.settings.structured
        if mode != "auto" or tool is None or not tool.returns_pictures:
            return mode != "off"
        client = context.session.client_params
        # A stateless request of an older protocol revision names its client only in a header.
        agent = context.request.headers.get("user-agent", "") if context.request else ""
        return "codex" not in (client.client_info.name if client else agent).lower()


def _advertise(tool: AnyTool, structured: bool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=tool.description,
        input_schema=input_schema(tool.request),
        output_schema=output_schema(tool.result) if structured else None,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.read_only,
            idempotent_hint=tool.idempotent or tool.read_only,
            destructive_hint=not tool.read_only if tool.destructive is None else tool.destructive,
            open_world_hint=not tool.read_only if tool.open_world is None else tool.open_world,
        ),
    )


def _about(resource: Resource) -> dict[str, Any]:
    return {name: getattr(resource, name) for name in ("name", "description", "mime_type")}


def _rising(report: Progress) -> Progress:
    """MCP wants progress to rise, but a call's stages (drawing, pushing) each count from 0."""
    offset, last = 0.0, -1.0

    async def rising(done: float, total: float | None, message: str) -> None:
        nonlocal offset, last
        if offset + done < last:
            offset = last
        if offset + done > last:
            last = offset + done
            await report(last, total and offset + total, message)

    return rising


def _subject(context: Context) -> str | None:
    user = context.request.scope.get("user") if context.request else None
    return str(user.access_token.subject) if user else None
