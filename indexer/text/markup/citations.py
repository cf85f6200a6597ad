"""Citations, lists of references and copyright notices."""

import re
from collections.abc import Iterator

from indexer.text.markup.draft import BOUNDARY, Range, as_lines
from indexer.text.markup.patterns import pattern

_YEAR = r"(?:1[89]|20)\d\d[a-z]?"
_SURNAME = r"(?:(?:van|von|de|der)\s){0,2}[A-ZÀ-Þ][a-zß-ɏ'’][\w'’-]{0,30}+"
_AUTHORS = rf"{_SURNAME}(?:,\s{_SURNAME}){{0,5}}"
# A name and a year with no comma may be a product, as in (Windows 2000).
_SOURCE = rf"""{_AUTHORS}(?:\set\.?\sal\.?,?|,?\s(?:and|&)\s{_SURNAME},?|,)\s{_YEAR}
    (?:,\s?{_YEAR})*+(?:[,:]\s?(?:pp?\.\s?)?[\d–-]++)?"""
_IN_BRACKETS = pattern(
    rf"""[(\[](?:(?:see(?:\salso)?|e\.g\.|cf\.),?\s)?
    (?:{_SOURCE}|{_SURNAME}\s{_YEAR}(?=;))(?:;\s(?:{_SOURCE}|{_SURNAME}\s{_YEAR})){{0,20}}+[)\]]
    | \[(?:citation\sneeded|clarification\sneeded|edit|@[\w:.-]++)\]""",
    re.VERBOSE,
)
_ET_AL = pattern(r" et al\b\.?")
_LAST_SURNAME = pattern(rf"{_SURNAME}$")
_REFERENCES = pattern(
    r"""\n[ \d.]{0,6}(?:References|REFERENCES|Bibliography|BIBLIOGRAPHY|Works[ ][Cc]ited
        |Literature[ ][Cc]ited|Literatur(?:verzeichnis)?|Références|Bibliographie|Referencias
        |Bibliografía|Referências|Список[ ]литературы|参考文献|引用文献|참고문헌):?[ ]*+(?=\n)""",
    re.VERBOSE,
)
_NEXT_ENTRY = pattern(rf"(?s:.){{0,400}}?\b{_YEAR}\b.{{0,300}}")
_FEWEST_ENTRIES = 2
_COPYRIGHT = pattern(
    rf"""(?:(?:Copyright[ ]?)?(?:©|\([cC]\))[ ]?(?:Copyright[ ])?|Copyright[ ]){_YEAR}
        (?:[ ]?[-–,][ ]?\d{{2,4}})*+,?(?:[ ](?:[A-Z(&][\w&()-]*+(?:\.[A-Z])*+,?|by|of|and|the))*+
        (?:\.[ ]Published[ ]by(?:[ ][A-Z][\w.]*+){{1,5}})?
    | ©(?:[ ]?[A-Z][\w&-]*+){{1,6}}
    | All[ ][Rr]ights[ ][Rr]eserved""",
    re.VERBOSE,
)


def find_citations(text: str) -> Iterator[Range]:
    if "[" in text or "(" in text:
        yield from (citation.span() for citation in _IN_BRACKETS.finditer(text))
    for others in _ET_AL.finditer(text):
        if name := _LAST_SURNAME.search(text, max(0, others.start() - 40), others.start()):
            yield name.start(), others.end()
    if "©" in text or "Copyright" in text or "eserved" in text:
        yield from (notice.span() for notice in _COPYRIGHT.finditer(text))
    if "\n" in text or BOUNDARY in text:
        yield from _reference_lists(text)


def _reference_lists(text: str) -> Iterator[Range]:
    """A list runs from its heading for as long as years keep coming."""
    lines = as_lines(text)
    position = 0
    while heading := _REFERENCES.search(lines, position):
        position, entries = heading.end(), 0
        while entry := _NEXT_ENTRY.match(lines, position):
            position, entries = entry.end(), entries + 1
        if entries >= _FEWEST_ENTRIES:
            yield heading.start(), min(position - 1, len(text))
