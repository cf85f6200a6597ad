"""An enrolled index as the pipeline's corpus."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

from indexer.corpus.analysis import Analysis
from indexer.corpus.boilerplate.removal import without_boilerplate
from indexer.corpus.statistics import Statistics
from indexer.engine.client import replies
from indexer.engine.client.dialect import Json
from indexer.engine.store.blobs import Blobs
from indexer.engine.store.boilerplate import load_boilerplate
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.models import pinned_model
from indexer.engine.store.records import decode_analysis, pool_of, term_text
from indexer.engine.store.rules import load_postprocessor
from indexer.engine.store.snapshot import load_snapshot
from indexer.engine.store.state import State
from indexer.engine.store.term_index import TermIndex
from indexer.tagging.neighbours.nearest import Query
from indexer.tagging.pipeline import Pipeline, Wanted
from indexer.tagging.results import TaggedDocument
from indexer.text.document import Document

_MOST_NEIGHBOURS = 10_000
_QUERIES_A_REQUEST = 32


@lru_cache(12)  # a blob never changes
def _load_statistics(blobs: Blobs, name: str) -> Statistics:
    return Statistics.from_bytes(blobs.get(name).data)


class IndexCorpus:
    """An enrolment's statistics, neighbours and curation: as published, or in a rebuild's draft."""

    def __init__(self, state: State, enrolment: Enrolment, draft: str | None = None) -> None:
        self.state, self.engine, self.enrolment = state, state.engine, enrolment
        self.records = TermIndex(state.engine, enrolment)
        self.snapshot = load_snapshot(state.blobs, draft or enrolment.snapshot)
        rules = self.snapshot.curation
        self.postprocessor = load_postprocessor(state.blobs, rules, enrolment.options)

    @cached_property
    def pipeline(self) -> Pipeline:
        pinned = self.enrolment.models.items()
        models = {language: pinned_model(self.state.blobs, id) for language, id in pinned}
        return Pipeline(self.enrolment.options, models)

    def without_boilerplate(self, documents: Sequence[Document]) -> list[Document]:
        learnt = load_boilerplate(self.state.blobs, self.enrolment.boilerplate)
        return without_boilerplate(documents, learnt.keys)

    def rank(
        self, documents: Sequence[Document], analyses: Sequence[Analysis], explain: bool = False
    ) -> list[TaggedDocument]:
        wanted = Wanted(
            self.postprocessor.depth,
            spans=explain,
            evidence=explain,
            acronyms=self.enrolment.options.is_learned,
            vocabulary=self.postprocessor.vocabulary,
        )
        return self.pipeline.rank(documents, analyses, self, wanted)

    def tag(self, documents: Sequence[Document], addresses: Sequence[str]) -> list[TaggedDocument]:
        """As the workers would, with spans and evidence, and writing nothing."""
        documents = self.without_boilerplate(documents)
        results = self.rank(documents, self.pipeline.analyse(documents, addresses), explain=True)
        for document, result in zip(documents, results, strict=True):
            forms = self.snapshot.scope(document.scope).display_forms
            result.details = self.postprocessor.tags(result.details, result.language, forms)
        return results

    def statistics(self, language: str) -> Statistics:
        part = self.snapshot.languages.get(language)
        return _load_statistics(self.state.blobs, part.statistics) if part else Statistics.count([])

    def pools(
        self, queries: Sequence[Query], size: int | None, labelled: bool
    ) -> list[list[Analysis]]:
        searches = [
            (at, body)
            for at, query in enumerate(queries)
            if len(query.keys)
            for body in self._searches(query, size, labelled)
        ]
        decode = cache(decode_analysis)
        pools: list[dict[str, Analysis]] = [{} for _ in queries]
        for start in range(0, len(searches), _QUERIES_A_REQUEST):
            part = searches[start : start + _QUERIES_A_REQUEST]
            lines = [line for _, body in part for line in ({}, body)]
            reply = self.engine.client.msearch(index=self.records.name, searches=lines)
            for (at, _), response in zip(part, reply["responses"], strict=True):
                for hit in replies.hits(replies.complete(response)):
                    other = decode(hit["fields"]["analysis"][0])
                    pools[at][other.address] = other
        return [list(pool.values()) for pool in pools]

    def _searches(self, query: Query, size: int | None, labelled: bool) -> list[Json]:
        own = query.document
        filters: list[Json] = [{"term": {"pool": pool_of(own)}}]
        if labelled:
            filters.append({"term": {"labelled": True}})
        common: Json = {
            "size": size or _MOST_NEIGHBOURS,
            "stored_fields": "_none_",
            "docvalue_fields": ["analysis"],
            "track_total_hits": False,
        }
        must = [like_terms(term_text(query.keys))] if size else []
        searches = [common | {"query": {"bool": {"must": must, "filter": filters}}}]
        if size and own.generated and self.enrolment.native_knn and self.enrolment.options.dense:
            nearest = self.engine.nearest("dense", own.generated.dense.tolist(), size // 2, filters)
            searches.append(common | nearest | {"size": size // 2})
        return searches


def like_terms(text: str) -> Json:
    """With its default thresholds more_like_this finds no neighbour for many short texts."""
    thresholds = {"min_term_freq": 1, "min_doc_freq": 1, "minimum_should_match": 1}
    return {"more_like_this": {"fields": ["terms"], "like": text, **thresholds}}
