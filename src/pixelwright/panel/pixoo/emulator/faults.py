"""Behaviour that only some owners report, or that they disagree on. Each is off until asked for."""

from enum import StrEnum


class DeviceFault(StrEnum):
    description: str

    def __new__(cls, name: str, description: str = "") -> "DeviceFault":
        fault = str.__new__(cls, name)
        fault._value_ = name
        fault.description = description
        return fault

    HANG = "hang", "Takes connections and never answers."
    FREEZE = "freeze", "Hangs after 300 pictures without a reset of the picture id."
    IDLE_HANG = "idle-hang", "Hangs when a picture comes 12 s or more after the last."
    OFFLINE = "offline", "Resets every connection, as when it has no link to the cloud."
    SOCKET_LIMIT = "socket-limit", "Stops answering while seven connections are left open."
    SLOW_REUSE = "slow-reuse", "Takes 2 s over each further request on one connection."
    NO_CHUNKED = "no-chunked", "Refuses a chunked request as illegal JSON."
    BODY_LIMIT = "body-limit", "Ignores a 32 KB request, and restarts on one of 160 KB."
    SILENT_REBOOT = "silent-reboot", "Does not answer Device/SysReboot."
    LAST_ID = "last-id", "GetHttpGifId gives the last id used, not the next."
    NO_GIF_ID = "no-gif-id", "Refuses GetHttpGifId."
    RESET_BLANKS = "reset-blanks", "Goes black when the picture id is reset."
    FRAME_LIMIT = "frame-limit", "Restarts on an upload of more than 40 frames."
    FRAME_ORDER = "frame-order", "Drops an upload that does not begin at frame 0."
    BURST_RESET = "burst-reset", "Resets the connection at the 20th frame sent without a pause."
    LIST_FRAMES = "list-frames", "Shows only the last of the frames in a CommandList."
    GARBLED_SMALL = "garbled-small", "Garbles frames that are smaller than the panel."
    NEEDS_CHANNEL = "needs-channel", "Shows pictures only on the custom channel."
    SLOW_STILL = "slow-still", "Plays an animation 5 s more after a still, or to a channel change."
    STUCK_LOOP = "stuck-loop", "Plays an animation on over a still until the channel changes."
    HELD_STILLS = "held-stills", "Holds each still for its PicSpeed, so that fast ones queue."
    SLOW_LOOPS = "slow-loops", "Plays no frame for less than 80 ms."
    FRAME_WIPES_TEXT = "frame-wipes-text", "A new picture clears the device's own text."
    FONT_CRASH = "font-crash", "Restarts on device text that is not ASCII."
    REVERSED_TEXT = "reversed-text", "Reverses device text that scrolls to the right."
    STAYS_LIT = "stays-lit", "Keeps showing pictures while the screen is off."
    BRIGHTNESS_CRASH = "brightness-crash", "Restarts when brightness is set above 90."
    DARK_LEVELS = "dark-levels", "Leaves RGB levels 1 to 4 unlit."
    GIF_BLOCKED = "gif-blocked", "Acknowledges a GIF's address and never fetches it."
    GIF_REFUSED = "gif-refused", "Refuses Device/PlayTFGif."
    GIF_FLASH = "gif-flash", "Draws an optimised GIF with flashing edges and white specks."
