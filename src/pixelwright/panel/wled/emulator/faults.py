"""What a network, or an owner, can do to a WLED device. Each is off until asked for."""

from pixelwright.panel.emulator.faults import DescribedFault


class WledFault(DescribedFault):
    LOSSY = "lossy", "Loses one packet in four."
    REORDER = "reorder", "Takes some packets after those that followed them."
    LAPSE = "lapse", "Holds no frame: it goes back to its effects 2.5 s after the last packet."
    IGNORE = "ignore", "Has been told to ignore streams."
    UDP_BLOCKED = "udp-blocked", "Answers over HTTP, but no packet reaches it."
    OFFLINE = "offline", "Resets every connection, and takes no packet."
    STRIP = "strip", "Has not been set up as a matrix."
