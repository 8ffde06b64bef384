"""Whole `pixoo_display_text` calls over stdio, in units of one default Pillow save."""

import asyncio

from benchmarks.harness import Report, calling, medians, pillow_save, serve

TWO_LINES = {"text": ["HELLO", "WORLD"], "theme": "midnight", "style": {"scale": 2}}
OTHERS = {
    "Two lines in four scripts": {"text": ["Größe 21°C", "Привет 你好"], "theme": "ice"},
    "A 40-frame scroll": {"text": "The quick brown fox jumps", "theme": "ember", "effect": "auto"},
}


async def main() -> None:
    async with serve() as client:
        calls = [
            calling(client, "pixoo_display_text", {**arguments, "push": False})
            for arguments in (TWO_LINES, *OTHERS.values())
        ]
        unit, two_lines, *others = await medians(pillow_save(), *calls, rounds=60)

    def detail(seconds: float) -> str:
        return f"{seconds * 1000:.1f} ms; the save takes {unit * 1000:.1f} ms"

    report = Report()
    report.at_most("Two lines of text, in Pillow saves", two_lines / unit, 0.8, detail(two_lines))
    for name, seconds in zip(OTHERS, others, strict=True):
        report.note(f"{name}, in Pillow saves", seconds / unit, detail(seconds))
    report.finish()


if __name__ == "__main__":
    asyncio.run(main())
