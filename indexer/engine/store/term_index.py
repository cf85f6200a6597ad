"""An enrolment's term index, which holds a record for each of its documents."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import mappings
from indexer.corpus.analysis import Analysis
from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.client.sizes import MOST_DOCUMENTS_A_READ
from indexer.engine.store.addresses import Address
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.indices import create_index, delete_index
from indexer.engine.store.records import Record, decode_record, encode_record
from indexer.engine.store.snapshot import CorpusSize

ANALYSED: Json = {"exists": {"field": "language"}}
FAILED: Json = {"exists": {"field": "failure"}}
_ALWAYS_READ = ("format", "address")
_PAGE = 1000
_MOST_LANGUAGES = 300


class TermIndex:
    """Reads and writes records. Each write is conditional on the record being as it was read."""

    def __init__(self, engine: Engine, enrolment: Enrolment) -> None:
        self._engine = engine
        self._native_knn = enrolment.native_knn
        self.name = f"{engine.prefix}-terms-{enrolment.token}"
        options = enrolment.options
        self._ranks_by_neighbours = options.wants_neighbours or bool(enrolment.labels_field)
        # Records are a few kilobytes, unless they keep every term of a long text.
        self._analyses_a_read = MOST_DOCUMENTS_A_READ if options.keeps_every_term else _PAGE

    def create(self, shards: int) -> None:
        definition = mappings.load("terms")
        definition["settings"]["number_of_shards"] = shards
        if self._native_knn:
            settings, dense = self._engine.dense_mapping()
            definition["settings"] |= settings
            definition["mappings"]["properties"]["dense"] = dense
        create_index(self._engine, self.name, definition)

    def drop(self) -> None:
        delete_index(self._engine, self.name)

    def get(
        self, addresses: Sequence[Address], fields: Sequence[str] | None = None
    ) -> list[Record]:
        """A record that is not stored comes back empty. One read in part must not be put."""
        parameters: dict[str, Any] = {}
        if fields is not None:
            parameters["source_includes"] = [*_ALWAYS_READ, *fields]
        size = self._analyses_a_read if fields is None else _PAGE
        records = []
        for start in range(0, len(addresses), size):
            part = addresses[start : start + size]
            targets = [self._target(address) for address in part]
            documents = self._engine.client.mget(docs=targets, **parameters)["docs"]
            for address, hit in zip(part, map(replies.found, documents), strict=True):
                records.append(
                    decode_record(hit["_source"], replies.version_of(hit))
                    if hit
                    else Record(address)
                )
        return records

    def put(self, records: Sequence[Record]) -> list[Record | None]:
        """Each record with its new version; None where another task has written it since."""
        results = replies.bulk(self._engine, map(self._operation, records), require_alias=True)
        replies.raise_unless(results, replies.CONFLICT)
        return [
            None if "error" in result else replace(record, version=replies.version_of(result))
            for record, result in zip(records, results, strict=True)
        ]

    def delete(self, records: Sequence[Record]) -> None:
        operations = [
            [{"delete": self._target(record.address) | record.version}]
            for record in records
            if record.version
        ]
        results = replies.bulk(self._engine, operations)
        replies.raise_unless(results, replies.NOT_FOUND, replies.CONFLICT)

    def search(self, body: Json) -> Json:
        return replies.search_latest(self._engine, self.name, {"track_total_hits": False, **body})

    def count(self, query: Json) -> int:
        return replies.total(self.search({"query": query, "size": 0, "track_total_hits": True}))

    def find(self, body: Json, fields: Sequence[str] = ()) -> list[Record]:
        """The records that a search hits, with only these fields."""
        reply = self.search(body | {"_source": [*_ALWAYS_READ, *fields]})
        return [decode_record(hit["_source"]) for hit in replies.hits(reply)]

    def page(
        self, filters: list[Json], after: int, size: int, fields: Sequence[str] = ()
    ) -> list[Record]:
        """The next records in the order of their hash, which is also the sample's order."""
        query = {"bool": {"filter": [*filters, {"range": {"sample": {"gt": after}}}]}}
        return self.find({"query": query, "sort": "sample", "size": size}, fields)

    def scan(self, filters: list[Json], fields: Sequence[str] = ()) -> Iterator[Record]:
        after = -1
        size = self._analyses_a_read if "analysis" in fields else _PAGE
        while page := self.page(filters, after, size, fields):
            yield from page
            after = page[-1].sample

    def analyses_like(self, fingerprints: Sequence[str]) -> dict[tuple[str, str], Analysis]:
        """Work already done for the same text elsewhere, as before a reindex; by text_read."""
        body = {
            "query": {"bool": {"filter": [{"terms": {"fingerprint": fingerprints}}, ANALYSED]}},
            "collapse": {"field": "fingerprint"},
            "size": len(fingerprints),
        }
        found = self.find(body, ["fingerprint", "boilerplate", "analysis"])
        return {record.text_read: record.analysis for record in found if record.analysis}

    def sizes(self) -> dict[str, CorpusSize]:
        """By language."""
        labelled = {"labelled": {"filter": {"term": {"labelled": True}}}}
        languages = {"terms": {"field": "language", "size": _MOST_LANGUAGES}, "aggs": labelled}
        reply = self.search({"size": 0, "aggs": {"languages": languages}})
        return {
            bucket["key"]: CorpusSize(bucket["doc_count"], bucket["labelled"]["doc_count"])
            for bucket in reply["aggregations"]["languages"]["buckets"]
        }

    def refresh(self) -> None:
        replies.complete(self._engine.client.indices.refresh(index=self.name))

    def _target(self, address: Address) -> Json:
        return {"_index": self.name, "_id": address.record_id}

    def _operation(self, record: Record) -> list[Json]:
        target = self._target(record.address)
        action = {"index": target | record.version} if record.version else {"create": target}
        # Indexing the terms is most of a record's cost, and ranking will write it again.
        with_terms = bool(record.ranked) or self._ranks_by_neighbours
        return [action, encode_record(record, with_terms, self._native_knn)]
