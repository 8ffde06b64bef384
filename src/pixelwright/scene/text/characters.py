"""What happens to text before any font sees it."""

import re
import unicodedata

# JavaScript reads these three patterns too, under its `u` flag.
# Variation selectors, skin tones, the byte order mark and the soft hyphen; and what turns an emoji
# into another: a keycap's frame, a region's tags, and a further emoji after a joiner.
DROPPED = (
    "[\ufe00-\ufe0f\U000e0100-\U000e01ef\U0001f3fb-\U0001f3ff\ufeff\u00ad"
    "\u20e3\U000e0020-\U000e007f]|\u200d[\u2190-\u2bff\U0001f300-\U0001faff]"
)
# The scripts from Armenian to Khmer, ready-joined Hebrew and Arabic, and the marks of direction.
SHAPED = (
    "[\u0530-\u10ff\u1200-\u17ff\ufb1d-\ufdff\ufe70-\ufefc\u200c-\u200f\u202a-\u202e\u2066-\u2069]"
)
LINE_BREAK = "\r\n|[\n\r\u2028\u2029]"

# Characters that are drawn as others.
RESPELLINGS = {
    **dict.fromkeys("\t\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " "),
    **dict.fromkeys("\u2010\u2011\u2012\u2212", "-"),
    "℃": "°C",
    "℉": "°F",
    "Ĳ": "IJ",
    "ĳ": "ij",
    "Ŀ": "L·",
    "ŀ": "l·",
    "ŉ": "’n",
    "ﬁ": "fi",
    "ﬂ": "fl",
    "‼": "!!",
    "⁉": "!?",
    # A flag is its country's two letters.
    **{chr(0x1F1E6 + index): chr(ord("A") + index) for index in range(26)},
}

# Characters that share a picture: each of the first string looks like its twin in the second.
LOOKALIKES = dict(
    pair
    for twins in (
        ("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο", "ABEZHIKMNOPTYXo"),
        ("АВЕКМНОРСТХЅІЈаеорсухѕіј", "ABEKMHOPCTXSIJaeopcyxsij"),
        ("ГПФкћ", "ΓΠΦκħ"),
        ("µĐĸ∆\u00a0′″ʼʻ―►◄∙⋅", "μÐκΔ '\"’‘—▶◀··"),
        ("⟵⟶⟷⇠⇢⇡⇣➝➞➤▴▾◂▸🔺🔻◦▪▫◼◻♦🔶🔷❣💞💘💝", "←→↔←→↑↓→→▶▲▼◀▶▲▼○■□■□◆◆◆♥♥♥♥"),
        ("⚫🔴🟠🟡🟢🔵🟣🟤⬤⚪⭕◯⬛🟥🟧🟨🟩🟦🟪⬜➖➗∑", "●●●●●●●●●○○○■■■■■■■□–÷Σ"),
    )
    for pair in zip(*twins, strict=True)
)

_RESPELL = str.maketrans(RESPELLINGS)


def split_lines(text: str) -> list[str]:
    """The lines to draw, in NFC. A final line break ends the last line and starts no other."""
    if text.isascii() and text.isprintable():
        return [text]
    text = unicodedata.normalize("NFC", re.sub(DROPPED, "", text)).translate(_RESPELL)
    lines = re.split(LINE_BREAK, text)
    return lines[:-1] if len(lines) > 1 and not lines[-1] else lines


def needs_shaping(text: str) -> bool:
    """Whether the text is more than one glyph after another, from the left."""
    return not text.isascii() and re.search(SHAPED, text) is not None


def plain_letters(text: str) -> str:
    """With Hebrew and Arabic presentation forms as the letters that they stand for."""
    forms = "[\ufb1d-\ufdff\ufe70-\ufefc]+"
    return re.sub(forms, lambda found: unicodedata.normalize("NFKC", found[0]), text)


def name_characters(characters: str, at_most: int = 12) -> str:
    """`"€" (U+20AC), …`, with only the number for a character that would not show."""
    names = [
        f'"{character}" (U+{ord(character):04X})'
        if character.isprintable()
        else f"U+{ord(character):04X}"
        for character in characters[:at_most]
    ]
    rest = len(characters) - at_most
    return ", ".join(names) + (f" and {rest} more" if rest > 0 else "")
