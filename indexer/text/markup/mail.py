"""What the writer of a message wrote, without the messages that it quotes."""

import re
from collections.abc import Iterator

from indexer.text.english import STOP_WORDS
from indexer.text.markup.courtesies import find_courtesies, find_signed_name, opening_greeting
from indexer.text.markup.draft import BOUNDARY, CJK, Draft, Range, as_lines, breaks, edited
from indexer.text.markup.patterns import pattern

_FROM = "From|Von|De|Da|Van|Från|От|差出人|送信者|发件人|寄件者|보낸[ ]사람"
_SUBJECT = "Subject|Betreff|Objet|Asunto|Assunto|Oggetto|Onderwerp|Ämne|Тема|件名|主题|主旨|제목"
_HEADER = r"\n[ >*]*+(?:[^\W\d][\w-]*+[ ]?){1,3}\*{0,2}[:：].*+"
_HEADERS = pattern(
    rf"""\n[ >*]*+(?:{_FROM})[ *]{{0,2}}[:：].*+(?:(?:\n.*@.*+)??{_HEADER}){{1,12}}+""", re.VERBOSE
)
_HEADER_ABOVE = pattern(rf"(?:\n[ >*]*+(?:Date|To|Sent|Cc|{_SUBJECT}):.*+)++\Z")
_ADDRESS_OR_SUBJECT = pattern(rf"@|\n[ >*]*+(?:{_SUBJECT})[ *]{{0,2}}[:：]")
_SEPARATOR = pattern(
    r"""\n[ >]*+(?:-{2,}+[ ]?(?i:original[ ]?(?:message|nachricht)|ursprüngliche[ ]nachricht
        |message[ ]d'origine|mensaje[ ]original|mensagem[ ]original|元のメッセージ|原始邮件
        |(?P<forward>forwarded[ ].{1,80}?|weitergeleitete[ ]nachricht|message[ ]transféré
            |mensaje[ ]reenviado|転送メッセージ))[ ]?-{2,}+
      | (?P<apple>Begin[ ]forwarded[ ]message:))[ ]*+(?=\n)""",
    re.VERBOSE,
)
_WROTE = pattern(
    r"""\b(?:wrote|writes|said|schrieb|écrit|escribió|escreveu|scritto|schreef|skrev|написал|пишет)\b
    | 写道 | 書きました | 작성 | ^[ >]*+Quoting | @\S++>[ ]?[:：]""",
    re.VERBOSE,
)
_COLON_ENDS_LINE = pattern(r"[:：][ ]*+(?=\n)")
_WRAPPED_OPENING = pattern(r"\n[ >]*+(?:On|Am|Le|El|Em|Il|Op)[ ].*\d.*+\Z")
_TIME_OR_ADDRESS = pattern(r"\d:\d\d|\w@\w")
_QUOTE = pattern(r"(?:\n[ ]{0,8}(?:[A-Z][a-z]{0,12}|[A-Z]{2,3})?>.*+)++")
_NESTED_QUOTE = pattern(r"\n> ?>(?!>)")
_QUOTE_FOLLOWS = pattern(r"\s{1,9}>")
_LIST_NAME = r"(?:\[[\w .-]{1,30}\] ?)?"
_REPLY_PREFIX = pattern(rf"{_LIST_NAME}(?:(?:Subject|R[Ee]|F[Ww][Dd]?|AW|WG|SV): ?{_LIST_NAME})++")
_WORD = pattern(rf"[{CJK}]{{3}}|[^\W\d_{CJK}]{{3,}}")
_LONGEST_ATTRIBUTION = 200
_FEWEST_OWN_WORDS = 4


def read_mail(draft: Draft, has_headers: bool) -> None:
    """Quoted messages go too, unless the writer adds next to nothing to them."""
    text = draft.text
    if prefix := _REPLY_PREFIX.match(text):
        draft.drop([prefix.span()])
        text = draft.text
    greeting = opening_greeting(text)
    if not greeting and "\n" not in text and "\r" not in text and BOUNDARY not in text:
        return
    lines = as_lines(text)
    furniture: list[Range] = []
    history = len(text)
    forward = next((s for s in _SEPARATOR.finditer(lines) if s.lastgroup), None)
    for start, end, opens_history in _introductions(lines):
        furniture.append((start, end))
        if opens_history and not (forward and forward.start() <= start):
            history = min(history, start)
    is_mail = bool(has_headers or furniture or greeting or _NESTED_QUOTE.search(lines))
    furniture += find_courtesies(lines, is_mail)
    if is_mail or furniture:
        quotes = [(quote.start(), quote.end() - 1) for quote in _QUOTE.finditer(lines)]
        own = furniture + quotes + [(history, len(text))]
        if _says_something(edited(text, breaks(own))):
            furniture = own
    draft.drop(furniture)
    if is_mail:
        draft.drop(find_signed_name(as_lines(draft.text)))


def _introductions(lines: str) -> Iterator[tuple[int, int, bool]]:
    """The lines that introduce another message, and whether all that follows is that message."""
    for separator in _SEPARATOR.finditer(lines):
        yield separator.start(), separator.end() - 1, True
    for headers in _HEADERS.finditer(lines):
        above = _HEADER_ABOVE.search(lines, max(0, headers.start() - 400), headers.start())
        start, end = (above or headers).start(), headers.end()
        if _ADDRESS_OR_SUBJECT.search(lines, start, end):
            is_quoted = lines[start:end].lstrip().startswith(">")
            is_sent = _TIME_OR_ADDRESS.search(lines, start, end)  # a memo has neither
            yield start, end - 1, bool(is_sent) and not is_quoted
    for colon in _COLON_ENDS_LINE.finditer(lines):
        end = colon.end()
        start = lines.rfind("\n", max(0, end - _LONGEST_ATTRIBUTION), end)
        if start < 0:
            continue
        is_quoted = bool(_QUOTE_FOLLOWS.match(lines, end)) or ">" in lines[start : start + 3]
        is_dated = _TIME_OR_ADDRESS.search(lines, start, end)
        if not (is_quoted and is_dated) and not _WROTE.search(lines[start + 1 : end]):
            continue
        if wrapped := _WRAPPED_OPENING.search(lines, max(0, start - 100), start):
            start = wrapped.start()
        is_dated = _TIME_OR_ADDRESS.search(lines, start, end)
        if is_dated or lines.startswith("\n>", end) or _WRAPPED_OPENING.match(lines, start, end):
            yield start, end - 1, bool(is_dated) and not is_quoted


def _says_something(text: str) -> bool:
    words = [word for word in _WORD.findall(text.strip()[:2000]) if word.lower() not in STOP_WORDS]
    return len(words) >= _FEWEST_OWN_WORDS
