"""Calls worth copying, which the design brief suggests. Each is laid out for its panel's size."""

from pixelwright.models import JsonObject
from pixelwright.pixels.size import Size

_WAVES = """<script>
const ctx = pixoo.context(), W = pixoo.width, H = pixoo.height;
window.render = (t) => {
  ctx.clearRect(0, 0, W, H);
  for (let x = 0; x < W; x++) for (let k = 0; k < 3; k++) {
    const wave = Math.sin(2 * Math.PI * (x / W + t * (k % 2 ? -1 : 1) + k / 3));
    ctx.fillStyle = `hsl(${250 - 30 * k} 90% ${30 + 10 * k}%)`;
    ctx.fillRect(x, Math.round(H * (0.6 + 0.12 * k + 0.06 * wave)), 1, H);
  }
  pixoo.text(ctx, 'SEA', 'center', H >> 3, {palette: 'ice', ...(H < 32 ? {font: 'small'} : {scale: H < 64 ? 1 : 2})});
};
</script>"""  # noqa: E501


def greeting(size: Size) -> JsonObject:
    if min(size) < 32:
        return {"text": "Hi!", "theme": "midnight"}
    style = {"scale": min(8, min(size) // 32)}
    return {"text": ["HELLO", "WORLD"], "theme": "midnight", "style": style}


def emblem(size: Size) -> JsonObject:
    style = {"palette": "fire", "scale": min(8, max(1, min(size) // 8 - 1))}
    return {"text": "👻", "background": "#0a0a1e", "style": style}


def badge(size: Size) -> JsonObject:
    side = min(size)
    glow = {"type": "circle", "color": "orange", "blend": "add", "opacity": 12}
    subject = [
        *({**glow, "radius": max(1, side * k // 64)} for k in (19, 15)),
        _icon("trophy", max(min(12, side), side * 3 // 8), palette="ember"),
    ]
    parts = [_holding("box", *subject, align="center")]
    if side >= 64:
        parts = [_text("BUILD 128", font="small", color="#a0a0c0"), *parts]
        parts.append(_text("PASSED", color="#40e080"))
    column = _holding("column", *parts, align="center", justify="center", gap=3)
    return {"background": {"theme": "midnight"}, "elements": [column]}


def weather(size: Size) -> JsonObject:
    side = min(size)
    figure = _text("21°", font="numerals" if side >= 64 else "standard" if side >= 32 else "small")
    sun = [_icon("sun", 16 if side >= 64 else 12, palette="ember")] if side >= 32 else []
    trend = {"type": "sparkline", "data": [12, 13, 12, 15, 18, 21, 22, 21, 19], "color": "orange"}
    parts = [_holding("row", *sun, figure, align="center", justify="center", gap=2), trend]
    if side >= 64:
        labels = (_text(words, font="small", color="#8aa4c8") for words in ("LISBON", "14:05"))
        parts.insert(0, _holding("row", *labels, justify="between"))
    if side >= 16:
        parts.append({"type": "progress", "value": 64, "max": 100, "palette": "neon"})
    column = _holding("column", *parts, gap=1 + side // 32, padding=side // 32)
    return {"background": {"theme": "ice"}, "elements": [column]}


def flight(size: Size) -> JsonObject:
    stars = (((1, 2), (12, 13), (3, 7)), ((6, 1), (14, 8), (7, 14)))
    elements: list[JsonObject] = [
        {
            "type": "pixels",
            "data": [
                {"x": x * size.width // 16, "y": y * size.height // 16, "color": "#cde"}
                for x, y in group
            ],
            "effect": {"name": "twinkle", "amplitude": 0.9, "period": 10, "phase": number / 2},
        }
        for number, group in enumerate(stars)
    ]
    side = min(size)
    rocket = _icon("rocket", min(256, max(min(12, side), side // 2)), palette="ember")
    sway = "float" if size.height >= 16 else "drift"
    elements.append({**rocket, "x": "center", "y": "center", "effect": {"name": sway}})
    return {"background": {"theme": "midnight"}, "frames": 20, "speed": 100, "elements": elements}


def waves(size: Size) -> JsonObject:
    return {"html": _WAVES, "frames": 20, "speed": 100}


def _holding(kind: str, *children: JsonObject, **more: object) -> JsonObject:
    return {"type": kind, **more, "children": list(children)}


def _text(text: str, **more: object) -> JsonObject:
    return {"type": "text", "text": text, **more}


def _icon(name: str, side: int, **more: object) -> JsonObject:
    return {"type": "icon", "name": name, "w": side, "h": side, **more}
