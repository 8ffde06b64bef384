"""The error family: each expected failure has a stable reason and says what to try next."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, ClassVar


class PixelwrightError(Exception):
    """A failure that the caller can act on.

    `hint` is the remedy. `data` holds further facts, under their names on the wire.
    """

    reason: ClassVar[str | None] = None
    code: ClassVar[int] = -32000
    retryable: bool | None = None
    hint: str = "Correct the call and try again."
    # A PNG of what was drawn before the failure, so that a failed push is not a blind one.
    preview: bytes | None = None

    def __init__(
        self, message: str, *, hint: str | None = None, retryable: bool | None = None, **data: Any
    ) -> None:
        super().__init__(message)
        self.message = message
        self.data = data
        if hint is not None:
            self.hint = hint
        if retryable is not None:
            self.retryable = retryable

    def __str__(self) -> str:
        return self.message


class RequestError(PixelwrightError, ValueError):
    """A mistake in the request. Raised in a model's validator, it gains the field's path."""

    code = -32602


class InvalidArguments(RequestError):
    reason = "invalid_arguments"
    hint = "Correct the named fields and call again."


class InvalidColor(RequestError):
    reason = "invalid_color"


class UnknownIcon(RequestError):
    reason = "unknown_icon"
    hint = "Use one of the listed names, or give an SVG path as `d`."


class InvalidOutputPath(RequestError):
    reason = "invalid_output_path"
    hint = "Give an absolute path without `..`, `.` or doubled separators."


class PathOutsideRoots(RequestError):
    reason = "path_outside_roots"


class InvalidImage(RequestError):
    reason = "invalid_image"
    hint = "Use a whole PNG, JPEG, GIF, WebP, AVIF, TIFF, BMP, ICO or SVG file."


class InvalidPlaytest(RequestError):
    reason = "invalid_playtest"
    hint = "Correct the file, or delete it and record it again with `save_as`."


class InvalidSetting(PixelwrightError):
    reason = "invalid_setting"
    hint = "Correct the variable in the environment or in .env, and start again."


class AssetNotFound(PixelwrightError):
    reason = "asset_not_found"
    code = -32001
    hint = "Check that the file exists and can be read, or that the address answers."


class NoDeviceConfigured(PixelwrightError):
    reason = "no_device_configured"
    code = -32602
    hint = (
        "Set PIXOO_IP to the panel's address (pixoo_discover_devices finds it), or to `virtual` "
        "for an emulated panel. To preview only, pass push: false."
    )


class DeviceError(PixelwrightError):
    """A panel did not take what it was sent."""


class DeviceUnreachable(DeviceError):
    reason = "device_unreachable"
    retryable = True
    hint = "Check that the panel is on and on this network; pixoo_discover_devices finds it."


class DeviceHttpError(DeviceError):
    reason = "device_http_error"
    hint = "Wait a few seconds and try again. If it persists, restart the panel."


class DeviceRejected(DeviceError):
    reason = "device_rejected"
    hint = "The panel refused the command. Check its values, and that PIXOO_SIZE is right."


class DeviceInvalidResponse(DeviceError):
    reason = "device_invalid_response"
    retryable = False
    hint = "Something other than a Pixoo answers there. Check PIXOO_IP with pixoo_discover_devices."


class GifServeFailed(DeviceError):
    reason = "gif_serve_failed"
    hint = (
        "Use 40 frames or fewer, or let the panel reach this machine: set PIXOO_SERVE_HOST and "
        "PIXOO_SERVE_PORT, and open that port in the firewall."
    )


class DiscoveryFailed(PixelwrightError):
    reason = "discovery_failed"
    retryable = True
    hint = "Try again, pass `subnet` to search without the cloud, or see the address in the app."


class PageError(PixelwrightError):
    reason = "page_error"
    code = -32602
    hint = "Correct the page's script and render again."


class BrowserUnavailable(PixelwrightError):
    reason = "browser_unavailable"
    code = -32008
    hint = "Install Chromium or Chrome, or set PIXOO_BROWSER_PATH."


class RenderTimeout(PixelwrightError):
    reason = "render_timeout"
    code = -32004
    hint = "Look for an endless loop or a promise that never settles, or ask for fewer frames."


class RenderCrashed(PixelwrightError):
    reason = "render_crashed"
    retryable = True
    hint = "Render again. If it recurs, make the page use less memory."


class InvalidTemplate(RequestError):
    reason = "invalid_template"
    hint = "Correct the Jinja template. Without `data`, braces are plain text."


class DataUnavailable(PixelwrightError):
    reason = "data_unavailable"
    hint = "Check that the source is there. If it is not JSON, give its `format`."


class DataTooOld(DataUnavailable):
    reason = "data_too_old"
    hint = "Get the source going again, or raise its `maxAgeSeconds`."


class ScreenNotFound(PixelwrightError):
    reason = "screen_not_found"
    code = -32001
    hint = "pixoo_playlist's `list` names the saved screens."


class InvalidScreen(PixelwrightError):
    reason = "invalid_screen"
    hint = "Correct the file, save the screen again with `saveAs`, or delete it."


class StorageFailed(PixelwrightError):
    reason = "storage_failed"


class GameFailed(PixelwrightError):
    reason = "game_failed"
    hint = "`run` gives the traceback, the game's prints and its state."


class PanelBusy(PixelwrightError):
    reason = "panel_busy"
    retryable = True


class MachineProblem(PixelwrightError):
    """The call was right, and the machine could not carry it out."""

    reason = "machine_problem"


class InternalError(PixelwrightError):
    reason = "internal_error"
    code = -32603
    hint = "This is a fault in Pixelwright. The server's log has the traceback; please report it."


_MACHINE_REMEDIES = {
    **dict.fromkeys(
        (errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "Free some space on that disk, and try again."
    ),
    **dict.fromkeys(
        (errno.EACCES, errno.EPERM, errno.EROFS),
        "Let this user read and write there, or use another folder.",
    ),
    **dict.fromkeys(
        (errno.EMFILE, errno.ENFILE, errno.ENOMEM), "Close other programs, or raise the limit."
    ),
    **dict.fromkeys(
        (errno.ENAMETOOLONG, errno.ELOOP, errno.ENOTDIR), "Check the path and the links in it."
    ),
    errno.EIO: "Check the disk.",
}


def machine_problem(error: BaseException) -> MachineProblem | None:
    """`error` in our words, if its cause is the machine's state and not a fault of ours."""
    if isinstance(error, UnicodeEncodeError):
        try:
            os.fsencode(error.object)
        except UnicodeEncodeError:
            hint = "Start Pixelwright with PYTHONUTF8=1, or use a name in plain ASCII."
            return MachineProblem(unencodable_path(error), hint=hint)
    if isinstance(error, OSError) and error.errno in _MACHINE_REMEDIES:
        place = (
            f"Cannot use {str(error.filename)[:300]}" if error.filename else "The system refused"
        )
        return MachineProblem(f"{place}: {error.strerror}.", hint=_MACHINE_REMEDIES[error.errno])
    if isinstance(error, FileNotFoundError):
        try:
            os.getcwd()
        except FileNotFoundError:
            return MachineProblem(
                "The folder that Pixelwright was started in has been deleted.",
                hint="Give absolute paths, or start it again in another folder.",
            )
    return None


@contextmanager
def naming_machine_problems() -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeEncodeError) as error:
        if problem := machine_problem(error):
            raise problem from error
        raise


def unencodable_path(error: UnicodeEncodeError) -> str:
    encoding = sys.getfilesystemencoding()
    return f"The locale's encoding, {encoding}, cannot write the path {error.object[:300]!r}."


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, led by a space, that offers the nearest known name; empty if none is near."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    near = get_close_matches(name[:100].casefold(), by_folded, n=1)
    return f" Did you mean `{by_folded[near[0]]}`?" if near else ""
