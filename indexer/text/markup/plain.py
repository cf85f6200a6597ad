"""A quick check that spares plain text every other step."""

import re
import string

from indexer.text.markup.courtesies import opening_greeting

_HARMLESS = (string.ascii_letters + string.digits + " .,;:!?'\"()/%+=-_@#>|~^").encode()
_FILE_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z]").search
_COPYRIGHT = re.compile(r"ght(?:s [Rr]eserved| \d{4})").search
_YEAR_IN_BRACKETS = re.compile(r"\([^()]*?\d{4}").search


def is_plain(text: str) -> bool:
    """True only if no step would change the text; False is always safe."""
    return not (
        not text.isascii()
        or text.encode().translate(None, _HARMLESS)
        or "- " in text
        or " et al" in text
        or _COPYRIGHT(text)
        or ":" in text[:4]  # Re:
        or ("/" in text and text.count("/") > 1)
        or _FILE_SUFFIX(text)
        or _YEAR_IN_BRACKETS(text)
        or opening_greeting(text)
    )
