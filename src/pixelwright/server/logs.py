"""Structured logs: one JSON object a line, on standard error and optionally in files."""

import contextlib
import json
import logging
import os
import sys
from datetime import UTC, datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

from pixelwright.models import JsonObject
from pixelwright.settings import Settings

_LEVELS = {**logging.getLevelNamesMapping(), "NOTICE": logging.INFO + 5}
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "color_message"}
_FILE_BYTES = 10 * 2**20


def facts_of(record: logging.LogRecord) -> JsonObject:
    """What was passed as `extra`."""
    return {key: value for key, value in vars(record).items() if key not in _STANDARD_FIELDS}


class JsonLines(logging.Formatter):
    """JSON escapes line breaks and control codes, so no caller's text can forge a line."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **facts_of(record),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry, default=str)


class _LogFile(RotatingFileHandler):
    """Says once that it cannot be written, where `logging` prints a traceback for each line."""

    _failed = False

    def handleError(self, record: logging.LogRecord) -> None:
        error = sys.exception()
        if not isinstance(error, OSError):
            super().handleError(record)
        elif not self._failed:
            self._failed = True
            _warn_unwritable(Path(self.baseFilename), error)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            super().close()


def start_logging(settings: Settings) -> None:
    console = logging.StreamHandler(sys.stderr)
    console.setFormatter(JsonLines())
    level = _LEVELS.get(settings.log_level.upper(), logging.CRITICAL)
    # Below warnings, libraries log whole addresses and messages, which can hold secrets.
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[console], force=True)
    logging.getLogger("pixelwright").setLevel(level)
    if not settings.logs_dir:
        return
    # One file for each process, since every editor window starts a server of its own.
    path = settings.logs_dir / f"pixelwright-{os.getpid()}.log"
    try:
        settings.logs_dir.mkdir(parents=True, exist_ok=True)
        file = _LogFile(path, "a", _FILE_BYTES, 3, encoding="utf-8")
    except OSError as error:
        _warn_unwritable(path, error)
        return
    file.setFormatter(JsonLines())
    logging.getLogger().addHandler(file)


def _warn_unwritable(path: Path, error: OSError) -> None:
    message = "LOGS_DIR: cannot write %s: %s. The log goes on here, on standard error."
    logging.getLogger("pixelwright.server").error(message, path, error.strerror)
