"""Telling a wrapped line from the end of a paragraph, heading or list item."""

import re

from indexer.text.markup.draft import BOUNDARY, BREAK, CJK, Draft
from indexer.text.markup.patterns import pattern

_ITEM = pattern(r"[-*+•·▪●○■・>#|]|\(?\d{1,3}[.)]\s|\(?[a-z]\)\s")
# A line that goes on in lower case is wrapped, and is the commonest kind: it is skipped here.
_LINE_END = pattern(r"[\r\n\t](?!(?<=\n)[a-z][^)])(?:(?<!\t)\s*+)?")
_TWO_CJK = pattern(f"[{CJK}]{{2}}")
_SHORTEST_WRAPPED_LINE = 50
_SHORTEST_WRAPPED_CJK_LINE = 25


def read_line_ends(draft: Draft) -> None:
    draft.substitute(_LINE_END, _replace_line_end)
    draft.text = draft.text.replace("\n", " ")


def _replace_line_end(match: re.Match[str]) -> str:
    found = match[0]
    if found == "\t" or found.count("\n") > 1 or found.count("\r") > 1 or BOUNDARY in found:
        return BREAK
    text, (start, end) = match.string, match.span()
    line = text[max(0, start - 200) : start].replace("\r", "\n").rpartition("\n")[2].rstrip()
    before, after = line[-1:], text[end : end + 1]
    if (
        line.startswith("#")
        or _ITEM.match(text, end)
        or (after.isupper() and len(line) < _SHORTEST_WRAPPED_LINE)
    ):
        return BREAK
    if not after.isascii() and _TWO_CJK.match(before + after):
        is_wrapped = len(line) >= _SHORTEST_WRAPPED_CJK_LINE or "、" in line or "。" in line
        return "" if is_wrapped else BOUNDARY
    return " "
