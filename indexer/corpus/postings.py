"""An in-memory stand-in for more_like_this, whose cost does not grow with the corpus."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from indexer.arrays import Array, KeyIndex, best_first, group_bounds
from indexer.corpus.statistics import Statistics
from indexer.corpus.vectors import Terms
from indexer.corpus.weights import Weights, telling_terms

_DOCUMENTS_A_TERM = 100
_TERMS_A_DOCUMENT = 50
_CHUNK = 5000


class Postings:
    """For each term, the documents in which it weighs most."""

    def __init__(self, vectors: Sequence[Array], statistics: Statistics) -> None:
        parts = []
        for start in range(0, len(vectors), _CHUNK):
            weights = Weights(Terms.of_vectors(vectors[start : start + _CHUNK]), statistics)
            top, unit = telling_terms(weights, _TERMS_A_DOCUMENT), weights.unit_above(2)
            parts.append((weights.terms.key[top], weights.terms.document[top] + start, unit[top]))
        key, document, weight = map(np.concatenate, zip(*parts, strict=True))
        keys, row = np.unique(key, return_inverse=True)
        kept = best_first(row, weight, _DOCUMENTS_A_TERM)
        self._index = KeyIndex(keys)
        self._matrix = csr_array(
            (weight[kept], document[kept], group_bounds(row[kept], len(keys))),
            (len(keys), len(vectors)),
        )

    def search(self, keys: Sequence[Array], weights: Sequence[Array], size: int) -> list[Array]:
        """For each query, the documents that match best."""
        query = np.repeat(np.arange(len(keys)), [len(terms) for terms in keys])
        row = self._index.find(np.concatenate(keys))
        known = row >= 0
        queries = csr_array(
            (np.concatenate(weights)[known], row[known], group_bounds(query[known], len(keys))),
            (len(keys), self._matrix.shape[0]),
        )
        matches = queries @ self._matrix
        found = []
        for start, stop in zip(matches.indptr, matches.indptr[1:], strict=False):
            documents = matches.indices[start:stop]
            if len(documents) > size:
                documents = documents[np.argpartition(matches.data[start:stop], -size)[-size:]]
            found.append(documents)
        return found
