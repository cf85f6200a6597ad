"""Short hashes that name or compare things. Stored values depend on them, so they never change."""

import hashlib


def digest(*parts: object, length: int = 20) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:length]
