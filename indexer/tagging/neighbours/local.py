"""A corpus held in memory, for tagging without a server."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from indexer.corpus.analysis import Analysis
from indexer.corpus.statistics import SAMPLE_SIZE, Statistics
from indexer.corpus.vectors import owners
from indexer.tagging.neighbours.nearest import Query

if TYPE_CHECKING:
    from indexer.corpus.postings import Postings
    from indexer.tagging.options import Options


class _Group(NamedTuple):
    """Which documents may be neighbours in one kind of search."""

    language: str
    scope: str
    only_labelled: bool


class LocalCorpus:
    """A Corpus made from a list of analyses."""

    def __init__(self, analyses: Sequence[Analysis], options: "Options") -> None:
        self._members: defaultdict[_Group, list[Analysis]] = defaultdict(list)
        self._postings: dict[_Group, Postings] = {}
        by_language: defaultdict[str, list[Analysis]] = defaultdict(list)
        # An order set by content, so that samples and ties do not depend on the input's.
        for analysis in sorted(analyses, key=lambda analysis: zlib.crc32(analysis.terms.data)):
            by_language[analysis.language].append(analysis)
            self._members[_Group(analysis.language, analysis.scope, False)].append(analysis)
            if analysis.labels:
                self._members[_Group(analysis.language, analysis.scope, True)].append(analysis)
        size = None if options.neighbours == "all" else SAMPLE_SIZE
        self._statistics = {
            language: with_min_count(Statistics.count(own[:size]).pruned(), own, options)
            for language, own in by_language.items()
        }

    def statistics(self, language: str) -> Statistics:
        return self._statistics.get(language) or Statistics.count([])

    def pools(
        self, queries: Sequence[Query], size: int | None, labelled: bool
    ) -> list[list[Analysis]]:
        groups: defaultdict[_Group, list[int]] = defaultdict(list)
        for at, query in enumerate(queries):
            groups[_Group(query.document.language, query.document.scope, labelled)].append(at)
        pools: dict[int, list[Analysis]] = {}
        for group, rows in groups.items():
            members = self._members[group]
            if size is None or len(members) <= size:
                pools.update(dict.fromkeys(rows, members))
                continue
            keys = [queries[at].keys for at in rows]
            weights = [queries[at].weights for at in rows]
            asked, found, _ = self._search(group).search(
                owners(keys), np.concatenate(keys), np.concatenate(weights), len(rows), size
            )
            pools.update({at: [] for at in rows})
            for at, member in zip(asked.tolist(), found.tolist(), strict=True):
                pools[rows[at]].append(members[member])
        return [pools[at] for at in range(len(queries))]

    def _search(self, group: _Group) -> "Postings":
        from indexer.corpus.postings import Postings

        if group not in self._postings:
            vectors = [analysis.terms for analysis in self._members[group]]
            self._postings[group] = Postings.of(vectors, self._statistics[group.language])
        return self._postings[group]


def with_min_count(
    statistics: Statistics, sample: Sequence[Analysis], options: "Options"
) -> Statistics:
    """Fix the similarity vocabulary. Choosing it takes time, so only if neighbours are used."""
    if options.min_count != "auto":
        return replace(statistics, min_count=options.min_count)
    has_generator = any(analysis.generated for analysis in sample[:1])
    method = options.method or ("full" if has_generator else "fast")
    if not options.neighbours_for(method) and not statistics.labelled:
        return statistics
    from indexer.corpus.similarity import choose_min_count

    threshold = choose_min_count([analysis.terms for analysis in sample], statistics)
    return replace(statistics, min_count=threshold)
