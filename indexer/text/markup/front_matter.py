"""The block of YAML, TOML or JSON settings that opens a static site's page."""

import re
from typing import NamedTuple

from indexer.text.markup.draft import Range, as_lines
from indexer.text.markup.patterns import pattern

_LONGEST = 50_000
_OPENING = pattern(r"\ufeff?\s{0,9}(?:---|\+\+\+|\{)[ \t]*[\r\n]")
_BLOCK = pattern(
    r"""\n\ufeff?\s*+
    (?: (?P<fence>---|\+\+\+) [ \t]*+ \n (?=(?:[ \t]*+(?:\#.*+)?\n)*+ ["']?[\w.-]++["']?[ ]*+[:=])
        (?:.*+\n)*? (?:(?P=fence)|\.\.\.) [ \t]*+ (?=\n)
      | \{ [ \t]*+ \n (?:[ \t].*+\n)++ \} [ \t]*+ (?=\n\s*+[^\s{\[]) )""",
    re.VERBOSE,
)
_TITLE = pattern(
    r"""\n (?:title|[ \t]*+"title") [ ]*+ [:=] [ \t]*+ (?:[>|][+-]?[ ]*+)? (?:\n[ \t]++)?
    (?: "((?:[^"\\]|\\.)*+)" | '((?:[^']|'')*+)' | (\S.*+(?:\n[ \t]++\S.*+)*+) )""",
    re.VERBOSE | re.IGNORECASE,
)


class FrontMatter(NamedTuple):
    """Where the block ends, and where its title is."""

    end: int
    title: Range | None


def find_front_matter(text: str) -> FrontMatter | None:
    block = _OPENING.match(text) and _BLOCK.match(as_lines(text[:_LONGEST]))
    if not block:
        return None
    if title := _TITLE.search(block[0]):
        start, end = title.span(title.lastindex or 0)
        return FrontMatter(block.end() - 1, (start - 1, end - 1))
    return FrontMatter(block.end() - 1, None)
