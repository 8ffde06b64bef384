"""`pixelwright panel emulate`"""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators

from pixelwright.addresses import DDP_PORT, PIXOO_SIZES, parse_size
from pixelwright.cli.options import JsonFlag
from pixelwright.cli.output import print_json, say
from pixelwright.errors import InvalidArguments, PixelwrightError, did_you_mean
from pixelwright.panel.emulator.faults import DescribedFault
from pixelwright.panel.pixoo.dialects import DIALECTS
from pixelwright.panel.pixoo.emulator.faults import DeviceFault
from pixelwright.panel.wled.emulator.faults import WledFault
from pixelwright.pixels.size import Size
from pixelwright.wording import compact_json

if TYPE_CHECKING:
    from pixelwright.panel.emulator.site import EmulatorSite

_PORT = Parameter(validator=validators.Number(gte=0, lte=65535))


def emulate(
    *,
    port: Annotated[int, _PORT] = 8064,
    host: str = "127.0.0.1",
    device: Literal["pixoo", "wled"] = "pixoo",
    size: str | None = None,
    ddp_port: Annotated[int | None, _PORT] = None,
    dialect: Literal["classic", "ii"] = "classic",
    latency: bool = False,
    fault: Sequence[str] = (),
    list_faults: bool = False,
    json: JsonFlag = False,
) -> None:
    """Run an emulated panel, with a web page that shows it, until Ctrl+C.

    Parameters
    ----------
    port
        0 takes any free one.
    host
        A loopback address.
    device
        Which kind of display to be.
    size
        16, 32 or 64; for wled also WxH. Default: PIXOO_SIZE, else 64.
    ddp_port
        Where wled takes pixels. Default 4048, or any free port with --port 0.
    dialect
        ii speaks as the Pixoo 64 II does.
    latency
        Be as slow as a real Pixoo.
    fault
        A fault to act out. Repeat the flag, or separate names with commas.
    list_faults
        Describe the faults, and end.
    """
    import asyncio

    from pixelwright.cli.invoke import command_settings, with_toolbox
    from pixelwright.tools.failures import failure_json

    async def run(toolbox: object) -> None:
        await emulator.start(host, port)
        try:
            _announce(emulator, json)
            await asyncio.Event().wait()
        finally:
            await emulator.aclose()

    known = WledFault if device == "wled" else DeviceFault
    if list_faults:
        _list_faults(known, json)
        return
    try:
        faults, settings = _known_faults(fault, known), command_settings("panel")
        chosen = _size(size) if size else settings.size
        if device == "wled":
            ddp = ddp_port if ddp_port is not None else DDP_PORT if port else 0
            emulator = _wled(chosen, faults, ddp)
        else:
            emulator = _pixoo(chosen, faults, dialect, latency)
        with_toolbox(settings, run)
    except PixelwrightError as error:
        if not json:
            raise
        print_json(failure_json(error))
        sys.exit(1)


def _size(given: str) -> Size:
    try:
        return parse_size(given)
    except ValueError as error:
        raise InvalidArguments(f"--size: {error}.", hint="Try --size 32 or --size 64x32.") from None


def _pixoo(size: Size, faults: list[str], dialect: str, latency: bool) -> "EmulatorSite":
    from pixelwright.panel.pixoo.emulator.device import EmulatedPixoo
    from pixelwright.panel.pixoo.emulator.server import Emulator

    if size not in PIXOO_SIZES:
        raise InvalidArguments(
            f"A Pixoo cannot be {size}: it is 16, 32 or 64.", hint="Add --device wled."
        )
    return Emulator(EmulatedPixoo(size.width, DIALECTS[dialect], faults, latency))


def _wled(size: Size, faults: list[str], ddp_port: int) -> "EmulatorSite":
    from pixelwright.panel.wled.emulator.device import EmulatedWled
    from pixelwright.panel.wled.emulator.server import WledEmulator

    return WledEmulator(EmulatedWled(size, faults), ddp_port)


def _known_faults(given: Sequence[str], known: type[DescribedFault]) -> list[str]:
    names = [name.strip().lower().replace("_", "-") for item in given for name in item.split(",")]
    for name in filter(None, names):
        if name not in list(known):
            raise InvalidArguments(
                f'--fault: there is none named "{name[:60]}".{did_you_mean(name, known)}',
                hint="--list-faults describes them all.",
            )
    return [name for name in names if name]


def _list_faults(known: type[DescribedFault], json: bool) -> None:
    if json:
        print_json({fault.value: fault.description for fault in known})
    else:
        say("\n".join(f"{fault.value:18}{fault.description}" for fault in known))


def _announce(emulator: "EmulatorSite", json: bool) -> None:
    height, width = emulator.look().pixels.shape[:2]
    if json:
        where = {"address": emulator.address, "viewerUrl": emulator.url}
        # On one line, so that a script can read it while the command runs on.
        say(compact_json({**where, "size": width, "width": width, "height": height}))
        return
    say(f"Emulating a {width}x{height} panel. Watch it at {emulator.url}")
    say(f"Draw on it with {emulator.describe()['setting']}\nCtrl+C stops it.")
