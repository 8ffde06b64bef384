"""The pytest plugin. Every pytest run loads it, so it imports nothing until it finds a playtest."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("pixelwright").addoption(
        "--playtest-update",
        action="store_true",
        help="Renew the golden pictures of playtests whose checks pass.",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "playtest: a *.playtest.json file, played by Pixelwright")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    name = file_path.name
    if name.startswith(".") or not name.lower().endswith(".playtest.json"):
        return None
    from pixelwright.testing.items import PlaytestFile

    return PlaytestFile.from_parent(parent, path=file_path)
