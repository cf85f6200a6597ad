"""Words that a typesetter broke at the end of a line."""

import re

from indexer.text.english_vocabulary import is_known_word
from indexer.text.markup.draft import Draft
from indexer.text.markup.patterns import pattern

# Text from a PDF often has a space where the line ended.
_BROKEN_WORD = pattern(
    r"[-‐\xad](?<=[^\W\d_].)(?:[ ]*+(?P<line_end>\r\n?|\n)[ ]*+|[ ])(?=(?P<tail>[^\W\d_]{1,30}|\d))"
)
_HEAD = pattern(r"(-?)([^\W\d_]+)$")
_LONGEST_HEAD = 30
_NEARBY = 3000
# "pre- and post-war"
_CONJUNCTIONS = frozenset(
    "and or to vs versus nor as und oder bis sowie bzw als wie en of och og eller ja et ou".split()
)
# First halves that keep their hyphen, though some write "realtime" or "longterm".
_MODIFIERS = frozenset("real long short high low well self full half large small open".split())


def join_broken_words(draft: Draft) -> None:
    if "-" in draft.text or "‐" in draft.text or "\xad" in draft.text:
        draft.substitute(_BROKEN_WORD, _joint)


def _joint(match: re.Match[str]) -> str:
    """Go by how the text nearby spells the word, and then by which spellings are English words."""
    text, start, tail = match.string, match.start(), match["tail"]
    if match[0][0] == "\xad":
        return "" if match["line_end"] else match[0]
    before = _HEAD.search(text[max(0, start - _LONGEST_HEAD) : start])
    if not before or tail in _CONJUNCTIONS:
        return match[0]
    head, hyphenated = before[2].lower(), "-" if match["line_end"] else match[0]
    is_typeset = min(len(head), len(tail)) > 1 and tail.islower() and not before[2].isupper()
    if not is_typeset or head in _MODIFIERS:
        return hyphenated
    nearby = text[max(0, start - _NEARBY) : start + _NEARBY]
    if f"{head[1:]}-{tail}" in nearby:
        return "-"
    if head[1:] + tail in nearby or is_known_word(head + tail):
        return ""
    if before[1] or text.startswith("-", match.end("tail")):  # state-of-the-art
        return hyphenated
    if match["line_end"]:
        return "-" if is_known_word(head) and is_known_word(tail) else ""
    is_fragment = before[2].islower() and not is_known_word(head) and " the " in nearby
    return "" if is_fragment else match[0]
