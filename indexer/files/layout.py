"""Which fields of a record hold what, and whether a file's records have them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

from indexer.files.notices import NoDocumentsError, listed, notify
from indexer.files.tables import Columns, plain_name
from indexer.text.document import scalar_text, values_at

Record = dict[str, Any]
DEFAULT_FIELDS = ("title", "body")
_DEFAULT_ID_FIELD = "id"
_LONG_TEXT = 200
_MEASURED_RECORDS = 50
_SEVERAL_WORDS = re.compile(r"[^\W\d_]\W? [^\W\d_]|[^\x00-\u024f]{4}")


@dataclass(frozen=True)
class Layout:
    """Which fields hold what. Names match in any letter case."""

    fields: tuple[str, ...] = DEFAULT_FIELDS
    id_field: str = _DEFAULT_ID_FIELD
    labels: str | None = None
    scope_field: str | None = None
    encoding: str | None = None

    @property
    def names(self) -> list[str]:
        return [
            name for name in (*self.fields, self.id_field, self.labels, self.scope_field) if name
        ]

    @cached_property
    def columns(self) -> Columns:
        return Columns(
            is_wanted=set(map(plain_name, self.fields)).__contains__,
            must_be_unique=set(map(plain_name, self.names)).__contains__,
            description=" or ".join(self.fields),
            remedy="Name the columns with --fields",
        )

    def id_of(self, record: Record) -> str | None:
        if isinstance(plain := record.get(self.id_field), str):  # the usual case, made quick
            return plain.strip() or None
        found = next(chain(values_at(record, self.id_field), values_at(record, "_id")), "")
        return scalar_text(found).strip() or None

    def respelled(self, record: Record) -> Record:
        """The record, with the names of its fields as they were asked for."""
        if not any(map(self._is_misspelled, record)):
            return record

        def respell(name: str) -> str:
            wanted = self._spellings.get(plain_name(name), name)
            return name if wanted in record else wanted

        return {respell(name): value for name, value in record.items()}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {
            plain_name(part): part for name in self.names for part in (name, name.split(".")[0])
        }

    @cached_property
    def _is_misspelled(self) -> Callable[[str], bool]:
        return lru_cache(1000)(lambda name: self._spellings.get(plain_name(name), name) != name)

    def fields_with_text(self, records: Sequence[Record]) -> list[str]:
        return [
            field
            for field in self.fields
            if any(
                isinstance(value, str) and value
                for record in records
                for value in values_at(record, field)
            )
        ]


def check_fields(source: str, records: Sequence[Record], layout: Layout) -> None:
    """Refuse to tag titles alone, or nothing, when the text is under another name."""
    if not records:
        return
    if layout.id_field != _DEFAULT_ID_FIELD and not _has_field(records, layout.id_field):
        notify(f"{source} has no field named {layout.id_field}; check --id-field")
    with_text = layout.fields_with_text(records)
    if not (empty := [field for field in layout.fields if field not in with_text]):
        return
    lengths, worded = _measure(records[:_MEASURED_RECORDS])
    unread = [name for name, _ in lengths.most_common() if name in worded - set(layout.names)]
    if nested := [name for name in unread if name.startswith(tuple(f"{f}." for f in empty))]:
        raise NoDocumentsError(
            f"{source}: {nested[0].rpartition('.')[0]} is an object, not text; the text is in "
            f"{listed(unread)}. Name the text's fields with --fields"
        )
    missing = [field for field in empty if not _has_field(records, field)]
    has_long_text = any(lengths[name] > _LONG_TEXT for name in unread)
    is_optional = layout.fields == DEFAULT_FIELDS and (
        missing == ["title"] or (missing == ["body"] and not has_long_text)
    )
    if missing and not is_optional:
        names = dict.fromkeys([*unread, *(name for name, _ in lengths.most_common())])
        raise NoDocumentsError(
            f"{source} has no field named {' or '.join(missing)}; it has "
            f"{listed(names) or 'none'}. Name the text's fields with --fields"
        )
    if unread:
        notify(
            f"{source} has no text in {' or '.join(empty)}. Not read: {listed(unread)}. "
            "Name the text's fields with --fields"
        )


def _has_field(records: Sequence[Record], field: str) -> bool:
    return any(field in record or any(True for _ in values_at(record, field)) for record in records)


def _measure(records: Sequence[Record]) -> tuple[Counter[str], set[str]]:
    """The longest text of each dotted field, and the fields that hold more than codes."""
    lengths, worded = Counter[str](), set()
    for name, value in chain.from_iterable(map(_leaves, records)):
        text = value if isinstance(value, str) else ""
        lengths[name] = max(lengths[name], len(text))
        if _SEVERAL_WORDS.search(text) or (len(text) > _LONG_TEXT and "://" not in text[:10]):
            worded.add(name)
    return lengths, worded


def _leaves(record: Record) -> Iterator[tuple[str, Any]]:
    pending = list(reversed(record.items()))
    while pending:
        name, value = pending.pop()
        if isinstance(value, dict) and value:
            pending.extend((f"{name}.{key}", item) for key, item in reversed(value.items()))
        elif isinstance(value, list) and value:
            pending.extend((name, item) for item in value[:_MEASURED_RECORDS])
        else:
            yield name, value
