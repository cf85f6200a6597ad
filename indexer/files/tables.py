"""CSV and its relatives, as spreadsheets save them."""

import csv
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import TextIO

from indexer.errors import InputError
from indexer.files.limits import LONGEST_LINE, MEGABYTE, first_few

LINES_ABOVE_HEADER = 30
_SEPARATORS = ",;\t|"
_LONGEST_ROW = 64 * MEGABYTE  # the csv module takes four bytes for each character


def plain_name(name: str) -> str:
    return name.strip().casefold()


def find_header(lines: Sequence[str], names: Collection[str]) -> tuple[int, str] | None:
    """The line and separator that give most of the names as whole cells."""
    wanted = set(map(plain_name, names))

    def fit(choice: tuple[int, str]) -> tuple[int, int, int]:
        cells = next(
            csv.reader([lines[choice[0]][:10_000]], delimiter=choice[1], skipinitialspace=True), []
        )
        return len(wanted.intersection(map(plain_name, cells))), -choice[0], len(cells)

    choices = [(at, mark) for at in range(len(lines)) for mark in _SEPARATORS]
    best = max(choices, key=fit, default=None)
    return best if best and fit(best)[0] else None


def read_table(
    path: str,
    lines: Iterator[str],
    names: Collection[str],
    remedy: str = "Name the columns with --fields",
) -> Iterator[dict[str, str]]:
    """Rows by header. Blank rows, and anything above the header, are skipped."""
    top = first_few(lines, LINES_ABOVE_HEADER, len)
    if not (found := find_header(top, names)):
        if not (first := next((line.strip() for line in top if line.strip()), "")):
            return
        raise InputError(
            f"{path}: no header has a column named {' or '.join(names)}; the file begins "
            f"{first[:80]!r}. {remedy}"
        )
    above, separator = found
    csv.field_size_limit(LONGEST_LINE)
    line, row_size = above + 1, 0

    def counted_lines() -> Iterator[str]:
        nonlocal row_size
        for text in chain(top[above:], lines):
            if row_size > _LONGEST_ROW:
                raise InputError(
                    f"{path}, line {line + 1}: a row runs on for over 64 MB; close its quote, "
                    "or save the file as JSON Lines"
                )
            row_size += len(text)
            yield text

    rows = csv.reader(counted_lines(), delimiter=separator, strict=True, skipinitialspace=True)
    try:
        header = [cell.strip() for cell in next(rows)]
        named = [plain_name(cell) for cell in header if cell]
        if twice := [name for name in named if named.count(name) > 1]:
            raise InputError(f"{path}, line {line}: two columns are named {twice[0]!r}")
        for row in rows:
            if any(cell.strip() for cell in row[len(header) :]):
                raise InputError(
                    f"{path}, line {above + rows.line_num}: {len(row)} cells under {len(header)} "
                    f"headings; put quotes around cells that hold {separator!r}"
                )
            cells = [cell.strip() for cell in row]
            is_ruling = len(cells) == 1 < len(header) and not any(map(str.isalnum, cells[0]))
            if any(cells) and cells != header and not is_ruling:
                yield {name: cell for name, cell in zip(header, row, strict=False) if name}
            line, row_size = above + rows.line_num, 0
    except csv.Error as error:
        raise InputError(f"{path}, line {line + 1}: a quote is out of place ({error})") from error


def write_table(output: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(cell: object) -> object:
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
        return f"'{cell}" if is_formula else cell

    csv.writer(output).writerows([inert(cell) for cell in row] for row in chain([header], rows))
