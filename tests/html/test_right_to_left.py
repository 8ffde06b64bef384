"""Hebrew and Arabic are ordered, mirrored and joined as Chromium does it."""

import json
import unicodedata

from pixelwright.scene.text.direction import MIRRORED, find_levels, visual_order
from pixelwright.scene.text.fonts import load_font
from pixelwright.scene.text.shaping import shape
from tests.support import require

SENTENCES = [
    "صباح الخير",
    "درجة الحرارة 25°C في Cairo اليوم",
    "القطار (رقم 12) يصل 14:05!",
    "Meeting with محمد علي at 10:30",
    "السعر 1,250.50 دولار، خصم 15%",
    "الظهر ١٢:٣٤ والعصر ١٥:١٠",
    "لا إله إلا أنت، الآن لأن السلام",
    "شيء مسؤول بيئة جزءا قرآن مستشفى",
    "ثلاث ضحكات غامضة تظهر جـميلة فقط",
    "هل لديك iPhone 15 Pro؟ [نعم]",
    "می\u200cخواهم ۴۵۶ کتاب پنج گل ژاله بچه",
    "2024-12-25 عيد",
    "שלום עולם!",
    "מזג האוויר: -3°C ב-Tel Aviv (מחר)",
    "Now playing: עומר אדם - שני משוגעים (live)",
    "רכבת 123 <רציף 4> בשעה 18:45",
    'אמר "hello world" ויצא, 50% מהזמן',
    "abc (אבג [def] 12) ghi",
    "א \u2066x + 1\u2069 ב\u200f!",
    "שלום مرحبا 12 hello 34",
]
FORMS = {
    unicodedata.decomposition(chr(code)): chr(code)
    for code in (*range(0xFB50, 0xFC00), *range(0xFE70, 0xFEFD))
}
# The sentence as the browser sets it, beside our choice of forms in our order, set as given.
COMPARE = """
const ctx = Object.assign(document.createElement("canvas"), { width: 900, height: 50 })
  .getContext("2d", { willReadFrequently: true });
function ink(text, font = "DejaVu Sans") {
  const holder = Object.assign(document.createElement("p"), { dir: "auto", textContent: text });
  ctx.clearRect(0, 0, 900, 50);
  ctx.direction = holder.matches(":dir(rtl)") && text[0] !== "\\u202d" ? "rtl" : "ltr";
  Object.assign(ctx, { font: `30px "${font}"`, textAlign: "left", fontKerning: "none" });
  ctx.fillText(text, 5, 35);
  return ctx.getImageData(0, 0, 900, 50).data;
}
function differ(one, other) {
  return one.some((value, at) => Math.abs(value - other[at]) > 128);
}
const alike = ([sentence, ours]) => !differ(ink(sentence), ink("\\u202d" + ours));
say(differ(ink("ab"), ink("ab", "DejaVu Serif")), PAIRS.map(alike));
"""


def as_drawn(text):
    """The characters that we draw, from the left, with Arabic letters as presentation forms."""
    font, levels = load_font("standard"), find_levels(text)
    clusters = shape(text, font, levels)
    assert not any(cluster.missing for cluster in clusters)
    # A letter is joined to the one before it when its ink leaves no gap on the right.
    joined = [cluster.advance == cluster.parts[0][1].width for cluster in clusters] + [False]
    ends = [cluster.start for cluster in clusters[1:]] + [len(text)]
    drawn = []
    for k, (cluster, end) in enumerate(zip(clusters, ends, strict=True)):
        letters = [each for each in text[cluster.start : end] if each.isprintable()]
        form = [["isolated", "initial"], ["final", "medial"]][joined[k]][joined[k + 1]]
        key = " ".join([f"<{form}>", *(f"{ord(letter):04X}" for letter in letters)])
        # The font's isolated forms are not quite the pictures of its plain letters.
        alone = key in FORMS and form == "isolated" and len(letters) == 1
        shown = f"\u200c{letters[0]}\u200c" if alone else FORMS.get(key, letters[0])
        partner = MIRRORED.get(letters[0])
        turned = partner and cluster.parts[0][1].rows == font.glyph(partner).rows
        drawn.append(partner if turned else shown)
    return "".join(drawn[k] for k in visual_order([levels.each[c.start] for c in clusters]))


async def test_mixed_sentences_agree_with_chromium(studio):
    # Wrong on purpose: out of order, not joined, not mirrored.
    wrong = [("אב 12", "21 בא"), ("بب", "\ufe8f\ufe8f"), ("(א", "א(")]
    pairs = [*((sentence, as_drawn(sentence)) for sentence in SENTENCES), *wrong]
    ((has_font, alike),) = await studio.said(COMPARE.replace("PAIRS", json.dumps(pairs)))
    require(has_font, "DejaVu Sans is not installed")
    assert [pair for pair, same in zip(pairs, alike, strict=True) if not same] == wrong
