"""JSON that keeps every digit: a number that a double cannot hold is read as a Decimal."""

from decimal import Decimal
from typing import Any

import simplejson


def _number(text: str) -> float | Decimal:
    value = float(text)
    if len(text) < 16 and "e" not in text and "E" not in text:
        return value
    exact = Decimal(text)
    return value if exact in (Decimal(repr(value)), Decimal(f"{value:.17g}")) else exact


_decoder = simplejson.JSONDecoder(parse_float=_number, strict=False, allow_nan=True)
_encoder = simplejson.JSONEncoder(ensure_ascii=False, separators=(",", ":"), ignore_nan=True)


def loads(text: str | bytes) -> Any:
    return _decoder.decode(text if isinstance(text, str) else text.decode(errors="surrogatepass"))


def dumps(value: Any) -> bytes:
    """A lone surrogate comes out as its JSON escape."""
    return _encoder.encode(value).encode(errors="backslashreplace")


def holds_long_decimal(value: Any) -> bool:
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, Decimal):
            return True
        if isinstance(item, dict | list):
            pending.extend(item.values() if isinstance(item, dict) else item)
    return False
