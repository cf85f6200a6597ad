"""Bytes as lines of text. chardet names the encoding."""

import codecs
import io
import re
from collections.abc import Iterator

from indexer.errors import InputError
from indexer.files.limits import LONGEST_LINE, MEGABYTE, join_within
from indexer.files.notices import NoDocumentsError, notify
from indexer.files.opening import OpenFile

_UNICODE = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be".split()
# With more to choose from, chardet takes English with curly quotes for other languages.
_SAVED_BY_EXCEL = (*_UNICODE, "ascii", "cp1252", "cp932", "iso-2022-jp")
_PAGE_START = re.compile(rb"\s*<(?:[!?]|html|head|meta)", re.IGNORECASE)
_LINE_ENDS = ("\n", "\r")
_TELLING_WORD = re.compile(r"\w{0,12}[^\x00-\x7f]\w{0,12}")


def check_encoding(name: str | None) -> None:
    try:
        "".encode(name or "utf-8")
    except LookupError as error:
        raise InputError(f"unknown encoding {name!r}") from error


def read_lines(file: OpenFile, encoding: str | None = None) -> Iterator[str]:
    """Line ends are kept as they are, so that offsets hold."""
    texts = _with_whole_line_ends(_decoded_blocks(file, encoding))
    refusal = InputError(f"{file.path}: a line is over 256 MB; save it as JSON Lines")
    lines: list[str] = []

    def pieces_of_line(start: str) -> Iterator[str]:
        """Leaves in lines what follows the line's end."""
        yield start
        for text in texts:
            piece, *lines[:] = split_lines(text)
            yield piece
            if piece.endswith(_LINE_ENDS):
                return

    for text in texts:
        lines[:] = split_lines(text)
        while lines and not lines[-1].endswith(_LINE_ENDS):
            start = lines.pop()
            yield from lines
            lines.clear()
            yield join_within(pieces_of_line(start), LONGEST_LINE, refusal)
        yield from lines


def split_lines(text: str) -> list[str]:
    """str.splitlines would also split at characters that JSON allows inside a string."""
    return io.StringIO(text, newline="").readlines()


def _with_whole_line_ends(texts: Iterator[str]) -> Iterator[str]:
    """No text is empty, and none ends between a carriage return and its line feed."""
    joiner = io.IncrementalNewlineDecoder(None, translate=False)
    yield from filter(None, map(joiner.decode, texts))
    if last := joiner.decode("", final=True):
        yield last


def _decoded_blocks(file: OpenFile, named: str | None) -> Iterator[str]:
    check_encoding(named)
    blocks, encoding = file.blocks(), named or "utf-8"
    try:
        # Plain ASCII reads the same in any encoding, so it has nothing to tell chardet.
        for block in blocks:
            if not _is_plain(block):
                break
            yield block.decode(encoding)
        else:
            return
        encoding = _encoding_of(file.path, block, named)
        decoder = codecs.getincrementaldecoder(encoding)()
        text = _checked(file.path, decoder.decode(block)).removeprefix("\ufeff")
        if not named and not encoding.startswith("utf") and (word := _TELLING_WORD.search(text)):
            notify(
                f"{file.path} is read as {encoding}, which gives {word[0]!r}; if that is wrong, "
                "name its encoding with --encoding"
            )
        yield text
        for block in blocks:
            yield _checked(file.path, decoder.decode(block))
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        raise InputError(
            f"{file.path} is not {encoding} text throughout: save it as UTF-8, or name its "
            "encoding with --encoding (such as cp932 or cp1252)"
        ) from error


def _is_plain(data: bytes) -> bool:
    """Zeros are a sign of UTF-16, and escapes of ISO-2022."""
    return data.isascii() and b"\0" not in data and b"\x1b" not in data


def _encoding_of(path: str, block: bytes, named: str | None) -> str:
    """A named encoding applies to the files that are not Unicode."""
    import chardet

    is_page = not named and _PAGE_START.match(block) is not None
    if not is_page and b"\0" not in block:  # UTF-16 cannot be split as bytes
        # chardet weighs only the start of what it is shown, and believes any <meta> tag in it.
        telling_lines = (line for line in block.splitlines(True) if not _is_plain(line))
        block = b"".join(telling_lines).replace(b"charset", b"")
    found = chardet.detect(
        block,
        max_bytes=MEGABYTE,
        include_encodings=None if is_page else _SAVED_BY_EXCEL,  # a page may declare any
        prefer_superset=is_page,
        no_match_encoding="cp932",  # it doubts Japanese with few distinct characters
        compat_names=False,
    )
    encoding = found["encoding"]
    if encoding in _UNICODE:
        return encoding
    if named:
        return named
    if not encoding and b"\0" in block:
        raise NoDocumentsError(
            f"{path} is not text ({found['mime_type']}); export it as CSV, JSON or plain text"
        )
    return "utf-8" if not encoding or encoding == "ascii" or _is_mostly_utf_8(block) else encoding


def _is_mostly_utf_8(block: bytes) -> bool:
    """Such a file is better refused for its stray bytes than garbled throughout."""
    valid = block.decode(errors="ignore").encode()
    stray = len(block) - len(valid)
    return len(valid) - len(valid.decode("ascii", "ignore")) > 3 * stray


def _checked(path: str, text: str) -> str:
    if "\0" in text:
        raise NoDocumentsError(
            f"{path} is not text, as it holds zero bytes; remove them, or export it as CSV or JSON"
        )
    return text
