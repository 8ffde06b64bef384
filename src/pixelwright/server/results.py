"""Replies and failures as MCP tool results."""

import base64
import json
from typing import TypeVar

from mcp_types import CallToolResult, ContentBlock, ImageContent, TextContent

from pixelwright.errors import PixelwrightError
from pixelwright.models import Result
from pixelwright.tools.declaration import Reply
from pixelwright.tools.failures import failure_json, failure_text
from pixelwright.wording import compact_json

T = TypeVar("T")


def success(reply: Reply[Result], *, structured: bool) -> CallToolResult:
    fields = _sendable(reply.to_json())
    content: list[ContentBlock]
    pictures = [_picture(png) for png in reply.images]
    if reply.text is None:
        content = [TextContent(text=compact_json(fields)), *pictures]
    else:
        content = [*pictures, TextContent(text=_sendable(reply.text))]
        if reply.notices:
            content.append(TextContent(text="> " + _sendable(reply.notice).replace("\n", "\n> ")))
    return CallToolResult(content=content, structured_content=fields if structured else None)


def failure(error: PixelwrightError, request_id: str, *, structured: bool) -> CallToolResult:
    # Some clients pass on only the first block of an error, so the text leads.
    content: list[ContentBlock] = [TextContent(text=_sendable(failure_text(error, request_id)))]
    if error.preview:
        content.append(_picture(error.preview))
    fields = _sendable(failure_json(error, request_id)) if structured else None
    return CallToolResult(content=content, structured_content=fields, is_error=True)


def _sendable(value: T) -> T:
    """A path that the locale could not decode holds surrogates, which would end the connection."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    try:
        text.encode()
    except UnicodeEncodeError:
        mended: T = json.loads(text.encode(errors="replace"))
        return mended
    return value


def _picture(png: bytes) -> ContentBlock:
    return ImageContent(data=base64.b64encode(png).decode("ascii"), mime_type="image/png")
