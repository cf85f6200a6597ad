"""Bounds on what a reader holds at once, since a small file can unpack to any size."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, TypeVar

from indexer.errors import InputError

Item = TypeVar("Item")
MEGABYTE = 2**20
LONGEST_LINE = 256 * MEGABYTE
_GREATEST_PACKING = 20  # prose packs to about a third of its size, and markup to a tenth
_KEPT_IN_MEMORY = 16 * MEGABYTE


def unpacked_limit(path: str, least: int = LONGEST_LINE) -> int:
    """How large a file may become, when it has to be held whole."""
    size = os.path.getsize(path) if os.path.isfile(path) else 0
    return max(least, size * _GREATEST_PACKING)


def too_large(path: str, limit: int) -> InputError:
    return InputError(
        f"{path} unpacks to over {limit // MEGABYTE:,} MB, which is too much to read at once; "
        "split it, or save it as JSON Lines"
    )


def check_archive(path: str, file: IO[bytes], limit: int) -> None:
    """zipfile never gives more of a member than the size that the archive declares."""
    import zipfile

    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise too_large(path, limit)


def join_within(pieces: Iterable[str], limit: int, refusal: InputError) -> str:
    """The pieces as one text. They wait on disk, so that a refusal takes next to no memory."""
    with tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY) as held:
        for piece in pieces:
            held.write(piece.encode(errors="surrogatepass"))
            if (limit := limit - len(piece)) < 0:
                raise refusal
        held.seek(0)
        return held.read().decode(errors="surrogatepass")


def whole_text(path: str, pieces: Iterable[str]) -> str:
    limit = unpacked_limit(path)
    return join_within(pieces, limit, too_large(path, limit))


def first_few(
    items: Iterator[Item], count: int, size_of: Callable[[Item], int], room: int = _KEPT_IN_MEMORY
) -> list[Item]:
    """Take up to count items, and stop at the one that overfills the room."""
    taken = []
    for item in items:
        taken.append(item)
        room -= size_of(item)
        if len(taken) == count or room < 0:
            break
    return taken


@contextmanager
def within_memory(subject: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError(
            f"there is not enough memory for {subject}; give fewer documents at a time, or load "
            "them into an index with kpindex ingest"
        ) from None
