"""`pixelwright call`"""

from typing import TYPE_CHECKING, Any

from pixelwright.cli.options import Dashable, JsonFlag, json_argument
from pixelwright.cli.output import print_reply, say
from pixelwright.errors import InvalidArguments
from pixelwright.files import Scratch

if TYPE_CHECKING:
    from pixelwright.tools.declaration import Reply


def call(tool: str, arguments: Dashable = "{}", /, *, json: JsonFlag = False) -> None:
    """Call any tool with its MCP arguments.

    Parameters
    ----------
    tool
        The tool's name, such as run or pixoo_display_text.
    arguments
        A JSON object, a file that holds one, or - for standard input.
    """
    from pixelwright.cli.invoke import command_settings, invoke

    given = json_argument(arguments, "ARGUMENTS")
    if not isinstance(given, dict):
        raise InvalidArguments('ARGUMENTS should be a JSON object, such as {"text": "Hi"}.')
    invoke(command_settings(), tool, given, json=json, show=_show)


def _show(reply: "Reply[Any]") -> None:
    print_reply(reply)
    if reply.text is not None:
        scratch = Scratch()
        for png in reply.images:
            say(f"Preview: {scratch.write('preview', '.png', png)}")
