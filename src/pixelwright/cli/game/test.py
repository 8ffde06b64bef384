"""`pixelwright game test`"""

import sys

from pixelwright.cli.options import JsonFlag
from pixelwright.errors import InvalidArguments


def test(
    *paths: str,
    update: bool = False,  # noqa: PT028
    repair: bool = False,  # noqa: PT028
    seconds: float | None = None,  # noqa: PT028
    json: JsonFlag = False,  # noqa: PT028
) -> None:
    """Replay playtests. Fails if any does.

    Parameters
    ----------
    paths
        *.playtest.json files, or folders to search. Default: the current folder.
    update
        Renew the golden pictures of playtests whose checks pass.
    repair
        Find new input for playtests whose checks fail, and keep it if it meets them.
    seconds
        How long each repair may search.
    """
    from pixelwright.cli.game.playtests import run_playtests
    from pixelwright.game.suite.contract import REPAIR_SECONDS, Action

    if update and repair:
        raise InvalidArguments("Give --update or --repair, not both.", hint="Repair first.")
    if seconds is not None and not 0 < seconds <= 3600:
        raise InvalidArguments("--seconds should be above 0, and at most 3600.")
    action: Action = "repair" if repair else "update" if update else "run"
    if not run_playtests(paths or ["."], action, seconds=seconds or REPAIR_SECONDS, json=json):
        sys.exit(1)
