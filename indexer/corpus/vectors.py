"""Term vectors: one 64-bit entry for each term of a document.

From the highest bits to the lowest, an entry holds the term's key (48 bits), its count (14),
whether it is in the title (1), and whether it ever stands alone (1). Term records store these.
"""

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from indexer.arrays import Array, best_first, group_bounds
from indexer.text.candidates import Candidates

STORED_TERMS = 500

KEY_SHIFT = 16
_COUNT_SHIFT = 2
_IN_TITLE_SHIFT = 1
_STANDS_ALONE_SHIFT = 0
_MOST_COUNT = 2 ** (KEY_SHIFT - _COUNT_SHIFT) - 1


def term_vectors(candidates: Candidates, limit: int | None) -> list[Array]:
    """Each document's vector; with a limit, only its most prominent terms."""
    stands_alone = candidates.total(candidates.stands_alone) > 0
    prominence = (
        np.minimum(candidates.count, _MOST_COUNT) << _COUNT_SHIFT
        | candidates.in_title << _IN_TITLE_SHIFT
        | stands_alone << _STANDS_ALONE_SHIFT
    )
    entries = candidates.key.astype(np.uint64) << np.uint64(KEY_SHIFT)
    entries |= prominence.astype(np.uint64)
    bounds = candidates.bounds
    if limit and np.diff(bounds).max(initial=0) > limit:
        kept = np.sort(best_first(candidates.document, prominence, limit))
        entries = entries[kept]
        bounds = group_bounds(candidates.document[kept], len(bounds) - 1)
    return [entries[start:stop] for start, stop in pairwise(bounds)]


@dataclass(frozen=True)
class Terms:
    """The terms of several documents, one row each."""

    documents: int
    document: Array
    key: Array
    count: Array

    @classmethod
    def of_vectors(cls, vectors: Sequence[Array]) -> "Terms":
        keys, counts = keys_and_counts(join_vectors(vectors))
        return cls(len(vectors), owners(vectors), keys, counts)

    @classmethod
    def of_candidates(cls, candidates: Candidates) -> "Terms":
        documents = len(candidates.tokens.documents)
        return cls(documents, candidates.document, candidates.key, candidates.count)


def owners(parts: Sequence[Sized]) -> Array:
    """For each item of the parts once they are joined, the number of the part that it came from."""
    return np.repeat(np.arange(len(parts)), [len(part) for part in parts])


def join_vectors(vectors: Sequence[Array]) -> Array:
    return np.concatenate([np.empty(0, np.uint64), *vectors])


def keys_and_counts(entries: Array) -> tuple[Array, Array]:
    return _keys(entries), _prominence(entries) >> _COUNT_SHIFT


def in_title(entries: Array) -> Array:
    """1 for each entry whose term is in its document's title, else 0."""
    return _mark(entries, _IN_TITLE_SHIFT)


def stands_alone(entries: Array) -> Array:
    """1 for each entry whose term occurs somewhere with no content word beside it, else 0."""
    return _mark(entries, _STANDS_ALONE_SHIFT)


def leading_keys(vector: Array, limit: int) -> Array:
    """The keys of a vector's most prominent terms, best first. Earlier entries win ties."""
    order = np.argsort(-_prominence(vector).astype(np.int32), kind="stable")
    return _keys(vector[order[:limit]])


def _keys(entries: Array) -> Array:
    return (entries >> np.uint64(KEY_SHIFT)).view(np.int64)


def _prominence(entries: Array) -> Array:
    """The bits below the key, which order terms by count, then by title, then by standing alone."""
    return entries.astype(np.uint16)


def _mark(entries: Array, shift: int) -> Array:
    return entries.astype(np.uint8) >> shift & 1
