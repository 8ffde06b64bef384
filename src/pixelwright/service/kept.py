"""Kept playlists: one file for each panel, and the format in which they are stored."""

import contextlib
import hashlib
import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pixelwright.addresses import PanelAddress, parse_address, parse_size
from pixelwright.errors import InvalidArguments, PixelwrightError
from pixelwright.files import parse_json, read_text, when_free, write_atomically
from pixelwright.models import CamelRequest
from pixelwright.panel.record import device_key
from pixelwright.schema.repair import parse_arguments
from pixelwright.screens.schedule.requests import Programme
from pixelwright.service.folder import make_service_folder, service_path

FORMAT = 1


class _StoredPanel(CamelRequest):
    name: str
    address: str
    size: str


class _StoredPlaylist(Programme):
    format: int
    panel: _StoredPanel
    kept_at: str | None = None


@dataclass(frozen=True)
class KeptPlaylist:
    path: Path
    panel: PanelAddress
    programme: Programme
    # Differs whenever the file does.
    revision: str


@dataclass(frozen=True)
class KeptPlaylists:
    playlists: list[KeptPlaylist]
    # What is wrong with each file that cannot be read.
    damaged: dict[Path, str]


def kept_folder() -> Path:
    """It may not exist."""
    return service_path("playlists")


def path_for(panel: PanelAddress) -> Path:
    """Where that panel's playlist is written. One that is copied in may have any name."""
    return kept_folder() / f"{device_key(panel.host, panel.port)}.json"


def kept_files(folder: Path) -> list[Path]:
    """Without what a write that was cut short, or an editor, has left beside them."""
    with contextlib.suppress(FileNotFoundError):
        found = folder.iterdir()
        return sorted(path for path in found if path.suffix == ".json" and path.name[0] != ".")
    return []


def read_kept() -> KeptPlaylists:
    """Every kept playlist. A damaged one is named, and stays where it is."""
    kept = KeptPlaylists([], {})
    for path in kept_files(kept_folder()):
        try:
            kept.playlists.append(_read(path))
        except (PixelwrightError, ValueError) as error:
            if path.exists():
                kept.damaged[path] = f"The kept playlist {path} cannot be used. {error}"
    return kept


def write_kept(panel: PanelAddress, programme: Programme, now: datetime) -> KeptPlaylist:
    """All or nothing, through a kill or a power cut. A damaged file in its place is set aside."""
    make_service_folder()
    path = path_for(panel)
    if path in read_kept().damaged:
        path.replace(path.with_suffix(f".damaged-{now:%Y%m%d-%H%M%S}"))
    size = f"{panel.size.width}x{panel.size.height}"
    document = {
        "format": FORMAT,
        "panel": {"name": panel.name, "address": panel.given, "size": size},
        **programme.model_dump(exclude_none=True),
        "keptAt": now.isoformat(),
    }
    text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    write_atomically(path, text.encode(), durable=True)
    return KeptPlaylist(path, panel, programme, _revision(text))


def delete_kept(kept: KeptPlaylist) -> None:
    """It is no error if it has gone already."""
    when_free(lambda: kept.path.unlink(missing_ok=True))


def _read(path: Path) -> KeptPlaylist:
    text = when_free(lambda: read_text(path))
    document = parse_json(text, "It")
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is int and version > FORMAT:
        raise InvalidArguments(f"It has format {version}, which needs a newer Pixelwright.")
    if version != FORMAT:
        raise InvalidArguments(f'It should start {{"format": {FORMAT}, "panel": …}}.')
    stored = parse_arguments(_StoredPlaylist, document)
    panel = parse_address(stored.panel.address, stored.panel.name, parse_size(stored.panel.size))
    return KeptPlaylist(path, panel, stored, _revision(text))


def _revision(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
