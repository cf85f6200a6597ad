"""How often each term occurs in one language's part of a corpus."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from safetensors.numpy import load, save

from indexer.arrays import Array, KeyIndex, run_starts, sum_by_key, take_or_zero
from indexer.corpus.analysis import Analysis
from indexer.corpus.vectors import join_vectors, keys_and_counts

SAMPLE_SIZE = 100_000
DOCUMENTS, OCCURRENCES, IN_TITLES, STANDING_ALONE, ASSIGNED = range(5)


@dataclass(frozen=True)
class Statistics:
    """counts has a row for each key. Terms seen min_count times form the similarity vocabulary."""

    documents: int
    labelled: int
    keys: Array
    counts: Array
    min_count: int = 1

    @classmethod
    def count(cls, analyses: Sequence[Analysis]) -> "Statistics":
        # A label is an entry with a count of zero.
        assigned = [(key ^ scope_mask(a.scope)) << 16 for a in analyses for key in a.labels]
        entries = join_vectors([*(a.terms for a in analyses), np.array(assigned, np.uint64)])
        entries.sort()
        keys, count = keys_and_counts(entries)
        marks = entries.astype(np.uint8)
        starts = run_starts(keys)
        counts = np.empty((len(starts), 5), np.int32)
        for at, column in enumerate([count > 0, count, marks >> 1 & 1, marks & 1, count == 0]):
            counts[:, at] = np.add.reduceat(column, starts, dtype=np.int32)
        return cls(len(analyses), sum(bool(a.labels) for a in analyses), keys[starts], counts)

    @classmethod
    def merge(cls, parts: Sequence["Statistics"]) -> "Statistics":
        keys, counts = sum_by_key(
            np.concatenate([part.keys for part in parts]),
            np.concatenate([part.counts for part in parts]),
        )
        return cls(sum(p.documents for p in parts), sum(p.labelled for p in parts), keys, counts)

    def pruned(self) -> "Statistics":
        """Without the terms seen once: most of the table, and what a missing row stands for."""
        kept = (self.counts[:, OCCURRENCES] > 1) | (self.counts[:, ASSIGNED] > 0)
        return replace(self, keys=self.keys[kept], counts=self.counts[kept])

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    def lookup(self, keys: Array) -> Array:
        return take_or_zero(self.counts, self._index.find(keys))

    def idf(self, counts: Array) -> Array:
        """ln(N / df). A lone document has no idf, so there all terms weigh alike."""
        if self.documents < 2:
            return np.ones(len(counts))
        return np.asarray(np.log(self.documents / np.maximum(counts[:, DOCUMENTS], 1)))

    def to_bytes(self) -> bytes:
        totals = np.array([self.documents, self.labelled, self.min_count])
        return save({"totals": totals, "keys": self.keys, "counts": self.counts})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Statistics":
        stored = load(data)
        documents, labelled, min_count = stored["totals"].tolist()
        return cls(documents, labelled, stored["keys"], stored["counts"], min_count)


def scope_mask(scope: str) -> int:
    """Mixed into a keyword's key, so that each tenant's labels are counted apart."""
    return zlib.crc32(scope.encode(errors="replace"))
