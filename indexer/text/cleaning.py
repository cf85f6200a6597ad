"""Plain, normalised text that still maps back to the original's offsets."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from typing import Any

import regex

BOUNDARY = "\u2029"
CJK = "\u3005\u3041-\u30ff\u3400-\u9fff\U00020000-\U0003134f"

_INLINE_TAGS = frozenset(
    "a abbr b big cite code del em font i ins italic bold kbd mark s small span strong sub sup "
    "tt u var wbr".split()
)
_MARKUP = re.compile(
    r"""<(script|style|svg|template|rt)\b[^<>]*(?<!/)>.*?(?:</\1\s*>|\Z)
    | <!--.*?(?:-->|\Z)
    | <!\[CDATA\[ | \]\]> | <![A-Za-z][^<>]*>
    | <[/?]?(?P<tag>[A-Za-z][\w:.-]*+)(?:\s[^<>=]*+=[^<>]*+|\s*+/?)>
    | (?P<entity>&\#?\w{1,12};)
    | ```.*?```
    | \x1b\[[\d;]*m
    | \]\([^()\s]{0,2000}(?:\s"[^"\n]{0,200}")?\)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_MARKUP_SIGNS = ("<", "&", "](", "```", "\x1b")
_BROKEN_WORD = re.compile(r"-(?<=[a-z]-) *+\r?\n *+(?=([a-z]{2,30}))")
_LINE_END = re.compile(r"[\r\n\t](?:(?<!\t)\s*+)?")
_ITEM = re.compile(r"[-*+•·▪●○■・>#|]|\(?\d{1,3}[.)]\s|\(?[a-z]\)\s")
_IS_CJK = re.compile(f"[{CJK}]").match
_UNUSUAL = regex.compile(
    r".?[\p{NFKC_QC=M}\uff9e\uff9f]{1,8}|[\p{NFKC_QC=N}\p{Cf}\p{Cs}\p{Cc}’‐–®\u2028]"
)
_REPLACEMENTS = str.maketrans("’‐–\u2028", f"'--{BOUNDARY}", "®™")
_SHORTEST_WRAPPED_LINE = 50
_SHORTEST_WRAPPED_CJK_LINE = 25


class CleanText:
    """Text without markup, in NFKC, with BOUNDARY wherever a phrase must not cross."""

    __slots__ = ("_layers", "text")

    def __init__(self, original: str) -> None:
        self.text = original
        self._layers: list[list[tuple[int, int, int, int]]] = []
        if any(sign in original for sign in _MARKUP_SIGNS):
            self._substitute(_MARKUP, _replace_markup)
        if self.text.isascii() and self.text.isprintable():
            return
        if any(character in self.text for character in "\n\r\t"):
            self._substitute(_BROKEN_WORD, _replace_broken_word)
            self._substitute(_LINE_END, _replace_line_end)
        if not _is_usual(self.text.replace(BOUNDARY, " ")):
            self._substitute(_UNUSUAL, _replace_unusual)

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        for edits in reversed(self._layers):
            start, end = _source_of(edits, start)[0], _source_of(edits, end - 1)[1]
        return start, end

    def _substitute(self, pattern: Any, replace: Callable[[Any], str]) -> None:
        edits: list[tuple[int, int, int, int]] = []
        shift = 0

        def record(match: Any) -> str:
            nonlocal shift
            new = replace(match)
            start, end = match.span()
            if len(new) != end - start:
                edits.append((start + shift, start + shift + len(new), start, end))
                shift += len(new) - (end - start)
            return new

        self.text = pattern.sub(record, self.text)
        if edits:
            self._layers.append(edits)


def _is_usual(text: str) -> bool:
    """A quick check that spares most text the slow search for _UNUSUAL."""
    is_normal = text.isprintable() and unicodedata.is_normalized("NFKC", text)
    return is_normal and not any(character in text for character in "’‐–®")


def _source_of(edits: list[tuple[int, int, int, int]], position: int) -> tuple[int, int]:
    """The original span of the character at a position."""
    index = bisect_right(edits, (position + 1,)) - 1
    if index < 0:
        return position, position + 1
    _, new_end, old_start, old_end = edits[index]
    if position < new_end:
        return old_start, old_end
    return old_end + position - new_end, old_end + position - new_end + 1


def _replace_markup(match: re.Match[str]) -> str:
    if match["entity"]:
        return html.unescape(match[0])
    if match[0].startswith("]("):
        return "]"
    is_inline = (match["tag"] or "").rpartition(":")[2].lower() in _INLINE_TAGS
    return "" if is_inline or match[1] == "rt" or match[0][0] == "\x1b" else f" {BOUNDARY} "


def _replace_broken_word(match: re.Match[str]) -> str:
    """A hyphen at a line's end is the typesetter's if the text nearby has the word without it."""
    text, start = match.string, match.start()
    joint = text[max(0, start - 3) : start] + match[1][:4]
    return "" if text.find(joint, max(0, start - 10_000), start + 10_000) >= 0 else "-"


def _replace_line_end(match: re.Match[str]) -> str:
    """Tell a wrapped line from the end of a paragraph, heading or list item."""
    text, (start, end) = match.string, match.span()
    line = text[max(0, start - 200) : start].rpartition("\n")[2].rstrip()
    before, after = line[-1:], text[end : end + 1]
    if (
        match[0] == "\t"
        or max(match[0].count("\n"), match[0].count("\r")) > 1
        or line.startswith("#")
        or _ITEM.match(text, end)
        or (after.isupper() and len(line) < _SHORTEST_WRAPPED_LINE)
    ):
        return f" {BOUNDARY} "
    if _IS_CJK(before) and _IS_CJK(after):
        is_wrapped = len(line) >= _SHORTEST_WRAPPED_CJK_LINE or "、" in line or "。" in line
        return "" if is_wrapped else BOUNDARY
    return " "


def _replace_unusual(match: Any) -> str:
    found: str = match[0]
    category = unicodedata.category(found[0])
    if category in ("Cs", "Cc"):
        return BOUNDARY
    if category == "Cf":
        return ""
    return unicodedata.normalize("NFKC", found.translate(_REPLACEMENTS)).replace("‐", "-")
