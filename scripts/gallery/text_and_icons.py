"""Draw the pictures of docs/text-and-icons.md: python -m scripts.gallery.text_and_icons"""

from pathlib import Path

import numpy as np
from PIL import Image

from pixelwright import Session
from pixelwright.pixels.clip import enlarge
from pixelwright.pixels.colors import to_hex
from pixelwright.pixels.size import Size
from pixelwright.scene.background import Fill
from pixelwright.scene.elements.icon import IconElement
from pixelwright.scene.elements.text import TextElement
from pixelwright.scene.icons.catalog import names_by_category
from pixelwright.scene.painter import paint
from pixelwright.scene.text.layout import lay_out
from pixelwright.scene.themes import THEMES

IMAGES = Path(__file__).parents[2] / "docs" / "images"
GROUND, LABEL = (8, 8, 16), "#7880a0"
SPECIMEN = (
    ("ABCDEFGHIJKLMNOPQRSTUVWXYZ 0123456789", "#ffffff"),
    ("abcdefghijklmnopqrstuvwxyz .,:;!?&@#%", "#ffffff"),
    ("Año Größe École Łódź İstanbul Việt", "#ffd070"),
    ("Привет, мир! Καλημέρα κόσμε", "#70e0b0"),
    ("你好世界 こんにちは東京 안녕하세요", "#ff90a8"),
    ("€£¥ ±×² 21°C µg “ok” ←↑→↓ ☀❤⚡🔔🚀", "#80b8ff"),
)
SCRIPTS = (
    ("שלום עולם! מחר 25° ב-Tel Aviv", "#80b8ff"),
    ("صباح الخير، القطار (رقم 12) يصل ١٤:٠٥", "#ffd070"),
    ("سلام، هوای تهران آفتابی است", "#70e0b0"),
    ("नमस्ते दुनिया வணக்கம் สวัสดี", "#ff90a8"),
    ("🎉 😉 😮 😡 💔 👎 👋 💪 🎂 📦 🚌", "#ffffff"),
)
CATEGORY_COLORS = ("#70c0ff", "#70e0b0", "#ffd070", "#d0a0ff", "#ff9860", "#90e0e8", "#ff90a8")
THEME_ICONS = ("moon", "flame", "star", "snow", "lightning", "leaf", "music")
ICONS_ACROSS, ICON_WIDTH, ICON_HEIGHT = 10, 48, 32


def text(words, x, y, **more):
    return TextElement(type="text", text=words, x=x, y=y, **more)


def board(elements, width, height):
    """A scene larger than any panel."""
    return paint(Fill.flat(GROUND), elements, Size(width, height)).clip.frames[0]


def fonts():
    elements, y = [], 5
    for font in ("standard", "small", "compact"):
        elements.append(text(font.upper(), 5, y, font="small", color=LABEL))
        y += 9
        for words, color in SPECIMEN:
            (line,) = lay_out(words, font).lines
            elements.append(text(words, 5, y + line.accent_height, font=font, color=color))
            y += line.height + 3
        y += 4
    elements.append(text("NUMERALS", 5, y, font="small", color=LABEL))
    figures = "0123456789:.-+/%°?"
    elements.append(text(figures, 4, y + 9, font="numerals", style={"palette": "ember"}))
    return board(elements, 232, y + 32)


def scripts():
    elements, y = [], 4
    for words, color in SCRIPTS:
        elements.append(text(words, "center", y, color=color))
        y += lay_out(words).height + 4
    return board(elements, 180, y)


def icons():
    groups = zip(names_by_category().items(), CATEGORY_COLORS, strict=True)
    return np.vstack([category(title, names, color) for (title, names), color in groups])


def category(title, names, color):
    elements = [text(title.upper(), 5, 3, font="small")]
    for number, name in enumerate(names):
        row, column = divmod(number, ICONS_ACROSS)
        left, top = 5 + column * ICON_WIDTH, 12 + row * ICON_HEIGHT
        for side, dx in ((16, 0), (12, 18), (8, 32)):
            place = {"x": left + dx, "y": top + 16 - side, "w": side, "h": side}
            elements.append(IconElement(type="icon", name=name, color=color, **place))
        elements.append(text(name, left, top + 18, font="small", color=LABEL, wrap=45))
    return board(elements, ICONS_ACROSS * ICON_WIDTH + 5, top + ICON_HEIGHT)


def themes(session):
    panels = []
    for (name, theme), icon in zip(THEMES.items(), THEME_ICONS, strict=True):
        style = {"palette": theme.text_palette, "shadow": theme.shadow}
        place = {"x": "center", "y": 6, "w": 32, "h": 32}
        elements = [
            {"type": "icon", "name": icon, "palette": theme.text_palette, **place},
            {"type": "text", "text": name, "x": "center", "y": 44, "style": style},
            {"type": "rect", "x": 22, "y": 56, "w": 20, "h": 2, "color": to_hex(theme.accent)},
        ]
        scene = {"background": {"theme": name}, "elements": elements}
        panels.append(still(session, "pixoo_compose_scene", scene))
    return panels


def first_calls(session):
    topics = ("text", "scene", "dashboard", "animation")
    briefs = (session.call("pixoo_design_brief", topic=topic) for topic in topics)
    calls = (brief["nextToolSuggestions"][0] for brief in briefs)
    return [still(session, call["toolName"], call["args"]) for call in calls]


def still(session, tool, arguments):
    return session.call(tool, **{**arguments, "push": False}).clip.frames[0]


def side_by_side(panels):
    framed = [np.pad(panel, ((1, 1), (1, 1), (0, 0)), constant_values=48) for panel in panels]
    return np.hstack(framed)


def save(name, leds, scale):
    """From 4x up, a dimmer line between the pixels makes them look like LEDs."""
    picture = enlarge(leds, scale).copy()
    if scale >= 4:
        picture[scale - 1 :: scale] //= 2
        picture[:, scale - 1 :: scale] //= 2
    Image.fromarray(picture).save(IMAGES / f"{name}.png", optimize=True)


def main():
    save("fonts", fonts(), 6)
    save("scripts", scripts(), 6)
    save("icons", icons(), 3)
    with Session({"PIXOO_IP": "virtual", "PIXOO_SIZE": 64}) as session:
        save("themes", side_by_side(themes(session)), 3)
        save("first-calls", side_by_side(first_calls(session)), 6)


if __name__ == "__main__":
    main()
