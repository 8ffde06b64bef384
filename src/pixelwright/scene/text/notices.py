"""What a caller should be told about text that did not draw as written."""

from collections.abc import Mapping

from pixelwright.scene.text.characters import name_characters

_ELEMENTS_NAMED = 12


def missing_characters(missing: Mapping[int, str]) -> str | None:
    """Name the characters drawn as `?`, given them by element or line number."""
    parts = [f"element {index} {name_characters(lost)}" for index, lost in missing.items() if lost]
    if not parts:
        return None
    if len(parts) > _ELEMENTS_NAMED:
        parts[_ELEMENTS_NAMED:] = [f"and some in {len(parts) - _ELEMENTS_NAMED} more elements"]
    return f'No font has these characters, so each is drawn as "?": {"; ".join(parts)}.'
