"""Where the service keeps its files. There is one such folder, and one service, for each user."""

from pathlib import Path

from platformdirs import user_data_path

SETTINGS_FILE = "settings.env"
LOG_FILE = "service.log"


def service_path(name: str = "") -> Path:
    """Nothing is made."""
    return user_data_path("pixelwright", appauthor=False) / "service" / name


def make_service_folder() -> None:
    """It holds secrets, so only its owner may enter."""
    service_path().mkdir(parents=True, exist_ok=True, mode=0o700)
