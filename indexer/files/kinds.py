"""What kind of file this is, by its content first and then by its suffix."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from typing import IO

from indexer.errors import InputError
from indexer.files.notices import NoDocumentsError
from indexer.files.opening import OpenFile, suffix_of


class Kind(Enum):
    """A kind of file that we read. Its value is what a message calls it."""

    TEXT = "text"
    CSV = "CSV"
    JSON = "JSON"
    MAIL = "a mail message"
    EXCEL = "an Excel workbook"
    OLD_EXCEL = "an Excel 97 workbook"
    PARQUET = "a Parquet file"
    WORD = "a Word file"
    PDF = "a PDF file"


MARKUP_SUFFIXES = {".md", ".markdown", ".html", ".htm", ".xhtml", ".rst"}
KIND_BY_SUFFIX = {
    **dict.fromkeys([".txt", ".text", *MARKUP_SUFFIXES], Kind.TEXT),
    **dict.fromkeys([".csv", ".tsv", ".tab"], Kind.CSV),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], Kind.JSON),
    **dict.fromkeys([".xlsx", ".xlsm"], Kind.EXCEL),
    ".xls": Kind.OLD_EXCEL,
    ".eml": Kind.MAIL,
    ".parquet": Kind.PARQUET,
    ".docx": Kind.WORD,
    ".pdf": Kind.PDF,
}

_AS_TABLE = "export it as CSV or JSON"
_AS_TEXT = "save it as plain text, .docx or PDF"
_AS_WORKBOOK = "save it as .xlsx or CSV"
_UNPACK = "unpack it first"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_PDF = re.compile(rb"\s*%PDF-\d")
_PARQUET = re.compile(rb"PAR1[\x00-\x1f]")

# Each table gives a sign of a format that we do not read, the format's name, and the remedy.
_UNREAD_BYTES = (
    (rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd", "packed with bzip2, xz or zstd", _UNPACK),
    (rb"7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[ \0]", "a 7z, RAR or tar archive", _UNPACK),
    (rb"SQLite format 3\0", "an SQLite database", _AS_TABLE),
    (rb"ARROW1\0|Obj\x01", "an Arrow or Avro file", "save it as Parquet"),
    (rb"\{\\rtf\d", "an RTF file", _AS_TEXT),
    (rb"%!PS", "a PostScript file", _AS_TEXT),
)
_UNREAD_MEMBERS = (
    ("ppt/presentation.xml", "a PowerPoint file", "save it as PDF"),
    ("xl/workbook.bin", "a binary Excel workbook", _AS_WORKBOOK),
    ("META-INF/container.xml", "an EPUB book", _AS_TEXT),
    ("content.xml", "an OpenDocument file", "save it as .xlsx, .docx or PDF"),
    ("Index/Document.iwa", "a Pages, Numbers or Keynote file", "export it as .xlsx, .docx or PDF"),
)
_UNREAD_OLD_OFFICE = {
    ".doc": ("a Word 97 file", _AS_TEXT),
    ".ppt": ("a PowerPoint file", "save it as PDF"),
    ".msg": ("an Outlook message", "save it as .eml"),
    ".xlsx": ("an Excel workbook with a password", "save it without one"),
    ".docx": ("a Word file with a password", "save it without one"),
}
_XML_PROLOGUE = r"\A\s*(?:<[?!][^>]*>\s*)*"
_BIBTEX_ENTRY = r"^@[A-Za-z]+\s*\{[^,\s{}]*,\s*[\w-]+\s*="
_UNREAD_TEXTS = (
    (r"^TY  - \w+ *\r?\n[A-Z][A-Z\d]  -", "an RIS export", _AS_TABLE),
    (r"\A\s*PMID- \d", "a PubMed (MEDLINE) export", _AS_TABLE),
    (r"\AFN .*\nVR \d", "a Web of Science plain-text export", "export it as tab-delimited"),
    (r"\A\s*%0 .+\n%[A-Z] ", "an EndNote export", _AS_TABLE),
    (rf"\A(?:.{{0,80}}\n){{0,3}}(?:\s*\n|[%@].*\n)*{_BIBTEX_ENTRY}", "a BibTeX file", _AS_TABLE),
    (rf"{_XML_PROLOGUE}<(?:rss|feed)\b", "an RSS or Atom feed", _AS_TABLE),
    (r"\AFrom \S+ +\w{3} \w{3} .*\n[\w-]+: ", "an mbox mailbox", "save its messages as .eml files"),
    (r"\ABEGIN:V(?:CALENDAR|CARD)", "a calendar or address book", _AS_TABLE),
)
_UNREAD_SUFFIXES = {
    ".ris": ("an RIS export", _AS_TABLE),
    ".bib": ("a BibTeX file", _AS_TABLE),
    ".ipynb": ("a Jupyter notebook", "export it as Markdown"),
    ".mht": ("a web archive", "save it as HTML"),
    ".mhtml": ("a web archive", "save it as HTML"),
    **dict.fromkeys([".yaml", ".yml"], ("YAML", _AS_TABLE)),
    ".sql": ("an SQL dump", _AS_TABLE),
}


def is_binary_kind(file: OpenFile) -> bool:
    """Whether binary_kind applies. Refuses the formats whose first bytes show them."""
    for signature, name, remedy in _UNREAD_BYTES:
        if re.match(signature, file.start):
            raise unread(file.path, name, remedy)
    return file.start.startswith((*_ZIP, _OLD_OFFICE)) or any(
        signature.match(file.start) for signature in (_PDF, _PARQUET)
    )


def binary_kind(file: OpenFile, content: IO[bytes]) -> Kind:
    if _PDF.match(file.start):
        return Kind.PDF
    if _PARQUET.match(file.start):
        return Kind.PARQUET
    if file.start.startswith(_ZIP):
        return _zipped_kind(file.path, content)
    if refusal := _UNREAD_OLD_OFFICE.get(suffix_of(file.path)):
        raise unread(file.path, *refusal)
    return Kind.OLD_EXCEL


def _zipped_kind(path: str, content: IO[bytes]) -> Kind:
    import zipfile

    with explaining_damage(path, "a zip archive or Office file"), zipfile.ZipFile(content) as zip:
        members = set(zip.namelist())
    if "xl/workbook.xml" in members:
        return Kind.EXCEL
    if any(member.startswith("word/document") for member in members):
        return Kind.WORD
    for member, name, remedy in _UNREAD_MEMBERS:
        if member in members:
            raise unread(path, name, remedy)
    raise unread(path, "a zip archive", _UNPACK)


def refuse_unread_text(path: str, start: str) -> None:
    """These formats hold many records, and would pass for the prose of one document."""
    suffix = suffix_of(path)
    for signature, name, remedy in _UNREAD_TEXTS:
        if re.search(signature, start, re.MULTILINE):
            raise unread(path, name, remedy)
    if suffix in _UNREAD_SUFFIXES:
        name, remedy = _UNREAD_SUFFIXES[suffix]
        raise unread(path, name, remedy)
    is_xml = suffix == ".xml" or start.lstrip().startswith("<?xml")
    if is_xml and KIND_BY_SUFFIX.get(suffix) is not Kind.TEXT and "<html" not in start.lower():
        raise unread(path, "XML", f"{_AS_TABLE}, or rename it to .txt to tag it as one document")


def unread(path: str, name: str, remedy: str) -> InputError:
    return NoDocumentsError(f"{path} is {name}, which we do not read; {remedy}")


@contextmanager
def explaining_damage(path: str, name: str) -> Iterator[None]:
    """A library that meets a damaged file may raise anything."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{path} cannot be read as {name} ({cause}); save it again") from error
