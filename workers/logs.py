"""Structured logs: a JSON object a line, on standard error."""

import logging
import os
import sys

from pythonjsonlogger.json import JsonFormatter

from indexer.connection import without_credentials


class _Formatter(JsonFormatter):
    """Leaves out a task's arguments, and the credentials in any URL."""

    def format(self, record: logging.LogRecord) -> str:
        record.__dict__.pop("data", None)  # Celery's copy of a task's arguments
        return without_credentials(super().format(record))


def log_as_json() -> None:
    handler = logging.StreamHandler(sys.__stderr__)
    handler.setFormatter(_Formatter("%(levelname)s %(name)s %(message)s", timestamp=True))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("kpindex").setLevel(os.environ.get("KPINDEX_LOG_LEVEL", "INFO").upper())
    logging.getLogger("elastic_transport").setLevel(logging.ERROR)
