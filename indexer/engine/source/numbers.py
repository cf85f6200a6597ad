"""Whether an update would respell a document's numbers.

The engine applies an update by parsing _source and printing it again, with Java's doubles. So
1.10 becomes 1.1, and a keyword field that held "1.10" no longer matches it.
"""

import math
from decimal import Decimal
from typing import Any

_PLAIN_RANGE = (1e-3, 1e7)


def survives_update(source: Any) -> bool:
    """source must have been read verbatim."""
    pending = [source]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending.extend(value.values())
        elif isinstance(value, list):
            pending.extend(value)
        elif isinstance(value, float | Decimal) and engine_spelling(float(value)) != str(value):
            return False
    return True


def engine_spelling(number: float) -> str:
    """As Java prints a double: its shortest digits, with an exponent if it is large or small."""
    if number == 0 or not math.isfinite(number) or _PLAIN_RANGE[0] <= abs(number) < _PLAIN_RANGE[1]:
        return repr(number)
    mantissa, _, exponent = f"{Decimal(repr(number)).normalize():E}".partition("E")
    return f"{mantissa if '.' in mantissa else mantissa + '.0'}E{int(exponent)}"
