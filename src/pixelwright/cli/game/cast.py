"""`pixelwright game cast`"""

from typing import Annotated, Literal

from cyclopts import Parameter, validators

from pixelwright.cli.options import absolute
from pixelwright.cli.panel.render_flags import PanelFlag
from pixelwright.errors import InvalidArguments


def cast(
    script: str,
    /,
    *args: str,
    fit: Literal["contain", "cover", "follow"] | None = None,
    follow_x: str | None = None,
    follow_y: str | None = None,
    panel: PanelFlag = None,
    seed: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    frames: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    python: str | None = None,
    discard_files: bool = False,
) -> None:
    """Play a game on the panel, in real time, from this keyboard.

    Parameters
    ----------
    script
        A .py file, a .pyxapp or a package's folder.
    args
        The game's own arguments, after --.
    fit
        contain shrinks the whole screen, cover its middle square; follow crops without shrinking.
    follow_x
        An expression for the screen position to follow, such as 'player.x - scroll_x'.
    follow_y
        Likewise, downwards.
    seed
        The random seed.
    frames
        Stop after this many frames.
    python
        The game's own interpreter, if it needs one.
    discard_files
        Let the files that the game writes, such as its saves, vanish afterwards.
    """
    from pixelwright.cli.game.cast_loop import Casting, run_cast
    from pixelwright.cli.invoke import command_settings, with_toolbox
    from pixelwright.game.contract.requests import LaunchOptions
    from pixelwright.render.game.request import choose_fit

    try:
        chosen = choose_fit(fit, follow_x, follow_y)
    except ValueError:
        raise InvalidArguments(
            "--fit follow goes with --follow-x or --follow-y, and no other fit does.",
            hint="Try --follow-x 'player.x' --follow-y 'player.y'.",
        ) from None
    options = LaunchOptions(args=list(args), python=python or None, keep_files=not discard_files)
    casting = Casting(absolute(script), options, seed, frames, panel, chosen, (follow_x, follow_y))
    with_toolbox(command_settings(), lambda toolbox: run_cast(casting, toolbox))
