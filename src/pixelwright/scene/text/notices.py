"""What a caller should be told about text that did not draw as written."""

from collections.abc import Mapping

from pixelwright.scene.text.characters import name_characters

_ELEMENTS_NAMED = 12


def missing_characters(missing: Mapping[int, str] | Mapping[str, str]) -> str | None:
    """Name the characters drawn as `?`, given them by element or line number."""
    parts = [f"element {index} {name_characters(lost)}" for index, lost in missing.items() if lost]
    if not parts:
        return None
    if len(parts) > _ELEMENTS_NAMED:
        parts[_ELEMENTS_NAMED:] = [f"and some in {len(parts) - _ELEMENTS_NAMED} more elements"]
    notice = f'No font has these characters, so each is drawn as "?": {"; ".join(parts)}.'
    return notice + _fonts_to_install("".join(missing.values()))


def _fonts_to_install(lost: str) -> str:
    from pixelwright.scene.text.installed import script_of

    scripts = dict.fromkeys(filter(None, map(script_of, lost)))
    if not scripts:
        return ""
    fonts = ", ".join(f"Noto Sans {script}" for script in scripts)
    return f" Install {fonts} (Debian and Ubuntu: fonts-noto-core), or give a `fontFile`."
