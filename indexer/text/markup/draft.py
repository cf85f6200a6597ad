"""A text under revision that remembers where each of its characters came from."""

import copy
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any, Self

BOUNDARY = "\u2029"
BREAK = f" {BOUNDARY} "
CJK = "\u3005\u3041-\u30ff\u3400-\u9fff\U00020000-\U0003134f"

Range = tuple[int, int]
Edit = tuple[int, int, str]  # a range, and what takes its place

has_letter = re.compile(r"[^\W\d_]").search


class Draft:
    """The text so far, and each round of edits that led to it."""

    __slots__ = ("_rounds", "text")

    def __init__(self, original: str) -> None:
        self.text = original
        self._rounds: list[_Round] = []

    def original_span(self, start: int, end: int) -> Range:
        for edits in reversed(self._rounds):
            start, end = edits.source_of(start)[0], edits.source_of(end - 1)[1]
        return start, end

    def apply(self, edits: list[Edit]) -> None:
        """Make edits that are in order and do not overlap."""
        if edits:
            self.text = edited(self.text, edits)
            self._rounds.append(_Round(edits))

    def substitute(self, pattern: Any, replace: Callable[[Any], str]) -> None:
        if first := pattern.search(self.text):
            matches = pattern.finditer(self.text, first.start())
            self.apply([(m.start(), m.end(), new) for m in matches if (new := replace(m)) != m[0]])

    def drop(self, ranges: Iterable[Range]) -> None:
        """Put a break in each range's place, unless no word would be left."""
        edits = breaks(ranges)
        if edits and has_letter(edited(self.text, edits)):
            self.apply(edits)

    def without(self, ranges: Iterable[Range]) -> Self:
        """A copy with a break in each range's place."""
        shortened = copy.copy(self)
        shortened._rounds = list(self._rounds)
        shortened.apply(breaks(ranges))
        return shortened


class _Round:
    """Edits made together."""

    __slots__ = ("_edits", "_new_starts")

    def __init__(self, edits: list[Edit]) -> None:
        self._edits = edits
        self._new_starts: list[int] = []

    def source_of(self, position: int) -> Range:
        """Where the character at a position was before these edits."""
        if not self._new_starts:  # most texts are never asked for a span
            shifts = accumulate((len(new) - end + at for at, end, new in self._edits), initial=0)
            self._new_starts = [e[0] + shift for e, shift in zip(self._edits, shifts, strict=False)]
        index = bisect_right(self._new_starts, position) - 1
        if index < 0:
            return position, position + 1
        start, end, new = self._edits[index]
        beyond = position - self._new_starts[index] - len(new)
        if beyond < 0 and len(new) != end - start:
            return start, end
        return end + beyond, end + beyond + 1


def edited(text: str, edits: list[Edit]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end, new in edits:
        pieces += (text[position:start], new)
        position = end
    return "".join(pieces) + text[position:]


def merged(ranges: Iterable[Range]) -> list[Range]:
    """The ranges in order, with those that touch or overlap joined."""
    joined: list[Range] = []
    for start, end in sorted(ranges):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        elif start < end:
            joined.append((start, end))
    return joined


def breaks(ranges: Iterable[Range]) -> list[Edit]:
    return [(start, end, BREAK) for start, end in merged(ranges)]


def as_lines(text: str) -> str:
    """A line feed, then the text with a line feed ending each line.

    A pattern that opens with a line feed is far faster than one that opens with ^, and where it
    matches here is where its line starts in the text.
    """
    if "\r" in text:
        text = text.replace("\r\n", " \n").replace("\r", "\n")
    return "\n" + text.replace(BOUNDARY, "\n") + "\n"
