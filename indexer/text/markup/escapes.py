"""Character references, and markup that was escaped on its way into a field."""

import html
import re

from indexer.text.markup.draft import Draft
from indexer.text.markup.patterns import pattern

_REFERENCE = pattern(r"&(?:amp;){0,3}(#?\w{1,31};)")
_CLOSING = r"(?:\\?/[a-z][a-z0-9]{0,9}|br ?/?)"
_ESCAPED_BRACKET = r"&(?:amp;){0,3}(?:lt|#0*60|#x3c);"
_ESCAPED_TAG = pattern(rf"{_ESCAPED_BRACKET}(?:{_CLOSING}&|p&|[a-z]++ [a-z-]++=[&\"])", re.I)
_HTML_TAG = pattern(r"<(?:/(?:p|div|li|td|pre|code|span|a|b|h\d)>|br\b)|`&lt;", re.I)
_JSON_TAG = pattern(rf"\\u003c{_CLOSING}\\u003e|<\\/[a-z][a-z0-9]{{0,9}}>", re.I)
_JSON_ESCAPE = pattern(r'\\(?:u[0-9a-fA-F]{4}|[nrt"/])')
_TERMINAL_COLOUR = pattern(r"\x1b\[[\d;]*m")


def unescape_markup(draft: Draft) -> None:
    """Escaped tags are the text's own markup unless real tags are as many: then they are quoted."""
    if "\\" in draft.text and _JSON_TAG.search(draft.text):
        draft.substitute(_JSON_ESCAPE, _json_character)
    escaped = len(_ESCAPED_TAG.findall(draft.text))
    if escaped and escaped > len(_HTML_TAG.findall(draft.text)):
        decode_references(draft)


def decode_references(draft: Draft) -> None:
    draft.substitute(_REFERENCE, lambda match: html.unescape(f"&{match[1]}"))


def remove_terminal_colours(draft: Draft) -> None:
    draft.substitute(_TERMINAL_COLOUR, lambda _: "")


def _json_character(match: re.Match[str]) -> str:
    return "/" if match[0] == r"\/" else match[0].encode().decode("unicode_escape")
