"""Strings that Pyxel parses or draws: notes, pixel rows, tile rows and text."""

import ast
import re
from collections.abc import Iterator

from pixelwright.game.check.api_calls import ApiCalls
from pixelwright.game.check.categories import Category, Mistake
from pixelwright.game.worker.inspect.renames import TILE_AS_PAIR

# For each argument of `Sound.set`: its grammar, without white space, and the same in words.
_SOUND_FIELDS = {
    "notes": (r"(?:[a-g][#-]?[0-4]|r)*", "C to B, then # or - if wanted, then octave 0 to 4; or R"),
    "tones": (r"[tspn0-9]*", "T, S, P, N or a digit"),
    "volumes": (r"[0-7]*", "0 to 7"),
    "effects": (r"[nsvfhq]*", "N, S, V, F, H or Q"),
}
_SOUND_SETTERS = ("Sound.set", *(f"Sound.set_{field}" for field in _SOUND_FIELDS))


def bad_sounds(view: ApiCalls) -> Iterator[Mistake]:
    for call in view.calls_to(*_SOUND_SETTERS):
        for field, (grammar, allowed) in _SOUND_FIELDS.items():
            given = call.arguments.get(field)
            text = "".join((view.text(given) or "").split())
            good = re.match(grammar, text, re.IGNORECASE)
            if given and good and good.end() < len(text):
                bad = text[good.end() :][: 3 if field == "notes" else 1]
                message = f"`{field}` of {call.name} cannot be read at {bad!r}. Use {allowed}."
                yield Mistake(given, Category.DATA, message)


def bad_mml(view: ApiCalls) -> Iterator[Mistake]:
    for call in view.calls_to("Sound.mml", "pyxel.play", "Channel.play"):
        given = call.arguments.get("code") or call.arguments.get("snd")
        code = view.text(given)
        # These mark the older dialect, of which Pyxel's parser would complain on standard output.
        if given and code and not re.search("[xX~]", code) and (problem := _mml_problem(code)):
            yield Mistake(given, Category.DATA, f"{call.name} cannot read this. {problem}.")


def _mml_problem(code: str) -> str | None:
    import pyxel

    try:
        pyxel.Sound().mml(code)
    except Exception as error:
        return re.sub(r"^MML:(\d+)", r"At character \1", str(error))
    except BaseException as error:
        # A panic in Rust is no `Exception`, and has no class that can be imported.
        if type(error).__name__ != "PanicException":
            raise
        return "It crashes Pyxel's parser, as white space with no command after it can"
    return None


def bad_rows(view: ApiCalls) -> Iterator[Mistake]:
    for call in view.calls_to("Image.set", "Tilemap.set"):
        texts = [view.text(item) for item in view.items(call.arguments.get("data"))]
        rows = ["".join(text.split()) for text in texts if text is not None]
        widths = sorted({len(row) for row in rows})
        if stray := re.search("[^0-9a-fA-F]", "".join(rows)):
            message = f"The data of {call.name} holds {stray[0]!r}. Use hexadecimal digits."
            yield Mistake(call.node, Category.DATA, message)
        if call.name == "Image.set":
            if len(widths) > 1:
                message = f"The rows are {widths[0]} to {widths[-1]} pixels long. Make them equal."
                yield Mistake(call.node, Category.RAGGED_IMAGE_SET, message)
        elif len(widths) > 1 or any(width % 4 for width in widths):
            message = "Tilemap.set needs rows of one length, with four digits for each tile."
            if all(width % 3 == 0 for width in widths):
                message += f" Before Pyxel 1.5 it took three. {TILE_AS_PAIR} Write each as UUVV."
            yield Mistake(call.node, Category.DATA, message)
        elif any("0000" in re.findall("....", row) for row in rows):
            message = "This data uses tile (0, 0), which every unset cell shows too. Keep it blank."
            yield Mistake(call.node, Category.TILEMAP_ZERO_ZERO, message)


def missing_glyphs(view: ApiCalls) -> Iterator[Mistake]:
    for call in view.calls_to("pyxel.text", "Image.text"):
        given = call.arguments.get("s")
        if given is None or call.spread or "font" in call.arguments:
            continue
        text = "".join(view.text(part) or "" for part in _parts(given))
        if lacking := "".join(dict.fromkeys(letter for letter in text if ord(letter) > 127)):
            message = f"The built-in font draws nothing for {lacking[:12]!r}. Pass a pyxel.Font."
            yield Mistake(given, Category.GLYPHS, message)


def _parts(text: ast.expr) -> Iterator[ast.expr]:
    """The pieces of a string that is put together in place."""
    pending = [text]
    while pending:
        match pending.pop():
            case ast.JoinedStr(values=values):
                pending += reversed(values)
            case ast.BinOp(left=first, right=second) | ast.IfExp(body=first, orelse=second):
                pending += [second, first]
            case ast.Call(func=ast.Attribute(value=template, attr="format")):
                pending.append(template)
            case part:
                yield part
