"""Replies and failures as MCP tool results."""

import base64

from mcp_types import CallToolResult, ContentBlock, ImageContent, TextContent

from pixelwright.errors import PixelwrightError
from pixelwright.models import Result
from pixelwright.tools.declaration import Reply
from pixelwright.tools.failures import failure_json, failure_text
from pixelwright.wording import compact_json


def success(reply: Reply[Result], *, structured: bool) -> CallToolResult:
    fields = reply.to_json()
    pictures = [_picture(png) for png in reply.images]
    if reply.text is None:
        content = [_text(compact_json(fields)), *pictures]
    else:
        content = [*pictures, _text(reply.text)]
        if reply.notices:
            content.append(_text("> " + reply.notice.replace("\n", "\n> ")))
    if not structured:
        return CallToolResult(content=content)
    return CallToolResult(content=content, structured_content=fields)


def failure(error: PixelwrightError, request_id: str, *, structured: bool) -> CallToolResult:
    # Some clients pass on only the first block of an error, so the text leads.
    content = [_text(failure_text(error, request_id))]
    if error.preview:
        content.append(_picture(error.preview))
    if not structured:
        return CallToolResult(content=content, is_error=True)
    fields = failure_json(error, request_id)
    return CallToolResult(content=content, structured_content=fields, is_error=True)


def _text(text: str) -> ContentBlock:
    return TextContent(text=text)


def _picture(png: bytes) -> ContentBlock:
    return ImageContent(data=base64.b64encode(png).decode("ascii"), mime_type="image/png")
