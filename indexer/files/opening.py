"""A file or standard input as lines of text, gzipped or not."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from indexer.errors import InputError
from indexer.files.limits import LONGEST_LINE, MEGABYTE, join_within

STANDARD_INPUT = "-"


def _whole_line(piece: str, text: io.TextIOWrapper) -> Iterator[str]:
    yield piece
    while len(piece) == MEGABYTE and piece[-1] not in "\r\n":
        yield (piece := text.readline(MEGABYTE))


def read_lines(path: str, encoding: str | None = None) -> Iterator[str]:
    """Line ends are kept as they are, so that offsets hold."""
    try:
        with ExitStack() as stack:
            stream: Any = sys.stdin.buffer
            if path != STANDARD_INPUT:
                stream = stack.enter_context(open(path, "rb"))
            if stream.peek(2)[:2] == b"\x1f\x8b":
                stream = gzip.GzipFile(fileobj=stream)
            text = io.TextIOWrapper(
                stream, encoding or json.detect_encoding(stream.peek(4)), newline=""
            )
            while line := text.readline(MEGABYTE):
                if len(line) == MEGABYTE:
                    refusal = InputError(f"{path}: a line is over 256 MB; save it as JSON Lines")
                    line = join_within(_whole_line(line, text), LONGEST_LINE, refusal)
                if "\0" in line:
                    raise InputError(f"{path} is not text; export it as CSV, JSON or plain text")
                yield line
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {encoding or 'UTF-8'} text: save it as UTF-8, or name its encoding "
            "with --encoding (such as cp932 or cp1252)"
        ) from error
    except LookupError as error:
        raise InputError(f"unknown encoding {encoding!r}") from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"cannot read {path}: {getattr(error, 'strerror', None) or error}"
        ) from error
