"""The title that a whole file, page or message gives itself."""

import re

from indexer.text.cleaning import BOUNDARY, CleanText
from indexer.text.markup.draft import Range, has_letter
from indexer.text.markup.front_matter import find_front_matter
from indexer.text.markup.html_tags import is_page
from indexer.text.markup.mail_source import find_headers
from indexer.text.markup.patterns import pattern

LONGEST_TITLE = 300
_REACH = 200_000  # styles and scripts may come first
_MARKDOWN_HEADING = pattern(
    r"\ufeff?\s*+(?:# ++([^\r\n]++)|([^\r\n]{1,300}+)(?:\r\n?|\n)={3,}+[ ]*+(?:[\r\n]|\Z))"
)
_HTML_TITLE = pattern(r"<(?:svg\b|title\b[^<>]{0,100}+>\s*+([^<]++)</title)", re.I)
_HTML_HEADING = pattern(r"<h1\b[^<>]{0,300}+>((?:[^<]|<(?!/?h1)){1,1000}+)</h1", re.I)
_HTML_MAIN = pattern(r"<(?:main|article)\b", re.I)
_SITE_SEPARATOR = pattern(r"\s(?:[|·•»–—-]|::|&(?:[mn]dash|raquo|middot|#821[12]);)\s")


def find_title(text: str) -> str | None:
    found = title_range(text)
    return _plain(text[found[0] : found[1]]) if found else None


def title_range(text: str) -> Range | None:
    """Where the title is: in front matter, a mail's subject, a first heading or <title>."""
    if headers := find_headers(text):
        found = headers.subject
    elif front_matter := find_front_matter(text):
        found = front_matter.title or _markdown_title(text, front_matter.end)
    else:
        found = _markdown_title(text, 0) or _html_title(text)
    title = _plain(text[found[0] : found[1]]) if found else ""
    is_encoded = title.startswith("=?")  # RFC 2047
    return found if has_letter(title) and len(title) <= LONGEST_TITLE and not is_encoded else None


def _markdown_title(text: str, start: int) -> Range | None:
    heading = _MARKDOWN_HEADING.match(text, start)
    return heading.span(heading.lastindex or 0) if heading else None


def _html_title(text: str) -> Range | None:
    if not text[:100].lstrip("\ufeff \t\r\n").startswith("<"):
        return None
    title = _HTML_TITLE.search(text, 0, _REACH)
    main = _HTML_MAIN.search(text, 0, _REACH)
    heading = _HTML_HEADING.search(text, main.start() if main else 0, _REACH)
    if title and title[1] and len(title[1]) <= 2 * LONGEST_TITLE:
        return _without_site_name(title, _plain(heading[1]) if heading else "")
    is_first = heading and not text[: heading.start()].strip()
    return heading.span(1) if heading and (is_first or is_page(text)) else None


def _without_site_name(title: re.Match[str], heading: str) -> Range:
    """The site's name comes last, unless the page's heading does, after a shorter name."""
    start, end = title.span(1)
    separators = list(_SITE_SEPARATOR.finditer(title.string, start, end))
    if not separators or _plain(title[1]) == heading:
        return start, end
    last = separators[-1]
    if (
        _plain(title.string[last.end() : end]) == heading
        and end - last.end() > last.start() - start
    ):
        return last.end(), end
    return start, last.start()


def _plain(title: str) -> str:
    return " ".join(CleanText(title[: 10 * LONGEST_TITLE]).text.replace(BOUNDARY, " ").split())
