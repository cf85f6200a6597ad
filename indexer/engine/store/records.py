"""The term index: one record for each document, with its analysis and its ranked phrases."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from elasticsearch import BadRequestError

import mappings
from indexer import exact_json
from indexer.corpus.analysis import PROPOSAL, Analysis, Generated
from indexer.corpus.vectors import keys_and_counts
from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.store.enrolment import Address, Enrolment, digest
from indexer.engine.store.state import FORMAT, check_format, create_index
from indexer.tagging.results import Keyphrase, TaggedDocument
from indexer.text.keys import concept_key

SAMPLE_RANGE = 2**52
UNRANKED = -1
_SEARCHABLE_TERMS = 150
_PAGE = 1000


@dataclass(frozen=True)
class Record:
    """ranked_with is the generation of the statistics behind ranked."""

    address: Address
    seq_no: int | None
    fingerprint: str = ""
    analysis: Analysis | None = None
    ranked: TaggedDocument | None = None
    ranked_with: int = UNRANKED
    failure: str | None = None


def encode_analysis(analysis: Analysis) -> str:
    generated = analysis.generated
    arrays = [analysis.terms, *([generated.proposals, generated.dense] if generated else [])]
    names = analysis.address, analysis.language, analysis.scope
    header = exact_json.dumps([*names, list(analysis.labels.items()), [a.nbytes for a in arrays]])
    return base64.b64encode(b"".join([header, b"\n", *(a.tobytes() for a in arrays)])).decode()


def decode_analysis(text: str) -> Analysis:
    header, _, body = base64.b64decode(text + "==").partition(b"\n")
    address, language, scope, labels, (size, *more) = exact_json.loads(header)
    generated = None
    if more:
        proposals, dense = body[size : size + more[0]], body[size + more[0] :]
        generated = Generated(np.frombuffer(proposals, PROPOSAL), np.frombuffer(dense, np.int8))
    terms = np.frombuffer(body[:size], "<u8")
    return Analysis(address, language, scope, terms, dict(labels), generated)


def decode_ranked(source: Json) -> TaggedDocument | None:
    if "ranked" not in source:
        return None
    phrases, acronyms = exact_json.loads(source["ranked"])
    details = [Keyphrase(*phrase) for phrase in phrases]
    return TaggedDocument("", source["language"], details, source["was_cut"], acronyms)


def pool_of(language: str, scope: str) -> str:
    return digest(language, scope, length=16)


def term_text(keys: Any) -> str:
    """Keys as words, so that no language needs an analyser in the engine."""
    return " ".join(map("{:x}".format, keys.tolist()))


class TermIndex:
    def __init__(self, engine: Engine, enrolment: Enrolment) -> None:
        self._engine, self._native_knn = engine, enrolment.native_knn
        self.name = enrolment.term_index(engine.prefix)
        count = enrolment.options.neighbours_for(enrolment.options.method or "full")
        self._ranks_by_neighbours = bool(count or enrolment.labels_field)

    def create(self, shards: int, dense: bool) -> bool:
        """Whether the engine took the field for native kNN."""
        definition = mappings.load("terms")
        definition["settings"]["number_of_shards"] = shards
        if dense:
            extra_settings, field = self._engine.dense_mapping()
            with_dense = {
                "settings": definition["settings"] | extra_settings,
                "mappings": definition["mappings"]
                | {"properties": definition["mappings"]["properties"] | {"dense": field}},
            }
            try:
                create_index(self._engine, self.name, with_dense)
                return True
            except BadRequestError:
                pass  # OpenSearch without its k-NN plugin
        create_index(self._engine, self.name, definition)
        return False

    def get(self, addresses: Sequence[Address]) -> list[Record | None]:
        wanted = [{"_index": self.name, "_id": address.record_id} for address in addresses]
        return [
            _decode(hit["_source"]) if hit else None
            for hit in replies.get_many(self._engine, wanted)
        ]

    def analyses_like(self, fingerprints: Sequence[str]) -> dict[str, Analysis]:
        """Work already done for the same text elsewhere, as before a reindex."""
        body = {
            "query": {"bool": {"filter": [{"terms": {"fingerprint": fingerprints}}, ANALYSED]}},
            "collapse": {"field": "fingerprint"},
            "size": len(fingerprints),
            "_source": ["fingerprint", "analysis"],
        }
        found = [hit["_source"] for hit in replies.hits(self.search(body))]
        return {source["fingerprint"]: decode_analysis(source["analysis"]) for source in found}

    def put(self, records: Sequence[Record]) -> None:
        """Versioned by the document's _seq_no, so that a slow task cannot undo a newer one."""
        operations = [
            [{"index": self._target(record.address, record.seq_no)}, self._encode(record)]
            for record in records
        ]
        replies.raise_unless(replies.bulk(self._engine, operations, require_alias=True), 409)

    def delete(self, records: Sequence[tuple[Address, int | None]]) -> None:
        operations = [[{"delete": self._target(*record)}] for record in records]
        # An external version would make a delete create a missing index.
        if operations and self._engine.client.indices.exists_alias(name=self.name):
            replies.raise_unless(replies.bulk(self._engine, operations), 404, 409)

    def search(self, body: Json) -> Json:
        return replies.search(self._engine, self.name, {"track_total_hits": False, **body})

    def refresh(self) -> None:
        replies.complete(self._engine.client.indices.refresh(index=self.name))

    def page(self, filters: list[Json], after: int, size: int, fields: list[str]) -> list[Json]:
        """The next records in the order of their hash, which is also the sample's order."""
        query = {"bool": {"filter": [*filters, {"range": {"sample": {"gt": after}}}]}}
        body = {"query": query, "sort": "sample", "size": size, "_source": ["sample", *fields]}
        return [hit["_source"] for hit in replies.hits(self.search(body))]

    def scan(self, filters: list[Json], fields: list[str]) -> Iterator[Json]:
        after = -1
        while page := self.page(filters, after, _PAGE, fields):
            yield from page
            after = page[-1]["sample"]

    def sizes(self) -> dict[str, tuple[int, int]]:
        """For each language: its documents, and how many of them people labelled."""
        labelled = {"labelled": {"filter": {"term": {"labelled": True}}}}
        languages = {"terms": {"field": "language", "size": 300}, "aggs": labelled}
        buckets = self.search({"size": 0, "aggs": {"all": languages}})["aggregations"]["all"][
            "buckets"
        ]
        return {b["key"]: (b["doc_count"], b["labelled"]["doc_count"]) for b in buckets}

    def _target(self, address: Address, seq_no: int | None) -> Json:
        version = {} if seq_no is None else {"version": seq_no, "version_type": "external_gte"}
        return {"_index": self.name, "_id": address.record_id, **version}

    def _encode(self, record: Record) -> Json:
        source: Json = {
            "format": FORMAT,
            "address": list(record.address),
            "sample": int(record.address.record_id[:13], 16),
            "seq_no": record.seq_no,
            "fingerprint": record.fingerprint,
            "ranked_with": record.ranked_with,
            "failure": record.failure,
        }
        if analysis := record.analysis:
            source |= {
                "language": analysis.language,
                "pool": pool_of(analysis.language, analysis.scope),
                "scope": analysis.scope,
                "labelled": bool(analysis.labels),
                "analysis": encode_analysis(analysis),
            }
            # Indexing the terms is most of a record's cost, and ranking will write it again.
            if record.ranked or self._ranks_by_neighbours:
                order = np.argsort(~analysis.terms.astype(np.uint16), kind="stable")
                leading = analysis.terms[order[:_SEARCHABLE_TERMS]]
                source["terms"] = term_text(keys_and_counts(leading)[0])
            if self._native_knn and analysis.generated:
                source["dense"] = analysis.generated.dense.tolist()
        if ranked := record.ranked:
            phrases = [(phrase.text, phrase.score, phrase.present) for phrase in ranked.details]
            source |= {
                "ranked": exact_json.dumps([phrases, ranked.acronyms]).decode(),
                "phrases": [concept_key(text, ranked.language) for text, _, _ in phrases],
                "was_cut": ranked.was_cut,
            }
        return source


ANALYSED: Json = {"exists": {"field": "language"}}
FAILED: Json = {"exists": {"field": "failure"}}


def _decode(source: Json) -> Record:
    check_format(source, "a term record")
    record = Record(Address(*source["address"]), source["seq_no"], source["fingerprint"])
    return replace(
        record,
        analysis=decode_analysis(source["analysis"]) if "analysis" in source else None,
        ranked=decode_ranked(source),
        ranked_with=source["ranked_with"],
        failure=source["failure"],
    )
