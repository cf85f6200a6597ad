"""Kaneda et al.: similarity (Eq. 1), the neighbour-weighted score (Eq. 2), and Eq. 3-4."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from indexer.arrays import Array, KeyIndex, group_bounds
from indexer.corpus.statistics import Statistics
from indexer.corpus.vectors import Terms
from indexer.corpus.weights import Weights

_THRESHOLDS = (1, 2, 3, 5, 10, 20, 40, 80, 160)
_QUERIES = 200
COMPARED_DOCUMENTS = 3000


class Comparison:
    """Compares our own documents with some others, over the terms that our own hold."""

    def __init__(self, own: Weights, others: Weights) -> None:
        self._own = own
        self._others = others
        keys, self._own_column = np.unique(own.terms.key, return_inverse=True)
        self._width = len(keys)
        column = KeyIndex(keys).find(others.terms.key)
        self._shared = np.flatnonzero(column >= 0)
        self._shared_column = column[self._shared]

    def similarities(self) -> Array:
        """Eq. 1, with a row for each own document and a column for each other."""
        return self.cosines(self._own.unit, self._others.unit)

    def cosines(self, own: Array, others: Array) -> Array:
        terms = self._own.terms
        left = self._matrix(own, terms.document, self._own_column, terms.documents)
        return np.asarray((left @ self._others_matrix(others).T).toarray())

    def neighbour_scores(self, row: Array, column: Array, similarity: Array) -> Array:
        """Eq. 2 for each own term, given each (own, other) pair of neighbours in order of row.

        The document itself always counts, with a similarity of 1.
        """
        terms = self._own.terms
        importance = self._own.importance
        shape = terms.documents, self._others.terms.documents
        neighbours = csr_array((similarity, column, group_bounds(row, shape[0])), shape)
        support = neighbours @ self._others_matrix(self._others.importance)
        from_others = support.toarray()[terms.document, self._own_column]
        total_similarity = 1 + np.bincount(row, similarity, shape[0])[terms.document]
        return np.asarray(importance * (importance + from_others) / total_similarity)

    def _others_matrix(self, values: Array) -> csr_array:
        terms = self._others.terms
        document = terms.document[self._shared]
        return self._matrix(values[self._shared], document, self._shared_column, terms.documents)

    def _matrix(self, values: Array, row: Array, column: Array, rows: int) -> csr_array:
        return csr_array((values, column, group_bounds(row, rows)), (rows, self._width))


def choose_min_count(vectors: Sequence[Array], statistics: Statistics) -> int:
    """Eq. 4: the threshold at which pruned documents best stand in for whole ones.

    Give the vectors in a content-determined order: only the first ones are compared.
    """
    if len(vectors) < 2:
        return 1
    own = Weights(Terms.of_vectors(vectors[:_QUERIES]), statistics)
    others = Weights(Terms.of_vectors(vectors[:COMPARED_DOCUMENTS]), statistics)
    comparison = Comparison(own, others)
    whole = own.unit_above(1)

    def criterion(threshold: int) -> float:
        cosines = comparison.cosines(whole, others.unit_above(threshold))
        np.fill_diagonal(cosines, 0)
        return round(float(cosines.max(1).mean()), 12)

    return max(_THRESHOLDS, key=criterion)
