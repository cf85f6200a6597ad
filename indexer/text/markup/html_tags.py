"""HTML's text, without its tags and without the parts that are not content."""

import re
from collections.abc import Iterator

from indexer.text.markup.draft import BREAK, Draft, Edit, Range, edited, has_letter, merged
from indexer.text.markup.patterns import pattern

_INLINE = frozenset(
    "a abbr acronym b bdi bdo big bold cite code data del dfn em font i ins italic kbd mark nobr q "
    "rb ruby s samp small span strike strong sub sup time tt u var wbr".split()
)
_OFTEN_UNCLOSED = frozenset(
    "a b blockquote body br center dd div dl dt em font h1 h2 h3 h4 h5 h6 head hr html i img li "
    "link meta ol p pre span strong table td th tr ul wbr".split()
)
_NAME = r"[A-Za-z][\w:.-]*+"
_CLOSED = pattern(rf"</({_NAME})\s*+>")
_DECLARATION = pattern(r"<(?:!--|!\[|!doctype|\?xml|\?php)", re.I)
# A bracket that may open no tag: it lacks a quoted attribute, and is not a plain <name> or </name>.
_DOUBTFUL = pattern(rf"""<(?!{_NAME}\s[^<>=]*+=\s*+["']|/{_NAME}\s*+>)(/?)({_NAME})?([^<>]*+>)?""")
_COMPARISON = pattern(r"^\s(?:[^=]*\s)?(?:and|or|if|then|while|&&|\|\|)\s")
_CDATA = pattern(r"<!\[CDATA\[|\]\]>")
_PAGE = pattern(r"\ufeff?\s*+(?:<[?!][^<>]*+>\s*+)*?<(?:!doctype html|html|head|body)\b", re.I)
_BLOCK_END = pattern(r"<(?:/(?:p|div|td|body)>|br\b)", re.I)
_LINE_ENDS = "\r\n\t"


def is_page(text: str) -> bool:
    """Whether this is a whole page, and not a fragment or another format with some tags in it."""
    return bool(_PAGE.match(text)) or text[-200:].rstrip().lower().endswith(("</html>", "</body>"))


def has_html_blocks(text: str) -> bool:
    """Whether tags, and not line ends, lay out the text."""
    return bool(_BLOCK_END.search(text))


def read_html(draft: Draft) -> None:
    if "<![CDATA[" in draft.text:
        draft.substitute(_CDATA, lambda _: BREAK)
    source = parser_input(draft.text)
    if "<" not in source:
        return
    from indexer.text.markup.main_content import parts_to_leave_out

    for left_out in parts_to_leave_out(source, is_page(draft.text)):
        edits = _edits(source, merged(left_out))
        if has_letter(edited(draft.text, edits).replace("&nbsp;", "")):
            break
    draft.apply(edits)


def parser_input(text: str) -> str:
    """The text on one line, so that columns are offsets, with "<" only where it opens markup."""
    closed = {name.lower() for name in set(_CLOSED.findall(text))}

    def mask(found: re.Match[str]) -> str:
        if not found[2] and _DECLARATION.match(text, found.start()):
            return found[0]
        is_tag = found[2] and found[3] and not found[1] and _is_tag(found[2], found[3], closed)
        return found[0] if is_tag else " " + found[0][1:]

    source = _DOUBTFUL.sub(mask, text)
    for character in _LINE_ENDS:
        source = source.replace(character, " ")
    return source


def _is_tag(name: str, rest: str, closed: set[str]) -> bool:
    """Tell <p> and <font size=2> from List<String>, <me@example.org> and a<b and c>d."""
    lower = name.lower()
    is_known = lower in _OFTEN_UNCLOSED and not (name.istitle() and len(name) > 2)
    if rest == ">":
        return lower in closed or (is_known and (len(name) > 1 or lower == "p"))
    if not rest[0].isspace() or rest.endswith("/>"):
        return rest == "/>" or rest[0].isspace()
    if _COMPARISON.search(rest):
        return False
    return is_known or lower in closed or (bool(closed) and "=" in rest)


def _edits(source: str, left_out: list[Range]) -> list[Edit]:
    """Tags and left-out parts give way to breaks; a run of them gives way to one."""
    edits: list[Edit] = []
    position = 0
    for start, end in [*left_out, (len(source), len(source))]:
        for edit in _tag_edits(source, position, start):
            _add(edits, edit, source)
        if start < end:
            is_reading_aid = source[start : start + 3].lower() in ("<rt", "<rp")
            _add(edits, (start, end, "" if is_reading_aid else BREAK), source)
        position = end
    return edits


def _add(edits: list[Edit], edit: Edit, source: str) -> None:
    if edits:
        start, end, new = edits[-1]
        is_break = BREAK in (new, edit[2])
        if is_break and not source[end : edit[0]].strip():
            edits[-1] = start, edit[1], BREAK
            return
    edits.append(edit)


def _tag_edits(source: str, start: int, end: int) -> Iterator[Edit]:
    from turbohtml import tokenize

    for token in tokenize(source[start:end], capture_source=True, capture_attributes=False):
        if not (markup := token.source):
            continue
        at, name = start + token.col, (token.tag or "").rpartition(":")[2]
        if name == "sup" and markup[1] != "/" and source[at - 1 : at].isdigit():
            new = "^" if source.startswith(tuple("0123456789-−"), at + len(markup)) else ""
        elif name == "a" and source[max(0, at - 40) : at].rstrip().endswith("</a>"):
            new = BREAK  # two links side by side
        else:
            new = "" if name in _INLINE else BREAK
        yield at, at + len(markup), new
