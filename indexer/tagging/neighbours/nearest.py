"""A batch's nearest documents, wherever the corpus is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from indexer.arrays import Array, best_first, group_bounds, rank_in_group
from indexer.corpus.analysis import Analysis
from indexer.corpus.statistics import Statistics
from indexer.corpus.vectors import Terms
from indexer.corpus.weights import Weights, telling_terms

QUERY_TERMS = 20
_FUSION_DAMPING = 10


@dataclass(frozen=True, slots=True)
class Query:
    document: Analysis
    keys: Array
    weights: Array


class Corpus(Protocol):
    def statistics(self, language: str) -> Statistics: ...

    def pools(
        self, queries: Sequence[Query], size: int | None, labelled: bool
    ) -> list[list[Analysis]]:
        """For each query, about size likely neighbours in its language and scope; None is all."""


class Neighbours:
    """similarity is Eq. 1 between the batch and others, and 0 where they are not neighbours."""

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
        from indexer.corpus.similarity import Comparison  # SciPy is slow to import

        top = telling_terms(own, QUERY_TERMS)
        bounds = group_bounds(own.terms.document[top], len(analyses))
        keys, weights = own.terms.key[top], own.idf[top] * own.terms.count[top]
        queries = [
            Query(analysis, keys[start:stop], weights[start:stop])
            for analysis, start, stop in zip(analyses, bounds, bounds[1:], strict=False)
        ]
        pools = corpus.pools(queries, None if count == "all" else count + count // 2 + 1, labelled)
        by_address = {other.address: other for pool in pools for other in pool}
        column_of = {address: at for at, address in enumerate(sorted(by_address))}
        self.others = [by_address[address] for address in column_of]
        columns = [
            sorted(column_of[other.address] for other in pool if other.address != analysis.address)
            for analysis, pool in zip(analyses, pools, strict=True)
        ]
        row = np.repeat(np.arange(len(columns)), [len(found) for found in columns])
        column = np.fromiter((at for found in columns for at in found), int, len(row))

        terms = Terms.of_vectors([other.terms for other in self.others])
        self._comparison = Comparison(own, Weights(terms, own.statistics, own.weighting, own.norm))
        similarity = self._comparison.similarities()[row, column]
        if count != "all":
            merit = similarity
            if dense and len(row):
                likeness = (_dense(analyses)[row] * _dense(self.others, analyses)[column]).sum(1)
                merit = _reciprocal_rank(row, similarity) + _reciprocal_rank(row, 1 + likeness)
            kept = best_first(row, merit, count)
            row, column, similarity = row[kept], column[kept], similarity[kept]
        self.row, self.column, self.similarity = row, column, similarity

    def scores(self) -> Array:
        """Eq. 2 for each of the batch's terms."""
        return self._comparison.neighbour_scores(self.row, self.column, self.similarity)


def _dense(analyses: Sequence[Analysis], like: Sequence[Analysis] = ()) -> Array:
    """Unit vectors; zeros for a record from another model, as during a retag."""
    size = next(len(a.generated.dense) for a in (like or analyses) if a.generated)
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
