"""JSON that keeps each number as it was spelled: 19.90 stays 19.90, and 1e3 stays 1e3."""

from decimal import Decimal
from typing import Any

import simplejson


class SpelledNumber(Decimal):
    """A number that Python would print otherwise than it was written."""

    spelling: str

    def __new__(cls, spelling: str) -> "SpelledNumber":
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number

    def __str__(self) -> str:
        return self.spelling


def _fraction(text: str) -> float | SpelledNumber:
    value = float(text)
    return value if repr(value) == text else SpelledNumber(text)


def _integer(text: str) -> int | SpelledNumber:
    return SpelledNumber(text) if text == "-0" else int(text)


_decoder = simplejson.JSONDecoder(
    parse_float=_fraction, parse_int=_integer, strict=False, allow_nan=True
)
_encoder = simplejson.JSONEncoder(
    ensure_ascii=False, separators=(",", ":"), ignore_nan=True, namedtuple_as_object=False
)


def loads(text: str | bytes) -> Any:
    return _decoder.decode(text if isinstance(text, str) else text.decode(errors="surrogatepass"))


def dumps(value: Any) -> bytes:
    """A lone surrogate comes out as its JSON escape."""
    return _encoder.encode(value).encode(errors="backslashreplace")
