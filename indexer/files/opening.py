"""A file or standard input as bytes, gzipped or not."""

import gzip
import os
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

from indexer.errors import InputError
from indexer.files.limits import MEGABYTE, too_large, unpacked_limit

STANDARD_INPUT = "-"
_GZIP_SIGNATURE = b"\x1f\x8b"


@dataclass(frozen=True)
class OpenFile:
    """A file that is read once: its first block of bytes, and the blocks still to come."""

    path: str
    start: bytes
    rest: Iterator[bytes]
    is_packed: bool

    def blocks(self) -> Iterator[bytes]:
        return chain([self.start], self.rest)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """For formats that are read out of order. What is packed or piped is copied to disk."""
        if not self.is_packed and self.path != STANDARD_INPUT and os.path.isfile(self.path):
            with open(self.path, "rb") as original:
                yield original
            return
        limit = unpacked_limit(self.path)
        with tempfile.TemporaryFile() as copy:
            for block in self.blocks():
                copy.write(block)
                if copy.tell() > limit:
                    raise too_large(self.path, limit)
            copy.seek(0)
            yield copy


def suffix_of(path: str) -> str:
    return Path(path.lower().removesuffix(".gz")).suffix


@contextmanager
def open_file(path: str) -> Iterator[OpenFile]:
    with ExitStack() as stack:
        with _explaining_failure(path):
            stream: Any = sys.stdin.buffer
            if path != STANDARD_INPUT:
                stream = stack.enter_context(open(path, "rb"))
            if is_packed := stream.peek(2).startswith(_GZIP_SIGNATURE):
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
        blocks = _blocks(path, stream)
        yield OpenFile(path, next(blocks, b""), blocks, is_packed)


def _blocks(path: str, stream: IO[bytes]) -> Iterator[bytes]:
    """Each ends with a line where it can, so that it does not end inside a character."""
    with _explaining_failure(path):
        while block := stream.read(MEGABYTE):
            yield block + stream.readline(MEGABYTE)


@contextmanager
def _explaining_failure(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {cause}") from error
