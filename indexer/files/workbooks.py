"""Excel's workbooks, a table for each sheet."""

import datetime
import io
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, TypeVar

from indexer.files.kinds import Kind, explaining_damage
from indexer.files.limits import check_archive, too_large, unpacked_limit
from indexer.files.notices import NoDocumentsError, notify
from indexer.files.tables import Row, Table

_MOST_REFUSALS = 3
Item = TypeVar("Item")
Sheet = tuple[str, bool, Iterable[Iterable[Any]]]  # its name, whether it is shown, its values


def read_each_sheet(
    path: str, content: IO[bytes], kind: Kind, read: Callable[[Table], Iterator[Item]]
) -> Iterator[Item]:
    """Sheets without the wanted columns are skipped, unless no sheet has them."""
    refusals, has_any = [], False
    for table in _tables(path, content, kind):
        try:
            for item in read(table):
                has_any = True
                yield item
        except NoDocumentsError as refusal:
            refusals.append(refusal)
    if refusals and not has_any:
        raise NoDocumentsError(". ".join(map(str, refusals[:_MOST_REFUSALS])))
    for skipped in refusals:
        notify(f"skipped {skipped}")


def _tables(path: str, content: IO[bytes], kind: Kind) -> Iterator[Table]:
    limit = room = unpacked_limit(path)

    def rows(values: Iterable[Iterable[Any]]) -> Iterator[Row]:
        nonlocal room
        with explaining_damage(path, kind.value):
            for number, row in enumerate(values, 1):
                cells = list(map(_cell_text, row))
                # Any number of cells may share one stored string.
                if (room := room - sum(map(len, cells)) - len(cells) - 1) < 0:
                    raise too_large(path, limit)
                yield Row(number, cells)

    with explaining_damage(path, kind.value):
        sheets = _sheets(path, content) if kind is Kind.EXCEL else _old_sheets(content)
    for name, is_shown, values in sheets:
        if is_shown:
            yield Table(f"{path}, sheet {name!r}", rows(values))
        else:
            notify(f"{path}: skipped the hidden sheet {name!r}")


def _sheets(path: str, content: IO[bytes]) -> list[Sheet]:
    import openpyxl  # type: ignore[import-untyped]
    from openpyxl.utils.escape import unescape  # type: ignore[import-untyped]

    def values(sheet: Any) -> Iterator[list[Any]]:
        sheet.reset_dimensions()  # some programs declare fewer rows than they write
        for row in sheet.iter_rows(values_only=True):
            yield [unescape(value) if isinstance(value, str) else value for value in row]

    check_archive(path, content, unpacked_limit(path))
    # Its warnings are about styles and charts that it would lose on saving.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    book = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
    return [(s.title, s.sheet_state == "visible", values(s)) for s in book.worksheets]


def _old_sheets(content: IO[bytes]) -> list[Sheet]:
    import xlrd  # type: ignore[import-untyped]

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    content.seek(0)
    # Its log would otherwise go to standard output, among the results.
    book = xlrd.open_workbook(file_contents=content.read(), logfile=io.StringIO(), ragged_rows=True)
    return [
        (sheet.name, not sheet.visibility, (map(value, row) for row in sheet.get_rows()))
        for sheet in book.sheets()
    ]


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
