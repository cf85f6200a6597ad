"""An in-memory stand-in for more_like_this, whose cost does not grow with the corpus."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from indexer.arrays import Array, KeyIndex, best_first
from indexer.corpus.statistics import Statistics
from indexer.corpus.vectors import Terms, owners
from indexer.corpus.weights import Weights, telling_terms

_DOCUMENTS_A_TERM = 100
_TERMS_A_DOCUMENT = 50
_CHUNK = 5000


class Postings:
    """An inverted index: for each term, some documents that hold it and its weight in each."""

    def __init__(self, keys: Array, term: Array, document: Array, weight: Array, documents: int):
        """term, document and weight list the postings, sorted by term: a position in keys."""
        self.index = KeyIndex(keys)
        self._matrix = _rows(term, document, weight, (len(keys), documents))

    @classmethod
    def of(cls, vectors: Sequence[Array], statistics: Statistics) -> "Postings":
        """For each term, only the documents in which it weighs most."""
        parts = []
        for start in range(0, len(vectors), _CHUNK):
            weights = Weights(Terms.of_vectors(vectors[start : start + _CHUNK]), statistics)
            top = telling_terms(weights, _TERMS_A_DOCUMENT)
            unit = weights.unit_above(2)
            parts.append((weights.terms.key[top], weights.terms.document[top] + start, unit[top]))
        key, document, weight = map(np.concatenate, zip(*parts, strict=True))
        keys, term = np.unique(key, return_inverse=True)
        kept = best_first(term, weight, _DOCUMENTS_A_TERM)
        return cls(keys, term[kept], document[kept], weight[kept], len(vectors))

    def search(
        self, query: Array, key: Array, weight: Array, queries: int, size: int
    ) -> tuple[Array, Array, Array]:
        """The best size documents for each query, as arrays of query, document and score.

        query, key and weight list the terms of all the queries, sorted by query.
        """
        term = self.index.find(key)
        known = term >= 0
        shape = (queries, self._matrix.shape[0])
        matches = _rows(query[known], term[known], weight[known], shape) @ self._matrix
        best = [
            start + np.argpartition(matches.data[start:stop], -size)[-size:]
            if stop - start > size
            else np.arange(start, stop)
            for start, stop in pairwise(matches.indptr.tolist())
        ]
        at = np.concatenate(best)
        found_for = owners(best)
        return found_for, matches.indices[at], matches.data[at].astype(float)


def _rows(row: Array, column: Array, values: Array, shape: tuple[int, int]) -> csr_array:
    """A sparse matrix from entries that are sorted by row."""
    bounds = np.append(0, np.cumsum(np.bincount(row, minlength=shape[0]))).astype(np.int32)
    return csr_array((values.astype(np.float32), column.astype(np.int32), bounds), shape)
