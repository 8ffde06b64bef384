"""`pixelwright panel starter`"""

import json
from typing import Annotated

from cyclopts import Parameter

from pixelwright.cli.output import say
from pixelwright.errors import InvalidArguments


def starter(
    name: str | None = None, /, *, sample: Annotated[bool, Parameter(negative=())] = False
) -> None:
    """Print a screen to start from, as JSON for `panel scene`. With no name, list them.

    Parameters
    ----------
    name
        Such as clock, forecast or calendar.
    sample
        Put made-up data in place of its sources, so that it draws as it is.
    """
    from pixelwright.screens.starters import starter_screens

    screens = starter_screens()
    if name is None:
        say("\n".join(f"{each.name}: {each.about}" for each in screens.values()))
        return
    if name not in screens:
        raise InvalidArguments(
            f"There is no screen `{name}` to start from.", hint=f"Choose from {', '.join(screens)}."
        )
    screen = screens[name]
    data = {} if sample else {"data": screen.sources}
    say(json.dumps(screen.arguments | data, indent=2))
