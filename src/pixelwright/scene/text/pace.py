"""How fast text may move and still be read."""

# At scale 1, a jump of more than a letter and a half, or twenty letters a second, is a blur.
_READABLE_STEP = 8
_READABLE_LEDS_A_SECOND = 120
# Upward, three lines a second are about as many letters.
_READABLE_ROWS_A_SECOND = 24


def readable_step(scale: int, room: int) -> int:
    """The longest jump between frames that the eye follows, across `room` LEDs."""
    return max(1, min(_READABLE_STEP * scale, room // 4))


def too_fast(step: float, speed: int, scale: int, room: int, *, upward: bool = False) -> bool:
    """Whether text is a blur when it moves `step` LEDs every `speed` ms, across `room` LEDs."""
    most = _READABLE_ROWS_A_SECOND if upward else _READABLE_LEDS_A_SECOND
    return step > readable_step(scale, room) or step * 1000 // speed > most * scale
