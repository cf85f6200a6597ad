"""Term weights: xi of Eq. 2, and the unit tf-idf vectors of Eq. 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexer.arrays import Array, best_first
from indexer.corpus.statistics import Statistics, TermCount
from indexer.corpus.vectors import Terms


@dataclass(frozen=True)
class Weights:
    """How much each term of some documents weighs, given the corpus's statistics."""

    terms: Terms
    statistics: Statistics
    weighting: str = "log1p"
    norm: str = "l2"

    @cached_property
    def counts(self) -> Array:
        return self.statistics.lookup(self.terms.key)

    @cached_property
    def idf(self) -> Array:
        return self.statistics.idf(self.counts)

    @cached_property
    def importance(self) -> Array:
        """xi of Eq. 2: idf times the weighted count, normalised within each document."""
        frequency = self.terms.count.astype(float)
        if self.weighting != "normal":
            frequency = np.log(frequency) if self.weighting == "log" else np.log1p(frequency)
        return self._normalised(self.idf * frequency, self.norm)

    @cached_property
    def unit(self) -> Array:
        return self.unit_above(self.statistics.min_count)

    def unit_above(self, min_count: int) -> Array:
        """tf-idf of unit length over the terms that the corpus holds min_count times (Eq. 3)."""
        is_kept = np.maximum(self.counts[:, TermCount.OCCURRENCES], 1) >= min_count
        return self._normalised(self.idf * self.terms.count * is_kept, "l2")

    def _normalised(self, values: Array, norm: str) -> Array:
        if norm == "none":
            return values
        power = 1 if norm == "l1" else 2
        lengths = np.bincount(self.terms.document, values**power) ** (1 / power)
        return np.asarray(values / np.where(lengths > 0, lengths, 1)[self.terms.document])


def telling_terms(weights: Weights, limit: int) -> Array:
    """Each document's heaviest terms, of those that another document may share."""
    is_shared = (weights.counts[:, TermCount.DOCUMENTS] > 1) | (weights.statistics.documents < 2)
    shared = np.flatnonzero(is_shared)
    heaviness = weights.idf[shared] * weights.terms.count[shared]
    return np.asarray(shared[best_first(weights.terms.document[shared], heaviness, limit)])
