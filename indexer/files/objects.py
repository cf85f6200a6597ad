"""The documents in JSON, in the shapes that APIs, search engines and data frames give them."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from indexer.errors import InputError
from indexer.files.json_values import read_values
from indexer.files.layout import Layout, Record
from indexer.files.notices import listed, notify

_USUAL_WRAPPERS = ("hits", "documents", "docs", "data", "items", "records", "results")
_DEEPEST_WRAPPER = 5
_COMPARED_RECORDS = 20


def read_objects(path: str, lines: Iterator[str], layout: Layout) -> Iterator[Record]:
    values = read_values(path, lines)
    first = list(islice(values, 2))
    shapes = _Shapes(path, layout, is_one_value=len(first) == 1)
    action: Record = {}  # the line that goes before a document in a bulk file
    for number, value in chain(first, values):
        for record in shapes.documents_in(value):
            if isinstance(record, str):
                record = {layout.fields[-1]: record}
            if not isinstance(record, dict):
                raise InputError(
                    f"{path}, line {number}: expected an object with fields or a string, not "
                    f"{repr(record)[:40]}; give each document as one"
                )
            target = record.get("index", record.get("create")) if len(record) == 1 else None
            if isinstance(target, dict):
                action = target
                continue
            if isinstance(record.get("_source"), dict):
                action, record = record, record["_source"]
            yield {"id": action["_id"], **record} if "_id" in action else record
            action = {}


class _Shapes:
    """Tells a document from an object around documents, by where the wanted fields have text."""

    def __init__(self, path: str, layout: Layout, is_one_value: bool) -> None:
        self._path, self._layout, self._is_one_value = path, layout, is_one_value

    def documents_in(self, value: Any) -> list[Any]:
        if not isinstance(value, dict):
            return value if isinstance(value, list) else [value]
        if isinstance(value.get(self._layout.fields[-1]), str) or "_source" in value:
            return [value]
        has_own_fields = not value.keys().isdisjoint(self._layout.names)
        if has_own_fields and not self._is_one_value:
            return [value]
        fit = self._fit([value])
        if (wrapped := self._wrapped(value, fit, has_own_fields)) is not None:
            return wrapped
        if not self._is_one_value:
            return [value]
        if fit:
            self._notice_columns(value)
            return [value]
        return self._from_data_frame(value) or [value]

    def _fit(self, records: list[Any]) -> int:
        """How many of the wanted fields have text."""
        sources = (record.get("_source", record) for record in records[:_COMPARED_RECORDS])
        respelled = [self._layout.respelled(s) for s in sources if isinstance(s, dict)]
        return len(self._layout.fields_with_text(respelled))

    def _wrapped(self, value: Record, own_fit: int, has_own_fields: bool) -> list[Any] | None:
        """The list inside the object that looks more like documents than the object does."""
        lists = dict(_lists_of_objects(value))
        fits = {name: self._fit(records) for name, records in lists.items()}
        is_usual = {name: name.rpartition(".")[2] in _USUAL_WRAPPERS for name in lists}
        best = max(lists, key=lambda n: (fits[n], is_usual[n], len(lists[n])), default=None)
        if best is None:
            return None
        if fits[best] <= own_fit:
            # Where no field fits, the fields of the likely documents make the better message.
            is_most_of_file = self._is_one_value and 2 * len(str(lists[best])) > len(str(value))
            if own_fit or has_own_fields or not (is_usual[best] or is_most_of_file):
                return None
        if others := [name for name in lists if name != best and fits[name]]:
            notify(f"{self._path}: read the documents in {best}, and skipped {listed(others)}")
        return lists[best]

    def _from_data_frame(self, value: Record) -> list[Record] | None:
        """pandas saves a table by column, by row or as a header and rows."""
        columns, rows = value.get("columns"), value.get("data")
        if _is_list_of(columns, str) and _is_list_of(rows, list):
            return [dict(zip(value["columns"], row, strict=False)) for row in value["data"]]
        if not value or not all(isinstance(inner, dict) for inner in value.values()):
            return None
        id_field = self._layout.id_field
        by_row = [{id_field: key} | self._layout.respelled(row) for key, row in value.items()]
        if self._fit(by_row):
            return by_row
        keys = next(iter(value.values())).keys()
        if any(column.keys() != keys for column in value.values()):
            return None
        by_column = [
            {id_field: key} | self._layout.respelled({name: value[name][key] for name in value})
            for key in keys
        ]
        return by_column if all(map(str.isdecimal, keys)) or self._fit(by_column) else None

    def _notice_columns(self, value: Record) -> None:
        """Fields that are all lists of one length may be one document's, or a table's columns."""
        lengths = {len(item) if isinstance(item, list) else 0 for item in value.values()}
        if len(lengths) == 1 and max(lengths) > 1:
            notify(
                f"{self._path} is read as one document whose fields are lists; if they are "
                "columns, save an object for each row"
            )


def _is_list_of(value: Any, item_type: type) -> bool:
    return isinstance(value, list) and all(isinstance(item, item_type) for item in value)


def _lists_of_objects(value: Record, prefix: str = "", depth: int = 1) -> Iterator[tuple[str, Any]]:
    for name, inner in value.items():
        if _is_list_of(inner, dict):
            yield prefix + name, inner
        elif isinstance(inner, dict) and depth < _DEEPEST_WRAPPER:
            yield from _lists_of_objects(inner, f"{prefix}{name}.", depth + 1)
