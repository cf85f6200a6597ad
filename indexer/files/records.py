"""Documents from files and folders, whatever their format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from indexer.errors import InputError
from indexer.files.limits import first_few, whole_text, within_memory
from indexer.files.objects import read_objects
from indexer.files.opening import STANDARD_INPUT, read_lines
from indexer.files.tables import LINES_ABOVE_HEADER, find_header, plain_name, read_table
from indexer.text.document import MAX_CHARACTERS, Document, scalar_text, values_at
from indexer.text.titles import find_title

DEFAULT_FIELDS = ("title", "body")
_TEXT = {".txt", ".text", ".md", ".markdown", ".html", ".htm", ".rst"}
_TABLES = {".csv", ".tsv", ".tab"}
_OBJECTS = {".json", ".jsonl", ".ndjson"}
_CHECKED_RECORDS = 1000
_LONG_TEXT = 200


@dataclass(frozen=True)
class Layout:
    """Which fields hold what. Names match in any letter case."""

    fields: tuple[str, ...] = DEFAULT_FIELDS
    id_field: str = "id"
    labels: str | None = None
    scope_field: str | None = None
    encoding: str | None = None

    @property
    def names(self) -> list[str]:
        return [
            name for name in (*self.fields, self.id_field, self.labels, self.scope_field) if name
        ]

    def id_of(self, record: dict[str, Any]) -> str | None:
        found = next(chain(values_at(record, self.id_field), values_at(record, "_id")), "")
        return scalar_text(found).strip() or None


def read_documents(paths: Sequence[str], layout: Layout) -> list[Document]:
    """A document without an id gets its number, from 1."""
    fields = layout.fields, layout.labels, layout.scope_field
    with within_memory("these documents"):
        documents = [
            Document.from_record(layout.id_of(record) or str(number), record, *fields)
            for number, record in enumerate(read_records(paths, layout, may_cut=True), 1)
        ]
    if layout.labels and documents and not any(document.labels for document in documents):
        raise InputError(f"no document has keywords in {layout.labels!r}; check --labels")
    if layout.scope_field and documents and not any(document.scope for document in documents):
        raise InputError(f"no document has {layout.scope_field!r}; check --scope-field")
    return documents


def read_records(
    paths: Sequence[str], layout: Layout, may_cut: bool = False
) -> Iterator[dict[str, Any]]:
    """With may_cut, a text file is read only until it is longer than a document can be."""
    with within_memory("these documents"):
        for path, name in _files(paths):
            yield from _read_file(path, name, layout, may_cut)


def _files(paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    for path in paths:
        if path == STANDARD_INPUT or not Path(path).is_dir():
            yield path, path
            continue
        inside = [
            file.relative_to(path) for file in sorted(Path(path).rglob("*")) if file.is_file()
        ]
        names = [
            str(file)
            for file in inside
            if _suffix(str(file)) in _TEXT | _TABLES | _OBJECTS
            and not any(part.startswith(".") for part in file.parts)
        ]
        if not names:
            raise InputError(f"{path} holds no text, Markdown, HTML, CSV or JSON file")
        for name in names:
            yield str(Path(path, name)), name


def _suffix(path: str) -> str:
    return Path(path.lower().removesuffix(".gz")).suffix


def _read_file(path: str, name: str, layout: Layout, may_cut: bool) -> Iterator[dict[str, Any]]:
    lines, suffix = read_lines(path, layout.encoding), _suffix(path)
    if suffix not in _TEXT | _TABLES | _OBJECTS:
        top = first_few(lines, LINES_ABOVE_HEADER, len)
        lines, suffix = chain(top, lines), _guess_suffix(top, layout)
    if suffix in _TEXT:
        if may_cut:
            lines = iter(first_few(lines, MAX_CHARACTERS + 1, len, room=MAX_CHARACTERS))
        yield _text_record(name, whole_text(path, lines), layout)
        return
    raw = read_table(path, lines, layout.fields) if suffix in _TABLES else read_objects(path, lines)
    spelling = {
        plain_name(part): part for name in layout.names for part in (name, name.split(".")[0])
    }
    records = (_respelled(record, spelling) for record in raw)
    first = first_few(records, _CHECKED_RECORDS, lambda record: len(str(record)))
    _check_fields(path, first, layout)
    yield from chain(first, records)


def _guess_suffix(top: list[str], layout: Layout) -> str:
    start = "".join(line[:100] for line in top)
    if not start.strip() or re.match(r'\s*(\{\s*["}]|\[\s*[{\]])', start):
        return ".json"
    header = find_header(top, layout.fields)
    return ".csv" if header and header[1] in top[header[0]] else ".txt"


def _text_record(name: str, text: str, layout: Layout) -> dict[str, Any]:
    """The whole file is the body, so that offsets are the file's own."""
    record = {layout.id_field: name, layout.fields[-1]: text}
    if len(layout.fields) > 1 and (title := find_title(text)):
        record[layout.fields[0]] = title
    return record


def _respelled(record: dict[str, Any], spelling: dict[str, str]) -> dict[str, Any]:
    def respell(name: str) -> str:
        wanted = spelling.get(plain_name(name), name)
        return name if wanted in record else wanted

    return {respell(name): value for name, value in record.items()}


def _check_fields(path: str, records: list[dict[str, Any]], layout: Layout) -> None:
    """Refuse to tag titles alone, or nothing, when the text is under another name."""
    names = dict.fromkeys(name for record in records for name in record)
    missing = [
        field
        for field in layout.fields
        if field not in names and not any(any(True for _ in values_at(r, field)) for r in records)
    ]
    has_other_text = any(
        isinstance(value, str) and len(value) > _LONG_TEXT and name not in layout.names
        for record in records[:50]
        for name, value in record.items()
    )
    is_optional = layout.fields == DEFAULT_FIELDS and (
        missing == ["title"] or (missing == ["body"] and not has_other_text)
    )
    if records and missing and not is_optional:
        raise InputError(
            f"{path} has no field named {' or '.join(missing)}; it has "
            f"{', '.join(list(names)[:15]) or 'none'}. Name the text's fields with --fields"
        )
