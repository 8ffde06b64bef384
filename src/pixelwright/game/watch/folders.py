"""Where the studio keeps things, in the user's state folder. They may not exist yet."""

from pathlib import Path

from platformdirs import user_state_path


def studio_folder() -> Path:
    return user_state_path("pixelwright", appauthor=False) / "studio"


def letters_folder() -> Path:
    """It exists only while something waits for an agent."""
    return studio_folder() / "letters"


def private_folder(path: Path) -> Path:
    """Make a folder in `studio_folder`, which only this user can enter."""
    studio_folder().mkdir(0o700, parents=True, exist_ok=True)
    path.mkdir(0o700, parents=True, exist_ok=True)
    return path
