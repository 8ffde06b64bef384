"""Calls worth copying, which the design brief suggests. Each is laid out for its panel's size."""

from pixelwright.models import JsonObject

_WAVES = """<script>
const ctx = pixoo.context(), S = pixoo.size;
window.render = (t) => {
  ctx.clearRect(0, 0, S, S);
  for (let x = 0; x < S; x++) for (let k = 0; k < 3; k++) {
    const wave = Math.sin(2 * Math.PI * (x / S + t * (k % 2 ? -1 : 1) + k / 3));
    ctx.fillStyle = `hsl(${250 - 30 * k} 90% ${30 + 10 * k}%)`;
    ctx.fillRect(x, Math.round(S * (0.6 + 0.12 * k + 0.06 * wave)), 1, S);
  }
  pixoo.text(ctx, 'SEA', 'center', S / 8, {palette: 'ice', ...(S < 32 ? {font: 'compact'} : {scale: S / 32})});
};
</script>"""  # noqa: E501


def greeting(size: int) -> JsonObject:
    if size < 32:
        return {"text": "Hi!", "theme": "midnight"}
    return {"text": ["HELLO", "WORLD"], "theme": "midnight", "style": {"scale": size // 32}}


def emblem(size: int) -> JsonObject:
    style = {"palette": "fire", "scale": size // 8 - 1}
    return {"text": "👻", "background": "#0a0a1e", "style": style}


def badge(size: int) -> JsonObject:
    middle, side = size // 2, max(12, size * 3 // 8)
    halo = {"type": "circle", "cx": middle - 1, "cy": middle - 1, "color": "orange"}
    elements = [
        *({**halo, "radius": size * k // 64, "blend": "add", "opacity": 12} for k in (19, 15)),
        _icon("trophy", "center", "center", side, palette="ember"),
    ]
    if size == 64:
        elements += [
            _text("BUILD 128", "center", 4, font="compact", color="#a0a0c0"),
            _text("PASSED", "center", 54, color="#40e080"),
        ]
    return {"background": {"theme": "midnight"}, "elements": elements}


def weather(size: int) -> JsonObject:
    bar = {"type": "progress", "value": 64, "max": 100, "palette": "neon"}
    trend = {"type": "sparkline", "data": [12, 13, 12, 15, 18, 21, 22, 21, 19], "color": "orange"}
    elements = {
        64: [
            _text("LISBON", 3, 3, font="compact", color="#8aa4c8"),
            _text("14:05", "right", 3, dx=-3, font="compact", color="#8aa4c8"),
            _icon("sun", 4, 14, 16, palette="ember"),
            _text("21°", "right", 13, dx=-2, font="numerals"),
            {**trend, "x": 3, "y": 37, "w": 58, "h": 11},
            _icon("droplet", 2, 54, 8, color="#4aa8ff"),
            {**bar, "x": 12, "y": 56, "w": 34, "h": 3},
            _text("64%", "right", 55, dx=-3, font="compact"),
        ],
        32: [
            _icon("sun", 1, 2, 12, palette="ember"),
            _text("21°", 16, 4),
            {**trend, "x": 2, "y": 16, "w": 28, "h": 8},
            {**bar, "x": 2, "y": 27, "w": 28, "h": 3},
        ],
        16: [
            _text("21°", "center", 1, font="compact"),
            {**trend, "x": 1, "y": 7, "w": 14, "h": 5},
            {**bar, "x": 1, "y": 13, "w": 14, "h": 2},
        ],
    }
    return {"background": {"theme": "ice"}, "elements": elements[size]}


def flight(size: int) -> JsonObject:
    stars = (((1, 2), (12, 13), (3, 7)), ((6, 1), (14, 8), (7, 14)))
    elements: list[JsonObject] = [
        {
            "type": "pixels",
            "data": [{"x": x * size // 16, "y": y * size // 16, "color": "#cde"} for x, y in group],
            "effect": {"name": "twinkle", "amplitude": 0.9, "period": 10, "phase": number / 2},
        }
        for number, group in enumerate(stars)
    ]
    rocket = _icon("rocket", "center", "center", max(12, size // 2), palette="ember")
    elements.append({**rocket, "effect": {"name": "float"}})
    return {"background": {"theme": "midnight"}, "frames": 20, "speed": 100, "elements": elements}


def waves(size: int) -> JsonObject:
    return {"html": _WAVES, "frames": 20, "speed": 100}


def _text(text: str, x: int | str, y: int | str, **more: object) -> JsonObject:
    return {"type": "text", "text": text, "x": x, "y": y, **more}


def _icon(name: str, x: int | str, y: int | str, side: int, **more: object) -> JsonObject:
    return {"type": "icon", "name": name, "x": x, "y": y, "w": side, "h": side, **more}
