"""How often each term occurs in one language's part of a corpus."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from safetensors.numpy import load, save

from indexer.arrays import Array, KeyIndex, run_starts, sum_by_key, take_or_zero
from indexer.corpus.analysis import Analysis
from indexer.corpus.vectors import KEY_SHIFT, in_title, join_vectors, keys_and_counts, stands_alone

SAMPLE_SIZE = 100_000


class TermCount(IntEnum):
    """The columns of Statistics.counts, in their stored order."""

    DOCUMENTS = 0  # that spell the term
    OCCURRENCES = 1
    IN_TITLES = 2  # documents with it in their title
    STANDING_ALONE = 3  # documents in which it occurs with no content word beside it
    ASSIGNED = 4  # documents that have it as a label, under a key that scope_mask has changed


@dataclass(frozen=True)
class Statistics:
    """A table of term counts, with a row for each key and a column for each TermCount.

    labelled is how many of the documents have labels. The terms that occur at least min_count
    times form the similarity vocabulary.
    """

    documents: int
    labelled: int
    keys: Array
    counts: Array
    min_count: int = 1

    @classmethod
    def count(cls, analyses: Sequence[Analysis]) -> "Statistics":
        # A label joins the terms as an entry with a count of zero.
        labels = [
            (key ^ scope_mask(analysis.scope)) << KEY_SHIFT
            for analysis in analyses
            for key in analysis.labels
        ]
        vectors = [analysis.terms for analysis in analyses]
        entries = join_vectors([*vectors, np.array(labels, np.uint64)])
        entries.sort()
        keys, occurrences = keys_and_counts(entries)
        per_entry = {
            TermCount.DOCUMENTS: occurrences > 0,
            TermCount.OCCURRENCES: occurrences,
            TermCount.IN_TITLES: in_title(entries),
            TermCount.STANDING_ALONE: stands_alone(entries),
            TermCount.ASSIGNED: occurrences == 0,
        }
        starts = run_starts(keys)
        counts = np.empty((len(starts), len(TermCount)), np.int32)
        for column, values in per_entry.items():
            counts[:, column] = np.add.reduceat(values, starts, dtype=np.int32)
        labelled = sum(bool(analysis.labels) for analysis in analyses)
        return cls(len(analyses), labelled, keys[starts], counts)

    @classmethod
    def merge(cls, parts: Sequence["Statistics"]) -> "Statistics":
        keys, counts = sum_by_key(
            np.concatenate([part.keys for part in parts]),
            np.concatenate([part.counts for part in parts]),
        )
        return cls(sum(p.documents for p in parts), sum(p.labelled for p in parts), keys, counts)

    def pruned(self) -> "Statistics":
        """Drop the terms seen once, which are most of the table. A missing row stands for one."""
        kept = (self.counts[:, TermCount.OCCURRENCES] > 1) | (
            self.counts[:, TermCount.ASSIGNED] > 0
        )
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
        return np.asarray(np.log(self.documents / np.maximum(counts[:, TermCount.DOCUMENTS], 1)))

    def to_bytes(self) -> bytes:
        totals = np.array([self.documents, self.labelled, self.min_count])
        return save({"totals": totals, "keys": self.keys, "counts": self.counts})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Statistics":
        stored = load(data)
        documents, labelled, min_count = stored["totals"].tolist()
        return cls(documents, labelled, stored["keys"], stored["counts"], min_count)


def scope_mask(scope: str) -> int:
    """Mixed into a label's key, so that each tenant's labels are counted apart."""
    return zlib.crc32(scope.encode(errors="replace"))
