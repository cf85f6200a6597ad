"""Documents from files and folders, whatever their format."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from indexer.errors import InputError
from indexer.files.decoding import check_encoding
from indexer.files.kinds import KIND_BY_SUFFIX
from indexer.files.layout import Layout, Record
from indexer.files.limits import within_memory
from indexer.files.notices import NoDocumentsError, counted, listed, notify
from indexer.files.opening import STANDARD_INPUT, suffix_of
from indexer.files.readers import read_file
from indexer.text.document import Document

__all__ = ["Layout", "read_documents", "read_records"]
_HIDDEN = (".", "~$")  # the second begins the name of Office's lock files
# Records in these formats are someone's data, so a fault in them stops the whole command.
_DATA_SUFFIXES = {".csv", ".tsv", ".tab", ".jsonl", ".ndjson"}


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
    if empty := [document.id for document in documents if not document.passages]:
        notify(
            f"no text in {' or '.join(layout.fields)} of {counted(len(empty), 'document')}: "
            f"{listed(empty, 5)}"
        )
    notice_cut(documents)
    return documents


def notice_cut(documents: Sequence[Document]) -> None:
    for document in documents:
        if document.was_cut:
            notify(f"{document.id}: only its first two million characters are read")


def read_records(paths: Sequence[str], layout: Layout, may_cut: bool = False) -> Iterator[Record]:
    """With may_cut, a text file is read only until it is longer than a document can be."""
    check_encoding(layout.encoding)
    for path in paths:
        with within_memory(path):
            if path != STANDARD_INPUT and Path(path).is_dir():
                yield from _read_folder(Path(path), layout, may_cut)
            else:
                yield from read_file(path, path, layout, may_cut)


def _read_folder(folder: Path, layout: Layout, may_cut: bool) -> Iterator[Record]:
    """One stray or damaged file does not keep the others from being read."""
    names = _readable_files(folder)
    refusals = []
    for name in names:
        records = read_file(str(folder / name), name, layout, may_cut)
        try:
            first = next(records, None)
        except InputError as refusal:
            if suffix_of(name) in _DATA_SUFFIXES and not isinstance(refusal, NoDocumentsError):
                raise
            refusals.append(refusal)
            if len(refusals) == len(names):
                raise
            notify(f"skipped a file: {refusal}")
            continue
        if first is not None:
            yield first
            yield from records


def _readable_files(folder: Path) -> list[str]:
    readable, others = [], []
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder)
        if any(part.startswith(_HIDDEN) for part in name.parts):
            continue
        if file.is_dir():
            if file.is_symlink():
                notify(f"skipped {file}, a link to a folder; name it to have it read")
        elif suffix_of(file.name) in KIND_BY_SUFFIX and (file.is_file() or not file.exists()):
            readable.append(str(name))
        else:
            others.append(suffix_of(file.name) or "no suffix")
    skipped = f"{counted(len(others), 'file')} ({listed(sorted(set(others)))})"
    if not readable:
        raise InputError(
            f"{folder} holds no text, Markdown, HTML, mail, table, JSON, Word or PDF file"
            + (f", only {skipped}; name a file to have it read as text" if others else "")
        )
    if others:
        notify(f"{folder}: skipped {skipped}; name a file to have it read as text")
    return readable
