"""Faceted search: the one implementation behind the command, the Python API and the HTTP API."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from indexer.connection import Connection
from indexer.corpus.keywords import Keyword
from indexer.corpus.vectors import Terms
from indexer.corpus.weights import Weights, telling_terms
from indexer.engine.client import replies
from indexer.engine.client.dialect import Json, connect
from indexer.engine.rebuild.summaries import TaggedIndex, counts_of, scope_name
from indexer.engine.source.fields import within_nested
from indexer.engine.store.enrolment import Address
from indexer.engine.store.records import pool_of, term_text
from indexer.engine.store.snapshot import ScopePart
from indexer.engine.store.state import State
from indexer.engine.sync.corpus import IndexCorpus, like_terms
from indexer.engine.sync.writing import copy_target
from indexer.errors import InputError, MissingDocumentError
from indexer.tagging.neighbours.nearest import QUERY_TERMS
from indexer.text.cleaning import CJK, CleanText
from indexer.text.document import Document
from indexer.text.keys import concept_key

DEEPEST_RESULT = 10_000
LONGEST_QUERY = 500
MOST_SELECTED = 50


@dataclass(frozen=True)
class Hit:
    """absent lists the keyphrases that the text never spells."""

    id: str
    index: str
    title: str
    score: float
    keyphrases: list[str]
    absent: list[str]
    language: str | None
    document: Document = field(repr=False)

    def to_json(self) -> Json:
        return {name: value for name, value in vars(self).items() if name != "document"}


@dataclass(frozen=True)
class Results:
    """facets and groups map a value to its number of documents."""

    total: int
    page: int
    hits: list[Hit]
    facets: dict[str, int]
    significant: list[str]
    groups: dict[str, int]

    def to_json(self) -> Json:
        return vars(self) | {"hits": [hit.to_json() for hit in self.hits]}


class Searcher:
    """Reads an enrolled index as of now. scope confines everything to one tenant."""

    def __init__(
        self, index: str, *, scope: str | None = None, state: State | None = None, **connection: str
    ) -> None:
        """connection holds url, api_key and so on; KPINDEX_* variables supply the rest."""
        self.state = state or State(connect(Connection.from_environment(**connection)))
        self.enrolment = self.state.enrolment(index)
        self._index, self.scope = TaggedIndex(self.state, self.enrolment), scope

    @property
    def corpus(self) -> IndexCorpus:
        return IndexCorpus(self.state, self.state.enrolment(self.enrolment.source))

    def search(
        self,
        text: str = "",
        *,
        facets: Sequence[str] = (),
        match: Literal["all", "any"] = "all",
        groups: Sequence[str] = (),
        page: int = 1,
        size: int = 10,
    ) -> Results:
        """A facet's count is what choosing it would give, or under "any" what it has alone."""
        if page < 1 or not 1 <= size <= 100 or page * size > DEEPEST_RESULT:
            raise InputError(
                f"pages start at 1, hold 1 to 100 results, and end at {DEEPEST_RESULT:,}"
            )
        if len(text) > LONGEST_QUERY or len(facets) + len(groups) > MOST_SELECTED:
            raise InputError(
                f"a search takes {LONGEST_QUERY} characters and {MOST_SELECTED} facets at most"
            )
        names, group_field = self.enrolment.names, self.enrolment.group_field
        if groups and not group_field:
            raise InputError("this index has no groups: enrol it with --group-field")
        facets = [self._label(facet) for facet in facets]
        by_facet: list[Json] = [{"term": {names.facets: facet}} for facet in facets]
        if facets and match == "any":
            by_facet = [{"terms": {names.facets: facets}}]
        by_group = (
            [{"terms": {self._index.exact(group_field): list(groups)}}]
            if group_field and groups
            else []
        )
        # Filters that every count shares go in the query; the others must not narrow their own.
        shared, late = (by_facet, []) if match == "all" else ([], by_facet)
        aggregations = {"facets": _under(by_group, self._index.facet_counts(30))}
        if group_field:
            counted = {
                "terms": {"field": self._index.exact(group_field), "size": 30, "shard_size": 1000}
            }
            aggregations["groups"] = _under(late, counted)
        if text.strip() or facets or groups:
            aggregations["significant"] = _under(late + by_group, self._significant(facets))
        query = {
            "must": self._text_query(text),
            "filter": [*self._index.filters(self.scope), *shared],
        }
        body: Json = {"query": {"bool": query}, "from": (page - 1) * size, "size": size}
        if late or by_group:
            body["post_filter"] = {"bool": {"filter": late + by_group}}
        reply = self._search(body | {"aggs": aggregations, "track_total_hits": True})
        found = {name: value["inner"] for name, value in reply.get("aggregations", {}).items()}
        return Results(
            reply["hits"]["total"]["value"],
            page,
            [self._hit(hit) for hit in replies.hits(reply)],
            counts_of(found.get("facets")),
            list(counts_of(found.get("significant", {}).get("keywords"))),
            counts_of(found.get("groups")),
        )

    def complete(self, prefix: str, size: int = 10) -> dict[str, int]:
        """Keywords with a word that begins so, commonest first."""
        typed = re.escape(" ".join(prefix[:LONGEST_QUERY].split()))
        matches = re.compile(rf"(?:(?<![^\W{CJK}])|(?=[{CJK}])){typed}", re.IGNORECASE).search
        labels = [label for part in self._parts() for label in part.facets if matches(label)]
        return self._counts(labels[:2000], size)

    def related(self, keyword: str) -> list[str]:
        """Keywords that go with this one more often than chance."""
        return self.search(facets=[keyword], size=1).significant

    def keywords(self, top: int = 50) -> list[Keyword]:
        """The published corpus keywords, with their documents counted now."""
        part = self.corpus.snapshot.scope(scope_name(self.enrolment, self.scope))
        best = part.keywords[:top]
        counts = self._counts(
            [keyword.keyword for keyword in best], top, self.enrolment.names.keyphrases
        )
        return [replace(keyword, documents=counts.get(keyword.keyword, 0)) for keyword in best]

    def document(self, id: str, index: str | None = None) -> Hit:
        return self._hit(self._find(id, index))

    def documents(self, ids: Sequence[str]) -> list[Hit]:
        """Those that still exist."""
        return [self._hit(hit) for hit in self._fetch([{"ids": {"values": list(ids)}}], len(ids))]

    def address(self, id: str, index: str | None = None) -> Address:
        hit = self._find(id, index)
        if self.enrolment.into:
            return Address(*hit["_source"][self.enrolment.names.details]["copy_of"])
        uuids = {found.name: found.uuid for found in self._index.indices}
        return Address.of_hit(hit, uuids.get(hit["_index"], ""))

    def similar(self, id: str, index: str | None = None, size: int = 5) -> list[Hit]:
        """The nearest documents in the same language and scope."""
        corpus, address = self.corpus, self.address(id, index)
        (record,) = corpus.records.get([address])
        if not record or not (own := record.analysis) or not len(own.terms):
            return []
        weights = Weights(Terms.of_vectors([own.terms]), corpus.statistics(own.language))
        like = like_terms(term_text(weights.terms.key[telling_terms(weights, QUERY_TERMS)]) or "0")
        query = {"must": like, "filter": {"term": {"pool": pool_of(own.language, own.scope)}}}
        reply = corpus.records.search(
            {"query": {"bool": query}, "size": 2 * size + 1, "_source": ["address"]}
        )
        others = [Address(*hit["_source"]["address"]) for hit in replies.hits(reply)]
        targets = [
            copy_target(self.enrolment, a) if self.enrolment.into else a.target()
            for a in others
            if a != address
        ]
        ranks = {(target["_index"], target["_id"]): rank for rank, target in enumerate(targets)}
        found = [
            hit for hit in self.documents([id for _, id in ranks]) if (hit.index, hit.id) in ranks
        ]
        return sorted(found, key=lambda hit: ranks[hit.index, hit.id])[:size]

    def _text_query(self, text: str) -> list[Json]:
        """Only match queries, so the text has no syntax."""
        if not (text := " ".join(text.split())):
            return []
        keyphrases, indices = self.enrolment.names.keyphrases, self._index.indices
        fields = [*self.enrolment.fields, f"{keyphrases}.text"]
        plain = [name for name in fields if within_nested(indices, name, {}) == {}]
        # The default analyser cuts Japanese into single characters, so their order must match.
        is_cjk = re.search(f"[{CJK}]", text)

        def anywhere(words: str, **how: str) -> Json:
            def among(names: list[str]) -> Json:
                return {"multi_match": {"query": words, "fields": names, "lenient": True, **how}}

            nested = [
                within_nested(indices, name, among([name])) for name in fields if name not in plain
            ]
            return {"bool": {"should": [among(plain), *nested]}}

        words = [anywhere(word, type="phrase") for word in text.split()[:MOST_SELECTED]]
        in_text = (
            {"bool": {"must": words}}
            if is_cjk
            else anywhere(text, type="cross_fields", operator="and")
        )
        as_phrase = {"match_phrase": {f"{keyphrases}.text": {"query": text, "boost": 2}}}
        as_tag = {"term": {keyphrases: {"value": self._label(text), "boost": 3}}}
        return [{"bool": {"should": [in_text, as_phrase, as_tag]}}]

    def _label(self, spelling: str) -> str:
        """The label that tags use for this spelling, acronym or synonym."""
        corpus = self.corpus
        for part in self._parts(corpus):
            if spelling in part.facet_set:
                return spelling
            for language in corpus.snapshot.languages:
                if label := corpus.postprocessor.display_form(
                    concept_key(spelling, language), language, part.labels
                ):
                    return label
        return spelling

    def _parts(self, corpus: IndexCorpus | None = None) -> list[ScopePart]:
        snapshot = (corpus or self.corpus).snapshot
        is_confined = self.enrolment.scope_field and self.scope is not None
        return [snapshot.scope(self.scope or "")] if is_confined else list(snapshot.scopes.values())

    def _significant(self, chosen: list[str]) -> Json:
        terms: Json = {"field": self.enrolment.names.facets, "size": 10, "min_doc_count": 2}
        if chosen:
            terms["exclude"] = chosen
        if filters := self._index.filters(self.scope):
            terms["background_filter"] = {"bool": {"filter": filters}}
        return {"sampler": {"shard_size": 500}, "aggs": {"keywords": {"significant_terms": terms}}}

    def _counts(self, labels: list[str], size: int, field: str | None = None) -> dict[str, int]:
        if not labels:
            return {}
        counted = self._index.facet_counts(size, labels)
        counted["terms"]["field"] = field or self.enrolment.names.facets
        filters = [
            *self._index.filters(self.scope),
            {"terms": {counted["terms"]["field"]: labels}},
        ]
        reply = self._index.search(
            {"size": 0, "query": {"bool": {"filter": filters}}, "aggs": {"n": counted}}
        )
        return counts_of(reply.get("aggregations", {}).get("n"))

    def _find(self, id: str, index: str | None) -> Json:
        filters: list[Json] = [
            {"ids": {"values": [id]}},
            *([{"term": {"_index": index}}] if index else []),
        ]
        if not (found := self._fetch(filters, 1)):
            raise MissingDocumentError(f"there is no document {id!r}")
        return found[0]

    def _fetch(self, filters: list[Json], size: int) -> list[Json]:
        query = {"bool": {"filter": [*self._index.filters(self.scope), *filters]}}
        return replies.hits(self._search({"query": query, "size": min(2 * size, DEEPEST_RESULT)}))

    def _search(self, body: Json) -> Json:
        enrolment = self.enrolment
        wanted = [
            *enrolment.fields,
            *enrolment.names,
            enrolment.labels_field,
            enrolment.scope_field,
        ]
        return self._index.search(body | {"_source": list(filter(None, wanted))})

    def _hit(self, hit: Json) -> Hit:
        source, names = hit.get("_source", {}), self.enrolment.names
        document, details = self.enrolment.document(hit["_id"], source), source.get(names.details)
        is_ours = isinstance(details, dict)
        title = document.passages[0].text[:300] if document.passages else hit["_id"]
        return Hit(
            hit["_id"],
            hit["_index"],
            " ".join(CleanText(title).text.split()),
            hit["_score"] or 0.0,
            source.get(names.keyphrases, []) if is_ours else [],
            details.get("absent", []) if is_ours else [],
            details.get("language") if is_ours else None,
            document,
        )


def _under(filters: list[Json], aggregation: Json) -> Json:
    return {"filter": {"bool": {"filter": filters}}, "aggs": {"inner": aggregation}}
