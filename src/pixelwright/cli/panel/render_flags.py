"""What the commands that draw have in common: their flags, and where the picture goes."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from pixelwright.cli.options import JsonFlag, absolute, without_unset
from pixelwright.cli.output import print_json, print_reply, say
from pixelwright.errors import InvalidArguments, PixelwrightError
from pixelwright.files import Scratch, check_replaceable, confine, write_output
from pixelwright.pixels.clip import Clip

if TYPE_CHECKING:
    from pixelwright.tools.declaration import Reply

PanelFlag = Annotated[str | None, Parameter(name="--panel", help="A name from PIXOO_PANELS.")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class RenderFlags:
    panel: PanelFlag = None
    no_push: Annotated[bool, Parameter(help="Draw without sending it to the panel.")] = False
    output: Annotated[
        str | None,
        Parameter(alias="-o", help="Save it at 8x: every frame to a .gif, else the first as PNG."),
    ] = None
    notify: Annotated[
        float | None, Parameter(help="Show it for this many seconds, then give the panel back.")
    ] = None
    hold: Annotated[bool, Parameter(help="As --notify, until Ctrl+C or `playlist dismiss`.")] = (
        False
    )
    beep: Annotated[bool, Parameter(help="Beep with --notify or --hold.")] = False
    urgent: Annotated[
        bool, Parameter(help="With --notify or --hold: go first, and wake a dark screen.")
    ] = False
    save_as: Annotated[str | None, Parameter(help="Keep it as a screen for playlists.")] = None
    data: Annotated[
        list[str] | None,
        Parameter(help="NAME=FILE or NAME=URL of data, for Jinja templates; `now` for time alone."),
    ] = None
    json: JsonFlag = False


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class FinishFlags:
    colors: Annotated[int | None, Parameter(help="Reduce to this many colours.")] = None
    palette: Annotated[
        str | None, Parameter(help="Reduce to these colours, separated by commas.")
    ] = None
    dither: Annotated[
        Literal["none", "bayer4", "floyd-steinberg"] | None,
        Parameter(help="How to dither the reduced colours."),
    ] = None

    @property
    def argument(self) -> dict[str, Any] | None:
        listed = re.findall(r"\w*\(.*?\)|\[.*?\]|[^\s,]+", self.palette) if self.palette else None
        return (
            without_unset({"colors": self.colors, "palette": listed, "dither": self.dither}) or None
        )


def render(tool: str, arguments: Mapping[str, Any], flags: RenderFlags | None) -> None:
    """Call a render tool. With no panel configured, draw in the terminal and say so."""
    from pixelwright.cli.invoke import command_settings, invoke
    from pixelwright.tools.failures import failure_json

    flags = flags or RenderFlags()
    settings = command_settings("panel")
    output = _checked_output(flags.output, settings.roots) if flags.output else None
    wants_push = not flags.no_push and arguments.get("push") is not False
    given = {**_live_arguments(arguments, flags), "push": wants_push and bool(settings.panels)}
    if flags.panel:
        given["panel"] = flags.panel

    def show(reply: "Reply[Any]") -> None:
        assert reply.clip is not None
        if output:
            save_clip(reply.clip, output)
            reply.result.output_files = [*(reply.result.output_files or ()), str(output)]
        if flags.json:
            print_json(reply.to_json())
            return
        print_reply(reply)
        if output:
            say(f"Saved: {output}")
        elif not (sys.stdout.isatty() or reply.result.pushed or reply.result.output_files):
            say(f"Preview: {Scratch().write('preview', '.png', reply.images[0])}")

    try:
        reply = invoke(settings, tool, given, json=False, show=show)
    except PixelwrightError as error:
        if not flags.json:
            raise
        print_json(failure_json(error))
        sys.exit(1)
    if wants_push and not settings.panels:
        say(
            "No panel is configured, so this was only drawn here. Set PIXOO_IP to a panel's "
            "address; `pixelwright panel discover` finds it.",
            sys.stderr,
        )
    elif getattr(reply.result, "viewer_url", None):
        say(
            "That emulated panel ended with this command. `pixelwright panel emulate` runs one "
            "that stays.",
            sys.stderr,
        )


def notify_argument(
    seconds: float | None, hold: bool, beep: bool, urgent: bool
) -> dict[str, Any] | None:
    """The tools' `notify`, or None if none of its flags was given."""
    given = without_unset({"seconds": seconds, "hold": hold, "beep": beep, "urgent": urgent})
    return given if seconds is not None or hold or beep or urgent else None


def _live_arguments(arguments: Mapping[str, Any], flags: RenderFlags) -> dict[str, Any]:
    """The arguments, with those of --notify, --hold, --beep, --save-as and --data."""
    given = {**arguments, **without_unset({"saveAs": flags.save_as})}
    if notify := notify_argument(flags.notify, flags.hold, flags.beep, flags.urgent):
        given["notify"] = notify
    if flags.data:
        own = given.get("data")
        sources = dict(_source(entry) for entry in flags.data if entry != "now")
        given["data"] = (own if isinstance(own, dict) else {}) | sources
    return given


def _source(entry: str) -> tuple[str, str]:
    name, equals, source = entry.partition("=")
    if not equals:
        raise InvalidArguments(
            f"--data {entry}: a source needs a name.", hint="Write it as --data weather=FILE."
        )
    return name.strip(), source


def _kind(path: Path) -> str:
    return "gif" if path.suffix.lower() == ".gif" else "png"


def _checked_output(given: str, roots: tuple[Path, ...]) -> Path:

    path = confine(absolute(given), roots, "--output")
    check_replaceable(path, _kind(path))
    return path


def save_clip(clip: Clip, path: Path) -> None:
    from pixelwright.pixels.write.gif import encode_gif
    from pixelwright.pixels.write.png import encode_png
    from pixelwright.pixels.write.sheet import PREVIEW_SCALE

    if _kind(path) == "gif":
        write_output(path, encode_gif(clip, PREVIEW_SCALE), "gif")
    else:
        write_output(path, encode_png(clip.frames[0], PREVIEW_SCALE), "png")
