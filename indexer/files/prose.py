"""The title and text of Word files, PDF files and mail messages."""

import importlib.util
import logging
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from indexer.errors import InputError
from indexer.files.kinds import Kind, explaining_damage
from indexer.files.limits import MEGABYTE, check_archive, too_large, unpacked_limit
from indexer.files.notices import NoDocumentsError, counted, listed, notify

_LEAST_LIMIT = 32 * MEGABYTE  # parsed, these formats take many times their size
_LARGEST_PDF_STREAM = 32 * MEGABYTE
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_ALTERNATIVE = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"


class Prose(NamedTuple):
    """One document's text, and the title that it gives itself, if any."""

    title: str | None
    text: str


def read_word(path: str, content: IO[bytes]) -> Prose:
    """The body with its tables and text boxes, as it reads with all changes accepted."""
    _require("docx", path, Kind.WORD)
    import docx

    with explaining_damage(path, Kind.WORD.value):
        check_archive(path, content, unpacked_limit(path, _LEAST_LIMIT))
        document = docx.Document(content)
        body = document.element.body
        for copy in list(body.iter(_WORD_ALTERNATIVE, f"{_WORD}moveFrom")):
            copy.clear()  # the same text is also elsewhere
        paragraphs = [(p.style, text) for p in body.iter(f"{_WORD}p") if (text := _text_of(p))]
        headings = {
            style.style_id
            for style in document.styles
            if (style.name or "").lower() in ("title", "heading 1")
        }
    title = paragraphs[0][1] if paragraphs and paragraphs[0][0] in headings else None
    return Prose(title, "\n\n".join(text for _, text in paragraphs))


def _text_of(paragraph: Any) -> str:
    """A text box puts paragraphs inside a paragraph; their runs are their own."""
    runs = paragraph.iter(f"{_WORD}r")
    own = (run for run in runs if next(run.iterancestors(f"{_WORD}p")) is paragraph)
    return "".join(run.text for run in own).strip()


def read_pdf(path: str, content: IO[bytes]) -> Prose:
    _require("pypdf", path, Kind.PDF)
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it reports every flaw that it mends
    with explaining_damage(path, Kind.PDF.value):
        try:
            with pypdf.apply_configuration(
                zlib_maximum_output_length=_LARGEST_PDF_STREAM,
                array_based_stream_maximum_output_length=_LARGEST_PDF_STREAM,
            ):
                pages = list(_page_texts(path, pypdf.PdfReader(content)))
        except pypdf.errors.FileNotDecryptedError as error:
            raise InputError(f"{path} is a PDF file with a password; save it without") from error
        except pypdf.errors.LimitReachedError as error:
            raise InputError(
                f"{path} unpacks to more than we read of a PDF file ({error}); export its text"
            ) from error
    if not any(pages):
        raise NoDocumentsError(f"{path} is a PDF file with no text; if it is a scan, run OCR on it")
    if blank := [str(number) for number, text in enumerate(pages, 1) if not text]:
        notify(
            f"{path}: no text on {counted(len(blank), 'page')} ({listed(blank)}); scans need OCR"
        )
    return Prose(None, "\n\n".join(filter(None, pages)))


def _page_texts(path: str, reader: Any) -> Iterator[str]:
    """All pages are measured before any is parsed, which is far slower."""
    limit = room = unpacked_limit(path, _LEAST_LIMIT)
    for page in reader.pages:
        drawing = page.get_contents()
        if drawing is not None and (room := room - len(drawing.get_data())) < 0:
            raise too_large(path, limit)
    for page in reader.pages:
        yield page.extract_text().strip()


def read_mail(path: str, message: bytes) -> Prose:
    import email
    import email.policy

    with explaining_damage(path, Kind.MAIL.value):
        parsed = email.message_from_bytes(message, policy=email.policy.default)
        body = parsed.get_body(("plain", "html"))
        if body is not None and not body.get_content_charset():
            body.set_param("charset", "utf-8")
        if attached := [part.get_filename() or "unnamed" for part in parsed.iter_attachments()]:
            notify(f"{path}: skipped its attachments ({listed(attached)})")
        subject = str(parsed["subject"] or "") or None
        return Prose(subject, "" if body is None else body.get_content())


def _require(module: str, path: str, kind: Kind) -> None:
    if not importlib.util.find_spec(module):
        raise NoDocumentsError(
            f"{path} is {kind.value}; export its text, or install the reader with "
            "pip install '.[documents]'"
        )
