"""What the emulated LEDs show: our picture, or a labelled stand-in for the device's own art."""

import re
import time

import numpy as np

from pixelwright.panel.emulator.viewer import EmulatorView
from pixelwright.panel.pixoo.emulator.device import DeviceText, EmulatedPixoo, Gadget
from pixelwright.panel.pixoo.emulator.faults import DeviceFault
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.colors import Rgb
from pixelwright.scene.text.layout import lay_out
from pixelwright.scene.text.paint import paint_text
from pixelwright.scene.text.style import Look

_LABEL: Rgb = (110, 130, 170)
_VALUE: Rgb = (255, 214, 140)
_CORNERS = ((255, 60, 60), (60, 255, 60), (60, 60, 255), (255, 220, 60))
_TEXT_ROW_HEIGHT = 16
_STUTTER_MS = 80


def look_at(device: EmulatedPixoo, frame: int | None = None) -> EmulatorView:
    """The screen now. `frame` picks that frame of an animation in place of the current one."""
    size = device.size
    if device.restarting:
        return EmulatorView(_black(size), "restarting")
    if not device.screen_on and not (DeviceFault.STAYS_LIT in device.faults and device.clip):
        return EmulatorView(_black(size), "screen off")
    if device.loading:
        return EmulatorView(_card(size, "STAND-IN", "Loading"), "loading screen")
    if device.gadget:
        value = _gadget_value(device.gadget, device.now())
        return EmulatorView(_card(size, device.gadget.name.upper(), value), device.gadget.name)
    return _picture(device, frame) if device.clip else _channel(device)


def _picture(device: EmulatedPixoo, frame: int | None) -> EmulatorView:
    clip = device.clip
    assert clip is not None
    delay = max(clip.delay_ms, _STUTTER_MS if DeviceFault.SLOW_LOOPS in device.faults else 1)
    elapsed = int((device.now() - device.shown_at) * 1000)
    pixels = clip.frames[(elapsed // delay if frame is None else frame) % len(clip)].copy()
    if not device.downloaded:
        for overlay in device.overlays.values():
            _paint_overlay(pixels, overlay, device.now())
    if DeviceFault.DARK_LEVELS in device.faults:
        pixels[pixels <= 4] = 0
    if len(clip) == 1:
        return EmulatorView(pixels, "still picture")
    return EmulatorView(
        pixels, f"{len(clip)} frames at {clip.delay_ms} ms", delay - elapsed % delay
    )


def _channel(device: EmulatedPixoo) -> EmulatorView:
    size = device.size
    if device.channel == 0:
        card = _card(size, "CLOCK", time.strftime("%H:%M"), f"FACE {device.clock_id}")
        return EmulatorView(card, "clock face (stand-in)")
    if device.channel in (1, 2):
        name = ("cloud", "visualizer")[device.channel - 1]
        return EmulatorView(_card(size, "STAND-IN", name), f"{name} channel (stand-in)")
    pixels = _black(size)
    if device.channel == 3:
        pixels[[0, 0, -1, -1], [0, -1, 0, -1]] = _CORNERS
    return EmulatorView(pixels, "empty custom channel" if device.channel == 3 else "black channel")


def _gadget_value(gadget: Gadget, now: float) -> str:
    if gadget.text:
        return gadget.text
    seconds = max(0, int(gadget.seconds) + gadget.pace * int(now - gadget.since))
    return f"{seconds // 60:02}:{seconds % 60:02}"


def _card(size: int, label: str, value: str, footnote: str = "") -> Pixels:
    pixels = _black(size)
    big = size == 64
    if size == 16 and len(halves := re.split("[-:]", value)) == 2:
        # A score or a time is too wide for one line, so it takes the label's too.
        label, value = halves
    if not big:
        # Whole characters only, of four LEDs each.
        label, value, footnote = (words[: size // 4] for words in (label, value, footnote))
    scale = 2 if big and len(value) <= 5 else 1
    middle = lay_out(value, font="standard" if big else "compact", scale=scale)
    top = (size - middle.height) // 2 if size > 16 else 9
    gap = 5 if big else 2
    lines = (
        (lay_out(label, font="compact"), top - gap - 5, _LABEL),
        (middle, top, _VALUE),
        (lay_out(footnote, font="compact"), top + middle.height + gap, _LABEL),
    )
    for block, y, color in lines:
        paint_text(pixels, block, max(0, (size - block.width) // 2), y, Look(ink=color))
    return pixels


def _paint_overlay(pixels: Pixels, overlay: DeviceText, now: float) -> None:
    """In our standard font, whichever was asked for. Text wider than its box scrolls."""
    box = pixels[overlay.y : overlay.y + _TEXT_ROW_HEIGHT, overlay.x : overlay.x + overlay.width]
    if not box.size:
        return
    block = lay_out(" ".join(overlay.text.splitlines()), font="standard")
    spare = overlay.width - block.width
    if spare >= 0:
        x = spare * (overlay.align - 1) // 2
    else:
        steps = int((now - overlay.since) * 1000 / max(overlay.speed, 10))
        travelled = (overlay.width + (-steps if overlay.rightwards else steps)) % (
            overlay.width + block.width
        )
        x = overlay.width - travelled
    paint_text(box, block, x, min(4, max(0, len(box) - block.height)), Look(ink=overlay.color))


def _black(size: int) -> Pixels:
    return np.zeros((size, size, 3), np.uint8)
