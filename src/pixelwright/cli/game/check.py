"""`pixelwright game check`"""

import sys
from pathlib import Path

from pixelwright.cli.options import JsonFlag, absolute
from pixelwright.cli.output import print_json, say


def check(script: str, /, *more: str, json: JsonFlag = False) -> None:
    """Find mistakes in games without running them. Fails if any is an error.

    Parameters
    ----------
    script
        A .py file, a .pyxapp or a package's folder. Its imports are checked too.
    more
        Further games. With --json, the result is then a list.
    """
    import asyncio

    from pixelwright.cli.invoke import command_settings
    from pixelwright.tools.game.validate import check_game

    settings = command_settings("game")
    results = [asyncio.run(check_game(absolute(each), settings)) for each in (script, *more)]
    if json:
        fields = [result.to_json() for result in results]
        print_json(fields if more else fields[0])
    for given, result in [] if json else zip((script, *more), results, strict=True):
        for issue in result.issues:
            # Editors count columns from 1, as Python does only for a syntax error.
            column = (issue.col or 1) if issue.category == "syntax" else (issue.col or 0) + 1
            place = f"{near_here(issue.path)}:{issue.line}:{column}"
            say(f"{place}: {issue.severity}: {issue.message} [{issue.category}]")
        for error in result.errors:
            say(f"Error: {error.message} {error.hint or ''}".strip(), sys.stderr)
        if not result.errors:
            say(f"{given}: {result.brief}")
    if not all(result.ok for result in results):
        sys.exit(1)


def near_here(path: str | Path) -> str:
    """From the current folder, if it lies inside it."""
    inside = Path(path).is_relative_to(Path.cwd())
    return str(Path(path).relative_to(Path.cwd()) if inside else path)
