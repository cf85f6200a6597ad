"""The syntax of CSV and its relatives, as spreadsheets and programs save them."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from indexer.errors import InputError
from indexer.files.limits import LONGEST_LINE, MEGABYTE, first_few
from indexer.files.tables import ROWS_ABOVE_HEADER, Row, Table, Wanted, count_wanted

_SEPARATORS = ",;\t|"
_LONGEST_ROW = 60 * MEGABYTE  # the csv module takes four bytes for each character
_LONGEST_HEADER = 10_000
_LONGEST_COLUMN_NAME = 60


class Header(NamedTuple):
    """A line that may be a table's header. matches counts the wanted names among its cells."""

    position: int
    separator: str
    cells: list[str]
    matches: int


def find_header(top: Sequence[str], is_wanted: Wanted) -> Header | None:
    """The line and separator that give most of the wanted names; failing that, the first line."""
    choices = []
    for position, line in enumerate(top):
        for separator in _SEPARATORS if line.strip() else "":
            cells = next(_reader([line[:_LONGEST_HEADER]], separator, strict=False), [])
            choices.append(Header(position, separator, cells, count_wanted(cells, is_wanted)))
    return max(choices, key=lambda h: (h.matches, -h.position, len(h.cells)), default=None)


def heads_a_table(header: Header, top: Sequence[str]) -> bool:
    """Whether the header and the lines below it are too regular for prose."""
    width = len(header.cells)
    if width < 2 or max(map(len, header.cells)) > _LONGEST_COLUMN_NAME:
        return False
    csv.field_size_limit(LONGEST_LINE)
    below = (line[:MEGABYTE] for line in top[header.position + 1 :])
    rows = [row for row in _reader(below, header.separator, strict=False) if any(row)]
    fitting = [row for row in rows if len(row) >= width and not any(row[width:])]
    return 2 * len(fitting) > len(rows) or (header.matches > 1 and bool(fitting))


def read_delimited(path: str, lines: Iterator[str], is_wanted: Wanted) -> Table:
    top = first_few(lines, ROWS_ABOVE_HEADER, len)
    if not (header := find_header(top, is_wanted)):
        return Table(path, iter([]))
    above = [
        Row(number, [line.strip(_SEPARATORS + " \r\n")])
        for number, line in enumerate(top[: header.position], 1)
        if not line.startswith("sep=")  # Excel's note of the separator
    ]
    below = _Rows(path, chain(top[header.position :], lines), header)
    return Table(path, chain(above, below))


def _reader(
    lines: Iterator[str] | list[str], separator: str, strict: bool = True
) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, strict=strict, skipinitialspace=True)


class _Rows:
    """The rows from a header on. One that breaks CSV's quoting is tried in other programs' ways."""

    def __init__(self, path: str, lines: Iterator[str], header: Header) -> None:
        self._path, self._lines, self._separator = path, lines, header.separator
        self._width = len(header.cells)
        self._number = header.position + 1
        self._taken: list[str] = []  # the lines of the row that is being read
        self._put_back: deque[str] = deque()

    def __iter__(self) -> Iterator[Row]:
        csv.field_size_limit(LONGEST_LINE)
        while True:
            try:
                for cells in _reader(self._take_lines(), self._separator):
                    yield self._finish(cells)
                return
            except csv.Error as error:
                if not (mended := self._with_escaped_quotes() or self._with_literal_quotes()):
                    raise InputError(
                        f"{self._path}, line {self._number}: a quote is out of place ({error}); "
                        'put the cell in quotes, and write each " inside it as ""'
                    ) from error
                yield self._finish(mended)

    def _take_lines(self) -> Iterator[str]:
        size = 0
        while line := (self._put_back.popleft() if self._put_back else next(self._lines, "")):
            size = size + len(line) if self._taken else 0
            if size > _LONGEST_ROW:
                raise InputError(
                    f"{self._path}, line {self._number}: a row runs on for over 60 MB; close its "
                    "quote, or save the file as JSON Lines"
                )
            self._taken.append(line)
            yield line

    def _take_again(self) -> Iterator[str]:
        self._put_back.extendleft(reversed(self._taken))
        self._taken.clear()
        return self._take_lines()

    def _finish(self, cells: list[str]) -> Row:
        row = Row(self._number, cells)
        self._number += len(self._taken)
        self._taken.clear()
        if len(cells) > self._width and any(map(str.strip, cells[self._width :])):
            raise InputError(
                f"{self._path}, line {row.number}: {len(cells)} cells under {self._width} "
                f"headings; put quotes around cells that hold {self._separator!r}"
            )
        return row

    def _with_escaped_quotes(self) -> list[str] | None:
        """R and MySQL put a backslash before a quote inside a cell."""
        lines = (line.replace('\\"', '""') for line in self._take_again())
        try:
            return next(_reader(lines, self._separator))
        except csv.Error:
            return None

    def _with_literal_quotes(self) -> list[str] | None:
        """Many programs quote nothing, so that a cell may just begin with a quoted word."""
        line = next(self._take_again()).rstrip("\r\n")
        cells = line.split(self._separator)
        fits = len(cells) >= self._width and not any(cells[self._width :])
        pairs_up = not any(cell.count('"') % 2 for cell in cells)
        return (
            list(map(unquoted, cells)) if fits and (pairs_up or self._separator == "\t") else None
        )


def unquoted(cell: str) -> str:
    """A cell without its quotes, if it is quoted as CSV would have it."""
    is_quoted = (
        len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    )
    return cell[1:-1].replace('""', '"') if is_quoted else cell
