"""Features as named columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array, run_starts

# Each feature's name, with its value for each phrase.
Columns = Iterator[tuple[str, Array]]


@dataclass(frozen=True)
class FeatureTable:
    """The features of some phrases. matrix has a row for each name and a column for each phrase."""

    names: tuple[str, ...]
    matrix: Array

    @classmethod
    def of(
        cls, names: tuple[str, ...], columns: Iterable[tuple[str, Array]], phrases: int
    ) -> "FeatureTable":
        """columns must give each of the names once, in any order."""
        unfilled = {name: row for row, name in enumerate(names)}
        matrix = np.empty((len(names), phrases), np.float32)
        for name, values in columns:
            matrix[unfilled.pop(name)] = values
        if unfilled:
            raise ValueError(f"features are declared but not computed: {', '.join(unfilled)}")
        return cls(names, matrix)

    def __getitem__(self, name: str) -> Array:
        return self.matrix[self.names.index(name)]

    def select(self, names: Sequence[str]) -> Array:
        """The matrix with only these features, in this order."""
        if tuple(names) == self.names[: len(names)]:
            return self.matrix[: len(names)]  # the usual case needs no copy
        return self.matrix[[self.names.index(name) for name in names]]


def document_total(document: Array, values: Array) -> Array:
    """For each phrase, the sum of the values of its document's phrases."""
    return np.bincount(document, values)[document]


def document_max(document: Array, values: Array) -> Array:
    """For each phrase, the largest value in its document. Phrases must be sorted by document."""
    starts = run_starts(document)
    return np.repeat(np.maximum.reduceat(values, starts), np.diff(starts, append=len(document)))
