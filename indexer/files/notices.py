"""What a reader tells its user about the things that it leaves out or has to assume."""

import logging
from collections.abc import Collection

from indexer.errors import InputError

# Until a program sets up logging, Python prints these warnings to standard error.
log = logging.getLogger("indexer.files")


class NoDocumentsError(InputError):
    """A file holds nothing that we can read as documents, so a folder is read without it."""


def notify(message: str) -> None:
    """Names and text from a file must not drive the terminal."""
    log.warning("%s", "".join(c if c.isprintable() else " " for c in message))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(names: Collection[str], most: int = 15) -> str:
    shown = ", ".join(name[:60] for name in list(names)[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")
