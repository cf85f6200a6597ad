"""A message as mail programs store it: its headers, MIME parts and transfer encoding."""

import quopri
import re
from typing import NamedTuple

from indexer.text.markup.draft import BREAK, Draft, Range, as_lines
from indexer.text.markup.patterns import pattern

_LONGEST_HEADERS = 100_000
_OPENING = pattern(r"From \S++ .{1,60}[\r\n]|[A-Z][\w-]{1,40}: ")
_FIELD = r"[A-Za-z][\w-]*+:.*+(?:\n[ \t]++\S.*+)*+"
_HEADERS = pattern(rf"(?:\nFrom .*+)?(?:\n{_FIELD}){{2,}}+")
_SENDER = pattern(r"\nFrom:(.*+)", re.I)
_SUBJECT = pattern(r"\nSubject:[ \t]*+(.*+(?:\n[ \t]++\S.*+)*+)", re.I)
_PART = pattern(
    rf"""(?:\n--\S++[ ]*+)?(?:\n(?i:Content-|MIME-){_FIELD})++ | \n--\S{{8,}}(?<=--)[ ]*+(?=\n)
    | (?:\n[A-Za-z0-9+/]{{60,}}+[ ]?(?=\n))++(?:\n[A-Za-z0-9+/]*+=*+(?=[ ]?\n))?
    | \nThis[ ]is[ ]a[ ]multi-?part[ ]message.*+""",
    re.VERBOSE,
)
_IS_QUOTED_PRINTABLE = pattern(r"Encoding: *quoted-printable", re.I)
_QUOTED_PRINTABLE = pattern(r"(?:=(?:[0-9A-F]{2}|\r?\n))++")


class Headers(NamedTuple):
    """Where a message's headers end, and where its subject is."""

    end: int
    subject: Range | None


def find_headers(text: str) -> Headers | None:
    headers = _OPENING.match(text) and _HEADERS.match(as_lines(text[:_LONGEST_HEADERS]))
    if not headers or not (sender := _SENDER.search(headers[0])):
        return None
    if subject := _SUBJECT.search(headers[0]):
        return Headers(headers.end() - 1, (subject.start(1) - 1, subject.end(1) - 1))
    return Headers(headers.end() - 1, None) if "@" in sender[1] else None


def read_mail_source(draft: Draft, headers: Headers) -> None:
    is_quoted_printable = _IS_QUOTED_PRINTABLE.search(draft.text)
    parts = [(p.start(), p.end() - 1) for p in _PART.finditer(as_lines(draft.text), headers.end)]
    whole = draft.text
    draft.drop([(0, headers.end), *parts])
    if draft.text is whole and headers.subject:  # no body
        draft.apply([(0, headers.subject[0], BREAK), (headers.subject[1], len(whole), BREAK)])
    if is_quoted_printable:
        draft.substitute(_QUOTED_PRINTABLE, _unquote)


def _unquote(quoted: re.Match[str]) -> str:
    encoded = quopri.decodestring(quoted[0].encode())
    try:
        return encoded.decode()
    except UnicodeDecodeError:
        return encoded.decode("cp1252", "replace")
