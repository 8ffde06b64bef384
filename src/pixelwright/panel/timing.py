"""How long the client waits for a panel, and how gently it feeds one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    """In seconds."""

    connect: float = 3.0
    reply: float = 5.0
    retry: float = 0.25
    # Unpaced, an upload is cut near its 20th frame.
    between_frames: float = 0.15
    # Past four stills a second, a panel drops some.
    stream_interval: float = 0.25
    # For the panel to ask for a GIF, and then for each further piece of it.
    gif_fetch: float = 10.0
    # For the panel to hang up after its download, which some may never do.
    gif_goodbye: float = 2.0
    # For another process to finish with the panel.
    other_process: float = 120.0
    # Before discovery is asked again for a panel that does not answer. It then doubles.
    rediscovery: float = 5.0
