"""Vocabularies that are lists or tables, Annif's among them."""

import re
from collections.abc import Iterator, Sequence

from indexer.errors import InputError
from indexer.files.concepts import Concept, Term
from indexer.files.delimited import find_header, heads_a_table, read_delimited, unquoted
from indexer.files.notices import counted, listed, notify
from indexer.files.tables import ROWS_ABOVE_HEADER, Columns, Table, plain_name, read_table

# In a table that has several, the earlier is the label.
_LABEL_NAMES = ("label", "preflabel", "preferredlabel", "preferredterm", "term", "keyword")
_SYNONYM_NAME = re.compile(r"alt|synonym|variant|alias|hiddenlabel|nonpreferred|used?for|uf$")
_IDENTIFIER_NAMES = ("uri", "id", "notation", "code")
# "id" and "no" are languages too, but term_id and term_no are not labels.
_WITH_LANGUAGE = re.compile(r"(.+?) ?[_@ (\[]((?!id$|no$)[a-z]{2}(?:-[a-z]{2,4})?)[)\]]?")
_ANNIF_LABEL = re.compile(r"(label)_(id|no)")
_ANNIF_LINE = re.compile(r' *"?(?:<\S+>|\w+:\S+)"? *\t(?=\s*\S)([^\t\r\n]*)')
_SYNONYM_SEPARATOR = re.compile("[|;；\n]")


def _column(heading: str) -> tuple[str, str]:
    """A column's name without spaces or punctuation, and its language."""
    name, language = plain_name(heading).removeprefix("skos:"), ""
    if match := _WITH_LANGUAGE.fullmatch(name):
        name, language = match.groups()
    return re.sub(r"[ _-]", "", name), language


def _is_label(heading: str) -> bool:
    return _column(heading)[0] in _LABEL_NAMES


_COLUMNS = Columns(_is_label, _is_label, "label or term", "Add a header: label,alternatives")


def read_term_lines(path: str, lines: Sequence[str], is_named_text: bool) -> Iterator[Concept]:
    top = lines[:ROWS_ABOVE_HEADER]
    if not (header := find_header(top, _is_label)):
        return iter([])
    first = next(line for line in top if line.strip())
    if _ANNIF_LINE.match(first):
        return _read_annif_lines(path, lines)
    is_first_line = top[header.position] is first
    if is_named_text and not (header.matches and (is_first_line or heads_a_table(header, top))):
        return (Concept([Term(line)], []) for line in lines)
    if is_named_text and len(header.cells) == 1:
        notify(f"{path}: its first line, {first.strip()!r}, is taken for a header")
        return (Concept([Term(line)], []) for line in lines[header.position + 1 :])
    return read_term_table(read_delimited(path, iter(lines), _is_label))


def _read_annif_lines(path: str, lines: Sequence[str]) -> Iterator[Concept]:
    for number, line in enumerate(lines, 1):
        if match := _ANNIF_LINE.match(line):
            yield Concept([Term(unquoted(match[1]))], [])
        elif line.strip():
            raise InputError(f"{path}, line {number}: expected a URI, a tab and a label")


def read_term_table(table: Table) -> Iterator[Concept]:
    columns: dict[str, tuple[str, str]] = {}
    unread: dict[str, None] = {}
    unlabelled = 0
    for row in read_table(table, _COLUMNS):
        labels: dict[str, list[tuple[int, str]]] = {}
        alternatives: list[Term] = []
        for heading, cell in row.items():
            if heading not in columns:
                annif = "uri" in row and _ANNIF_LABEL.fullmatch(heading)
                columns[heading] = (annif[1], annif[2]) if annif else _column(heading)
            name, language = columns[heading]
            if not cell.strip() or name in _IDENTIFIER_NAMES:
                continue
            if name in _LABEL_NAMES:
                labels.setdefault(language, []).append((_LABEL_NAMES.index(name), cell))
            elif _SYNONYM_NAME.match(name):
                alternatives += (Term(text, language) for text in _SYNONYM_SEPARATOR.split(cell))
            else:
                unread[heading] = None
        if not labels:
            unlabelled += 1
            continue
        preferred = []
        for language, choices in labels.items():
            label, *others = (Term(cell, language) for _, cell in sorted(choices))
            preferred.append(label)
            alternatives += others
        yield Concept(preferred, alternatives)
    if unread:
        notify(
            f"{table.name}: not read: {listed(unread)}. Name a column of synonyms 'alternatives'"
        )
    if unlabelled:
        notify(f"{table.name}: skipped {counted(unlabelled, 'row')} with no label")
