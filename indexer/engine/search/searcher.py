"""Faceted search: the one implementation behind the command, the Python API and the HTTP API."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from indexer.connection import Connection
from indexer.corpus.keywords import Keyword
from indexer.engine.client import replies
from indexer.engine.client.dialect import Json, connect
from indexer.engine.client.reading import read_fields
from indexer.engine.client.sizes import MOST_DOCUMENTS_A_READ
from indexer.engine.search.queries import MOST_SELECTED, Selection, search_body
from indexer.engine.search.results import Hit, Results
from indexer.engine.search.similar import similar_addresses
from indexer.engine.source.tagged import TaggedIndex, counts_of, scope_name
from indexer.engine.store.addresses import Address
from indexer.engine.store.snapshot import ScopePart
from indexer.engine.store.state import State
from indexer.engine.store.summary import Summary
from indexer.engine.store.tags import read_details
from indexer.engine.sync.corpus import IndexCorpus
from indexer.errors import InputError, MissingDocumentError
from indexer.text.cleaning import CJK
from indexer.text.keys import concept_key

DEEPEST_RESULT = 10_000
LONGEST_QUERY = 500
_MOST_COMPLETIONS_COUNTED = 2000


class Searcher:
    """Reads an enrolled index as of now. scope confines everything to one tenant."""

    def __init__(
        self, index: str, *, scope: str | None = None, state: State | None = None, **connection: str
    ) -> None:
        """connection holds url, api_key and so on; KPINDEX_* variables supply the rest."""
        self.state = state or State(connect(Connection.from_environment(**connection)))
        self.enrolment = self.state.enrolment(index)
        self.scope = scope
        self._index = TaggedIndex(self.state.engine, self.enrolment)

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
        if groups and not self.enrolment.group_field:
            raise InputError("this index has no groups: enrol it with --group-field")
        text = " ".join(text.split())
        as_tag, *shown = self._display_forms([text, *facets])
        body = search_body(
            self._index, Selection(text, as_tag, shown, match, [*groups], self.scope)
        )
        reply, hits = self._search(body | {"from": (page - 1) * size}, size)
        found = {name: value["inner"] for name, value in reply.get("aggregations", {}).items()}
        return Results(
            total=replies.total(reply),
            page=page,
            hits=[Hit.of(hit, self.enrolment) for hit in hits],
            facets=counts_of(found.get("facets")),
            significant=list(counts_of(found.get("significant", {}).get("keywords"))),
            groups=counts_of(found.get("groups")),
        )

    def complete(self, prefix: str, size: int = 10) -> dict[str, int]:
        """Keywords with a word that begins so, commonest first."""
        typed = re.escape(" ".join(prefix[:LONGEST_QUERY].split()))
        matches = re.compile(rf"(?:(?<![^\W{CJK}])|(?=[{CJK}])){typed}", re.IGNORECASE).search
        facets = [
            name for part in self._parts(self.corpus) for name in part.facets if matches(name)
        ]
        return self._counts(self._index.facets_field, facets[:_MOST_COMPLETIONS_COUNTED], size)

    def related(self, keyword: str) -> list[str]:
        """Keywords that go with this one more often than chance."""
        return self.search(facets=[keyword], size=1).significant

    def keywords(self, top: int = 50) -> list[Keyword]:
        """The published corpus keywords, with their documents counted now."""
        best = self.corpus.snapshot.scope(scope_name(self.enrolment, self.scope)).keywords[:top]
        counts = self._counts(self._index.keyphrases_field, [k.keyword for k in best], top)
        return [replace(keyword, documents=counts.get(keyword.keyword, 0)) for keyword in best]

    def summaries(self, count: int) -> list[Summary]:
        """The last ones stored, latest first."""
        return self.state.summaries(self.enrolment, scope_name(self.enrolment, self.scope), count)

    def document(self, id: str, index: str | None = None) -> Hit:
        return Hit.of(self._find(id, index), self.enrolment)

    def documents(self, ids: Sequence[str]) -> list[Hit]:
        """Those that still exist."""
        size = min(2 * len(ids), DEEPEST_RESULT)  # under an alias an id may repeat
        hits = self._filtered([{"ids": {"values": list(ids)}}], size)
        return [Hit.of(hit, self.enrolment) for hit in hits]

    def address(self, id: str, index: str | None = None) -> Address:
        """Where the document is in the source."""
        hit = self._find(id, index)
        if self.enrolment.into:
            details = read_details(hit["_source"].get(self.enrolment.names.details))
            if details and details.copy_of:
                return details.copy_of
        uuids = {found.name: found.uuid for found in self._index.indices}
        return Address.of_hit(hit, uuids.get(hit["_index"], ""))

    def similar(self, id: str, index: str | None = None, size: int = 5) -> list[Hit]:
        """The nearest documents in the same language and scope."""
        others = similar_addresses(self.corpus, self.address(id, index), 2 * size)
        place_of = self.enrolment.copy_target if self.enrolment.into else Address.target
        places = [(place["_index"], place["_id"]) for place in map(place_of, others)]
        found = {(hit.index, hit.id): hit for hit in self.documents([id for _, id in places])}
        return [found[place] for place in places if place in found][:size]

    def _display_forms(self, spellings: Sequence[str]) -> list[str]:
        """How tags show each of these spellings, acronyms or synonyms."""
        corpus = self.corpus

        def shown(spelling: str) -> str:
            for part in self._parts(corpus):
                if spelling in part.facet_set:
                    return spelling
                for language in corpus.snapshot.languages:
                    key = concept_key(spelling, language)
                    if form := corpus.postprocessor.display_form(key, language, part.display_forms):
                        return form
            return spelling

        return [spelling and shown(spelling) for spelling in spellings]

    def _parts(self, corpus: IndexCorpus) -> list[ScopePart]:
        if self.enrolment.scope_field and self.scope is not None:
            return [corpus.snapshot.scope(self.scope)]
        return list(corpus.snapshot.scopes.values())

    def _counts(self, field: str, values: list[str], size: int) -> dict[str, int]:
        if not values:
            return {}
        query = {"bool": {"filter": [*self._index.filters(self.scope), {"terms": {field: values}}]}}
        counted = {"counts": self._index.counts(size, values, field)}
        reply = self._index.view.search({"size": 0, "query": query, "aggs": counted})
        return counts_of(reply.get("aggregations", {}).get("counts"))

    def _find(self, id: str, index: str | None) -> Json:
        filters: list[Json] = [{"ids": {"values": [id]}}]
        if index:
            filters.append({"term": {"_index": index}})
        if not (found := self._filtered(filters, 1)):
            raise MissingDocumentError(f"there is no document {id!r}")
        return found[0]

    def _filtered(self, filters: list[Json], size: int) -> list[Json]:
        query = {"bool": {"filter": [*self._index.filters(self.scope), *filters]}}
        return self._search({"query": query}, size)[1]

    def _search(self, body: Json, size: int) -> tuple[Json, list[Json]]:
        """The reply, and its hits with the fields that we show. Many are fetched bit by bit."""
        fields = [*self.enrolment.read_fields, *self.enrolment.names]
        is_few = size <= MOST_DOCUMENTS_A_READ
        reply = self._index.view.search(body | {"size": size, "_source": is_few and fields})
        hits = replies.hits(reply)
        if is_few:
            return reply, hits
        targets = [Address.of_hit(hit, "").target() for hit in hits]
        documents = map(replies.found, read_fields(self.state.engine, targets, fields))
        return reply, [hit | found for hit, found in zip(hits, documents, strict=True) if found]
