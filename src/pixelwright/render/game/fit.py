"""How a game's screen is fitted to a panel."""

from typing import Literal

Fit = Literal["contain", "cover", "follow"]


def choose_fit(fit: Fit | None, follow_x: str | None, follow_y: str | None) -> Fit:
    """Naming something to follow is enough to mean `follow`."""
    follows = bool(follow_x or follow_y)
    if fit == "follow" and not follows:
        raise ValueError('`fit: "follow"` needs `followX` or `followY`, such as "player.x"')
    if follows and fit not in (None, "follow"):
        raise ValueError(
            f'`fit: "{fit}"` cannot follow: leave out `fit`, or `followX` and `followY`'
        )
    return fit or ("follow" if follows else "contain")
