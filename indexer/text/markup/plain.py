"""A quick check that spares plain text every other step."""

import re
import string

from indexer.text.markup.courtesies import opening_greeting

_HARMLESS = (string.ascii_letters + string.digits + " .,;:!?'\"()/%+=-_@#>|~^").encode()
# Apart, because a pattern that opens with one fixed character is the fastest to search for.
_BROKEN_WORD = re.compile(r"-(?<=[A-Za-z]-) [a-z]")
_FILE_SUFFIX = re.compile(r"\.(?:[a-z]{2}|[A-Z]{2})")
_PATH = re.compile(r"/(?<!\w/)")
_CITED_YEAR = re.compile(r"\([^()]*?\d{4}")
_COPYRIGHT = re.compile(r"ght(?:s [Rr]eserved| \d{4})")


def is_plain(text: str) -> bool:
    """True only if no step would change the text; False is always safe."""
    return text.isascii() and not (
        text.encode().translate(None, _HARMLESS)
        or ":" in text[:8]  # Re: or Subject:
        or " et al" in text
        or _BROKEN_WORD.search(text)
        or _FILE_SUFFIX.search(text)
        or _PATH.search(text)
        or _CITED_YEAR.search(text)
        or _COPYRIGHT.search(text)
        or opening_greeting(text)
    )
