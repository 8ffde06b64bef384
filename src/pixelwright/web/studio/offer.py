"""Letting a toolbox's `watch` start the studio. Nothing of the studio is loaded until it does."""

from pixelwright.services import Viewer
from pixelwright.tools.toolbox import Toolbox


def with_studio(toolbox: Toolbox, *, no_agent: bool = False) -> Toolbox:
    """The same toolbox. With `no_agent`, notes go to whichever process next plays that game."""

    def start() -> Viewer:
        from pixelwright.game.watch.letters import Mailbox
        from pixelwright.web.studio.hosting import LocalStudio

        handover = toolbox.services.handover
        studio = LocalStudio(toolbox, Mailbox().post if no_agent else handover.post)
        handover.watched = studio.watched
        return studio

    toolbox.services.start_viewer = start
    return toolbox
