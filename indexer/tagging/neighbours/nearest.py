"""A batch's nearest documents, wherever the corpus is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, Protocol

import numpy as np

from indexer.arrays import Array, best_first, group_bounds, rank_in_group
from indexer.corpus.analysis import Analysis
from indexer.corpus.statistics import Statistics
from indexer.corpus.vectors import Terms, owners
from indexer.corpus.weights import Weights, telling_terms

QUERY_TERMS = 20
_FUSION_DAMPING = 10


@dataclass(frozen=True, slots=True)
class Query:
    """A search for a document's neighbours, by the keys and weights of its heaviest terms."""

    document: Analysis
    keys: Array
    weights: Array


class Corpus(Protocol):
    """The documents among which one is tagged: a list in memory, or an index."""

    def statistics(self, language: str) -> Statistics: ...

    def pools(
        self, queries: Sequence[Query], size: int | None, labelled: bool
    ) -> list[list[Analysis]]:
        """For each query, about size likely neighbours in its language and scope; None is all."""


class Neighbours:
    """The pairs of a document of the batch and a neighbour of it.

    Each pair has a row (the document's position in the batch), a column (the neighbour's position
    in others) and a similarity (Eq. 1). Pairs are sorted by row.
    """

    def __init__(
        self,
        corpus: Corpus,
        analyses: Sequence[Analysis],
        own: Weights,
        count: int | Literal["all"],
        *,
        dense: bool,
        labelled: bool = False,
    ) -> None:
        """With dense, the dense vectors help to choose. With labelled, neighbours need labels."""
        from indexer.corpus.similarity import Comparison  # SciPy is slow to import

        pool_size = None if count == "all" else count + count // 2 + 1
        pools = corpus.pools(_queries(analyses, own), pool_size, labelled)
        self.others, row, column = _pairs(analyses, pools)
        terms = Terms.of_vectors([other.terms for other in self.others])
        self._comparison = Comparison(own, Weights(terms, own.statistics, own.weighting, own.norm))
        similarity = self._comparison.similarities()[row, column]
        kept = np.arange(len(row))
        if count != "all":
            merit = similarity
            if dense and len(row):
                cosine = _dense_cosines(analyses, self.others, row, column)
                merit = _reciprocal_rank(row, similarity) + _reciprocal_rank(row, 1 + cosine)
            kept = best_first(row, merit, count)
        self.row = row[kept]
        self.column = column[kept]
        self.similarity = similarity[kept]

    def scores(self) -> Array:
        """Eq. 2 for each of the batch's terms."""
        return self._comparison.neighbour_scores(self.row, self.column, self.similarity)


def _queries(analyses: Sequence[Analysis], own: Weights) -> list[Query]:
    top = telling_terms(own, QUERY_TERMS)
    bounds = group_bounds(own.terms.document[top], len(analyses))
    keys = own.terms.key[top]
    weights = own.idf[top] * own.terms.count[top]
    return [
        Query(analysis, keys[start:stop], weights[start:stop])
        for analysis, (start, stop) in zip(analyses, pairwise(bounds), strict=True)
    ]


def _pairs(
    analyses: Sequence[Analysis], pools: Sequence[Sequence[Analysis]]
) -> tuple[list[Analysis], Array, Array]:
    """The pools' distinct documents, and the row and column of each pair but a document's own."""
    by_address = {other.address: other for pool in pools for other in pool}
    column_of = {address: at for at, address in enumerate(sorted(by_address))}
    columns = [
        sorted(column_of[other.address] for other in pool if other.address != analysis.address)
        for analysis, pool in zip(analyses, pools, strict=True)
    ]
    row = owners(columns)
    column = np.fromiter((at for found in columns for at in found), int, len(row))
    return [by_address[address] for address in column_of], row, column


def _dense_cosines(
    analyses: Sequence[Analysis], others: Sequence[Analysis], row: Array, column: Array
) -> Array:
    size = next(len(analysis.generated.dense) for analysis in analyses if analysis.generated)
    return (_unit_vectors(analyses, size)[row] * _unit_vectors(others, size)[column]).sum(1)


def _unit_vectors(analyses: Sequence[Analysis], size: int) -> Array:
    """Zeros stand for a vector of another size, which another model made, as during a retag."""
    vectors = np.zeros((len(analyses), size), np.float32)
    for at, analysis in enumerate(analyses):
        if analysis.generated and len(analysis.generated.dense) == size:
            vectors[at] = analysis.generated.dense
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6))


def _reciprocal_rank(row: Array, scores: Array) -> Array:
    order = best_first(row, scores, len(row))
    merit = np.empty(len(row))
    merit[order] = 1 / (_FUSION_DAMPING + rank_in_group(row[order]))
    return merit
