"""JSON's syntax: the values in a file, each with its line, read one at a time where possible."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from simplejson import JSONDecodeError, JSONDecoder

from indexer import exact_json
from indexer.errors import InputError
from indexer.files.limits import MEGABYTE, first_few, whole_text

_LONGEST_STREAMED_ITEM = 32 * MEGABYTE
_SPACE = re.compile(r"[ \t\r\n]*")
_decoder = JSONDecoder(parse_float=exact_json.loads, strict=False, allow_nan=True)


def parse_json(path: str, text: str, line: int = 1) -> Any:
    try:
        return exact_json.loads(text)
    except JSONDecodeError as error:
        line += text.count("\n", 0, min(error.pos, len(text.rstrip()) - 1))
        raise InputError(f"{path}, line {line}: not valid JSON ({error.msg})") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}, line {line}: a value is too deep or too long") from error


def read_values(path: str, lines: Iterator[str]) -> Iterator[tuple[int, Any]]:
    """A value for each line, or one over all lines. An array over many comes in several parts."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if not line.isspace())
    number, text = next(numbered, (0, ""))
    if not text:
        return
    try:
        first = exact_json.loads(text)
    except (ValueError, RecursionError):
        if text.lstrip().startswith("["):
            yield from _array_parts(path, text, lines, number)
        else:
            yield number, parse_json(path, whole_text(path, chain([text], lines)), number)
        return
    yield number, first
    for number, text in numbered:
        yield number, parse_json(path, text, number)


def _array_parts(
    path: str, text: str, lines: Iterator[str], line: int
) -> Iterator[tuple[int, list[Any]]]:
    """text always holds what is left of the array, behind an opening bracket."""
    while len(text) < _LONGEST_STREAMED_ITEM:
        room = max(MEGABYTE, len(text))
        if not (more := first_few(lines, room, len, room)):
            break
        text += "".join(more)
        items, end = _finished_items(text)
        yield line, items
        line += text.count("\n", 0, end)
        text = "[" + text[end:]
    # The last item, or one that is faulty or very long, is left to the parser.
    yield line, parse_json(path, whole_text(path, chain([text], lines)), line)


def _finished_items(text: str) -> tuple[list[Any], int]:
    """An array's items that a comma follows, and the place after the last such comma."""
    items: list[Any] = []
    end = text.index("[") + 1
    while True:
        try:
            item, after = _decoder.raw_decode(text, end)
        except (ValueError, RecursionError):
            return items, end
        space = _SPACE.match(text, after)
        if not space or not text.startswith(",", space.end()):
            return items, end
        items.append(item)
        end = space.end() + 1
