"""`pixelwright game test`"""

import sys

from pixelwright.cli.options import JsonFlag


def test(*paths: str, update: bool = False, json: JsonFlag = False) -> None:  # noqa: PT028
    """Replay playtests. Fails if any does.

    Parameters
    ----------
    paths
        *.playtest.json files, or folders to search. Default: the current folder.
    update
        Renew the golden pictures of playtests whose checks pass.
    """
    from pixelwright.cli.game.playtests import run_playtests

    if not run_playtests(paths or ["."], update=update, json=json):
        sys.exit(1)
