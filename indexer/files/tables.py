"""Rows under a header, from any kind of table; and the CSV that we write."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, TextIO

from indexer.errors import InputError
from indexer.files.limits import first_few
from indexer.files.notices import NoDocumentsError, counted, listed, notify

ROWS_ABOVE_HEADER = 31  # the header itself is the last of them
Wanted = Callable[[str], bool]  # says of a plain name whether its column is looked for


class Row(NamedTuple):
    """A table's cells as text, and the line or row where they begin."""

    number: int
    cells: list[str]


class Table(NamedTuple):
    """The rows of one file or sheet, and what a message calls it."""

    name: str
    rows: Iterator[Row]


class Columns(NamedTuple):
    """What a reader needs of a table's header, and what to say when it is not there."""

    is_wanted: Wanted
    must_be_unique: Wanted
    description: str
    remedy: str


def plain_name(name: str) -> str:
    return name.strip().casefold()


def count_wanted(cells: Iterable[str], is_wanted: Wanted) -> int:
    return sum(map(is_wanted, set(map(plain_name, cells))))


def read_table(table: Table, columns: Columns) -> Iterator[dict[str, str]]:
    """Rows by header. Blank rows, and anything above the header, are skipped."""
    rows = (row for row in table.rows if any(map(str.strip, row.cells)))
    top = first_few(rows, ROWS_ABOVE_HEADER, lambda row: sum(map(len, row.cells)))
    if not top:
        return
    header = max(top, key=lambda row: count_wanted(row.cells, columns.is_wanted))
    if not count_wanted(header.cells, columns.is_wanted):
        raise NoDocumentsError(
            f"{table.name}: no header has a column named {columns.description}; it has "
            f"{listed(_columns_by_length(top))}. {columns.remedy}"
        )
    if above := top.index(header):
        notify(f"{table.name}: skipped {counted(above, 'line')} above the header")
    headings = [cell.strip() for cell in header.cells]
    names = _distinct_names(table.name, header, columns.must_be_unique)
    for row in chain(top[above + 1 :], rows):
        first = row.cells[0].strip()
        if first == headings[0] and [cell.strip() for cell in row.cells] == headings:
            continue
        is_ruling = len(row.cells) == 1 < len(names) and not any(map(str.isalnum, first))
        if not is_ruling:
            yield {name: cell for name, cell in zip(names, row.cells, strict=False) if name}


def _columns_by_length(top: Sequence[Row]) -> list[str]:
    """The likely header's names, those over the most text first."""
    header = max(top, key=lambda row: len(row.cells))
    lengths = Counter(dict.fromkeys(header.cells, 0))
    for row in top[top.index(header) + 1 :]:
        for name, cell in zip(header.cells, row.cells, strict=False):
            lengths[name] += len(cell)
    return [name.strip() for name, _ in lengths.most_common() if name.strip()]


def _distinct_names(table: str, header: Row, must_be_unique: Wanted) -> list[str]:
    """A repeated name gets a number, so that neither column is lost."""
    names, seen = [], Counter[str]()
    for name in map(str.strip, header.cells):
        seen[plain := plain_name(name)] += 1
        is_repeated = bool(name) and seen[plain] > 1
        if is_repeated and must_be_unique(plain):
            raise InputError(
                f"{table}, line {header.number}: two columns are named {plain!r}; rename one"
            )
        names.append(f"{name} ({seen[plain]})" if is_repeated else name)
    return names


def write_table(output: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(cell: object) -> object:
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
        return f"'{cell}" if is_formula else cell

    csv.writer(output).writerows([inert(cell) for cell in row] for row in chain([header], rows))
