"""Term vectors: one 64-bit entry a term, holding its key, its count and two marks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array, best_first, group_bounds
from indexer.text.candidates import Candidates

STORED_TERMS = 500
_MOST_COUNT = 2**14 - 1


def term_vectors(candidates: Candidates, limit: int | None) -> list[Array]:
    """Each document's vector; with a limit, its most frequent terms."""
    stands_alone = candidates.total(candidates.stands_alone) > 0
    low = np.minimum(candidates.count, _MOST_COUNT) << 2 | candidates.in_title << 1 | stands_alone
    entries = candidates.key.astype(np.uint64) << np.uint64(16) | low.astype(np.uint64)
    bounds = candidates.bounds
    if limit and np.diff(bounds).max(initial=0) > limit:
        kept = np.sort(best_first(candidates.document, low, limit))
        entries, bounds = entries[kept], group_bounds(candidates.document[kept], len(bounds) - 1)
    return [entries[start:stop] for start, stop in zip(bounds, bounds[1:], strict=False)]


@dataclass(frozen=True)
class Terms:
    """The terms of several documents, one row each."""

    documents: int
    document: Array
    key: Array
    count: Array

    @classmethod
    def of_vectors(cls, vectors: Sequence[Array]) -> "Terms":
        entries = join_vectors(vectors)
        document = np.repeat(np.arange(len(vectors)), [len(vector) for vector in vectors])
        return cls(len(vectors), document, *keys_and_counts(entries))

    @classmethod
    def of_candidates(cls, candidates: Candidates) -> "Terms":
        documents = len(candidates.tokens.documents)
        return cls(documents, candidates.document, candidates.key, candidates.count)


def join_vectors(vectors: Sequence[Array]) -> Array:
    return np.concatenate([np.empty(0, np.uint64), *vectors])


def keys_and_counts(entries: Array) -> tuple[Array, Array]:
    return (entries >> np.uint64(16)).view(np.int64), entries.astype(np.uint16) >> 2
