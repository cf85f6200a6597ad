"""The records of one file, from the reader for its kind."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import IO

from indexer.files import kinds
from indexer.files.decoding import read_lines
from indexer.files.delimited import find_header, heads_a_table, read_delimited
from indexer.files.kinds import Kind
from indexer.files.layout import DEFAULT_FIELDS, Layout, Record, check_fields
from indexer.files.limits import first_few, whole_text
from indexer.files.notices import NoDocumentsError, listed, notify
from indexer.files.objects import read_objects
from indexer.files.opening import OpenFile, open_file, suffix_of
from indexer.files.parquet import read_parquet
from indexer.files.prose import Prose, read_mail, read_pdf, read_word
from indexer.files.tables import ROWS_ABOVE_HEADER, Table, read_table
from indexer.files.workbooks import read_each_sheet
from indexer.text.document import MAX_CHARACTERS
from indexer.text.titles import find_title

_CHECKED_RECORDS = 1000
_JSON_START = re.compile(r'\s*(\{\s*(\}|"[^"\n]*"\s*:)|\[\s*([{\]]|"[^\n]*?"\s*[,\]]))')
_JSON_LINE_END = re.compile(r'([][{},"\d]|true|false|null|^)\s*$')
_LOOKED_AT = 1000  # characters of each of a file's first lines


def read_file(path: str, name: str, layout: Layout, may_cut: bool) -> Iterator[Record]:
    """name is the id of a file that is one document."""
    with open_file(path) as file:
        if kinds.is_binary_kind(file):
            with file.seekable() as content:
                yield from _read_binary(
                    path, content, kinds.binary_kind(file, content), name, layout
                )
        elif kinds.KIND_BY_SUFFIX.get(suffix_of(path)) is Kind.MAIL:
            with file.seekable() as content:
                yield _prose_record(name, read_mail(path, content.read()), layout)
        else:
            yield from _read_text(file, name, layout, may_cut)


def _read_binary(
    path: str, content: IO[bytes], kind: Kind, name: str, layout: Layout
) -> Iterator[Record]:
    if kind is Kind.PARQUET:
        yield from _checked(path, read_parquet(path, content), layout)
    elif kind is Kind.WORD:
        yield _prose_record(name, read_word(path, content), layout)
    elif kind is Kind.PDF:
        yield _prose_record(name, read_pdf(path, content), layout)
    else:
        yield from read_each_sheet(path, content, kind, lambda sheet: _table_records(sheet, layout))


def _read_text(file: OpenFile, name: str, layout: Layout, may_cut: bool) -> Iterator[Record]:
    path, lines = file.path, read_lines(file, layout.encoding)
    top = first_few(lines, ROWS_ABOVE_HEADER, len)
    kind, lines = _text_kind(path, top, layout), chain(top, lines)
    if kind is Kind.JSON:
        yield from _checked(path, read_objects(path, lines, layout), layout)
    elif kind is Kind.CSV:
        yield from _table_records(read_delimited(path, lines, layout.columns.is_wanted), layout)
    else:
        if may_cut:
            lines = iter(first_few(lines, MAX_CHARACTERS + 1, len, room=MAX_CHARACTERS))
        text = whole_text(path, lines)
        yield _prose_record(name, Prose(find_title(text), text), layout)


def _text_kind(path: str, top: Sequence[str], layout: Layout) -> Kind:
    """Programs save tables and records under any suffix, and most often under .txt."""
    suffix = suffix_of(path)
    promised = kinds.KIND_BY_SUFFIX.get(suffix)
    if suffix in kinds.MARKUP_SUFFIXES:
        return Kind.TEXT
    if promised in (Kind.CSV, Kind.JSON):
        return promised
    start = "".join(line[:_LOOKED_AT] for line in top)
    kinds.refuse_unread_text(path, start)
    is_named_text = promised is Kind.TEXT
    if not start.strip():
        return Kind.TEXT if is_named_text else Kind.JSON
    has_no_prose = all(_JSON_LINE_END.search(line[-_LOOKED_AT:]) for line in top)
    if _JSON_START.match(start) and (has_no_prose or not is_named_text):
        return Kind.JSON
    if _is_table(path, top, layout, is_named_text):
        return Kind.CSV
    if promised and not is_named_text:
        raise NoDocumentsError(f"{path} is not {promised.value}, but text or HTML; save it again")
    return Kind.TEXT


def _is_table(path: str, top: Sequence[str], layout: Layout, is_named_text: bool) -> bool:
    if not (header := find_header(top, layout.columns.is_wanted)):
        return False
    is_regular = heads_a_table(header, top)
    if header.matches:
        is_bare_header = len(header.cells) > 1 and header.matches == len(layout.fields)
        return is_regular or (is_bare_header and not is_named_text)
    # In prose, a space follows a comma.
    if is_regular and f"{header.separator} " not in top[header.position]:
        if layout.fields != DEFAULT_FIELDS and header.separator == "\t":
            return True  # so that the columns that were asked for are reported as missing
        notify(
            f"{path} is read as one document; if it is a table, choose among its columns with "
            f"--fields: {listed(header.cells)}"
        )
    return False


def _table_records(table: Table, layout: Layout) -> Iterator[Record]:
    return _checked(table.name, read_table(table, layout.columns), layout)


def _checked(source: str, raw: Iterator[Record], layout: Layout) -> Iterator[Record]:
    records = map(layout.respelled, raw)
    first = first_few(records, _CHECKED_RECORDS, lambda record: len(str(record)))
    check_fields(source, first, layout)
    yield from chain(first, records)


def _prose_record(name: str, prose: Prose, layout: Layout) -> Record:
    """The whole text is the body, so that offsets are the file's own."""
    record = {layout.id_field: name, layout.fields[-1]: prose.text}
    if len(layout.fields) > 1 and prose.title:
        record[layout.fields[0]] = prose.title
    return record
