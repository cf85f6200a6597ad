"""Corpus summaries: the top keywords, what changed, trends and groups."""

from collections import defaultdict
from datetime import UTC, datetime
from functools import cached_property

from indexer.engine.client import replies
from indexer.engine.client.dialect import Json
from indexer.engine.source.fields import definition, exact_field
from indexer.engine.source.safety import UserIndex, user_indices
from indexer.engine.store.enrolment import Enrolment, digest
from indexer.engine.store.snapshot import ScopePart
from indexer.engine.store.state import ANY, State
from indexer.engine.sync.corpus import IndexCorpus
from indexer.errors import InputError

# Above any number of facets, so that counts are exact on several shards too.
EXACT_SHARD_SIZE = 20_000
SUMMARY_COLUMNS = ["keyword", "score", "documents", "language", "change", "examples"]
_KEYWORDS_A_LANGUAGE = 100
_TRENDING_KEYWORDS = 12
_NOTABLE_CHANGE = 1.2


class TaggedIndex:
    """The index that holds an enrolment's tags."""

    def __init__(self, state: State, enrolment: Enrolment) -> None:
        self.engine, self.enrolment = state.engine, enrolment

    @cached_property
    def indices(self) -> list[UserIndex]:
        return user_indices(self.engine, self.enrolment.destination)

    def filters(self, scope: str | None) -> list[Json]:
        field = self.enrolment.scope_field
        if not field or scope is None:
            return self.enrolment.filters
        if not scope:
            return [*self.enrolment.filters, {"bool": {"must_not": {"exists": {"field": field}}}}]
        values = scope.split("\x1f")
        return [*self.enrolment.filters, *({"term": {self.exact(field): v}} for v in values)]

    def exact(self, field: str) -> str:
        return exact_field(self.indices, field)

    def facet_counts(self, size: int, only: list[str] | None = None) -> Json:
        terms = {"field": self.enrolment.names.facets, "size": size, "shard_size": EXACT_SHARD_SIZE}
        return {"terms": terms | ({} if only is None else {"include": only})}

    def search(self, body: Json) -> Json:
        return replies.search(
            self.engine, self.enrolment.destination, body, ignore_unavailable=True
        )

    def refresh(self) -> None:
        self.engine.client.indices.refresh(
            index=self.enrolment.destination, ignore_unavailable=True
        )


def counts_of(aggregation: Json | None) -> dict[str, int]:
    buckets = (aggregation or {}).get("buckets", [])
    return {str(b.get("key_as_string", b["key"])): b["doc_count"] for b in buckets}


def summaries(state: State, enrolment: Enrolment, scope: str | None, size: int) -> list[Json]:
    """Latest first."""
    return state.find(
        "summary", size, owner=enrolment.token, scope=digest(scope_name(enrolment, scope))
    )


def scope_name(enrolment: Enrolment, scope: str | None) -> str:
    if enrolment.scope_field and scope is None:
        raise InputError(
            f"keywords are kept apart by {enrolment.scope_field}: name one with --scope"
        )
    return scope or "" if enrolment.scope_field else ""


def summarise(state: State, enrolment: Enrolment, part: int, parts: int) -> None:
    """Store a summary for every parts-th scope, and drop those beyond the limit."""
    snapshot, index = IndexCorpus(state, enrolment).snapshot, TaggedIndex(state, enrolment)
    index.refresh()
    for scope in sorted(snapshot.scopes or [""])[part::parts]:
        earlier = [
            s
            for s in summaries(state, enrolment, scope, 2)
            if s["generation"] < snapshot.generation
        ]
        summary = _summary(index, scope, snapshot.scope(scope))
        summary |= {"generation": snapshot.generation, "changes": _changes(summary, earlier[:1])}
        name = f"{enrolment.token}:{snapshot.generation}:{scope}"
        indexed = {
            "owner": enrolment.token,
            "scope": digest(scope),
            "generation": snapshot.generation,
        }
        state.put("summary", name, summary, ANY, **indexed)
    too_old = {"range": {"generation": {"lte": snapshot.generation - enrolment.kept_summaries}}}
    state.delete_where(
        state.index, {"bool": {"filter": [{"term": {"owner": enrolment.token}}, too_old]}}
    )


def _summary(index: TaggedIndex, scope: str, part: ScopePart) -> Json:
    enrolment = index.enrolment
    by_language = defaultdict(list)
    for keyword in part.keywords:
        if keyword.keyword in part.facet_set:
            by_language[keyword.language].append(keyword)
    top = [k for keywords in by_language.values() for k in keywords[:_KEYWORDS_A_LANGUAGE]]
    top.sort(key=lambda keyword: -keyword.score)
    labels = list(dict.fromkeys(keyword.keyword for keyword in top))
    # Examples are addresses, so that a deleted document leaves no text here.
    examples = {"examples": {"top_hits": {"size": 3, "_source": False}}}
    aggregations = {"keywords": index.facet_counts(len(labels) or 1, labels) | {"aggs": examples}}
    if field := enrolment.date_field:
        periods: Json = {
            "terms": {"field": index.exact(field), "size": 40, "order": {"_key": "desc"}}
        }
        if definition(index.indices, field).get("type", "").startswith("date"):
            periods = {
                "auto_date_histogram": {
                    "field": field,
                    "buckets": 30,
                    "format": "yyyy-MM-dd",
                    "minimum_interval": "day",
                }
            }
        trending = index.facet_counts(_TRENDING_KEYWORDS, labels[:_TRENDING_KEYWORDS])
        aggregations["trends"] = periods | {"aggs": {"keywords": trending}}
    if field := enrolment.group_field:
        groups = {"terms": {"field": index.exact(field), "size": 50}}
        aggregations["groups"] = groups | {"aggs": {"keywords": index.facet_counts(10)}}
    query = {"bool": {"filter": index.filters(scope)}}
    reply = index.search(
        {"size": 0, "track_total_hits": True, "query": query, "aggs": aggregations}
    )
    found = reply.get("aggregations", {})
    buckets = {bucket["key"]: bucket for bucket in found.get("keywords", {}).get("buckets", [])}

    def breakdown(name: str) -> list[Json]:
        rows = found.get(name, {}).get("buckets", [])
        return [
            {"name": label, "documents": count, "keywords": counts_of(bucket["keywords"])}
            for (label, count), bucket in zip(counts_of(found.get(name)).items(), rows, strict=True)
        ]

    keywords = [
        {
            "keyword": keyword.keyword,
            "language": keyword.language,
            "score": round(keyword.score, 3),
            "documents": bucket["doc_count"],
            "examples": [hit["_id"] for hit in replies.hits(bucket["examples"])],
        }
        for keyword in top
        if (bucket := buckets.pop(keyword.keyword, None))
    ]
    return {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "scope": scope,
        "documents": reply["hits"]["total"]["value"],
        "keywords": keywords,
        "trends": sorted(breakdown("trends"), key=lambda row: (len(row["name"]), row["name"])),
        "groups": breakdown("groups"),
    }


def _changes(summary: Json, earlier: list[Json]) -> dict[str, list[str]]:
    """By a keyword's share of the documents, so that growth alone makes nothing rise."""
    if not earlier:
        return {"new": [], "rose": [], "fell": []}
    now, before = (
        {
            k["keyword"]: (k["documents"], k["documents"] / side["documents"])
            for k in side["keywords"]
        }
        for side in (summary, earlier[0])
    )
    moved = {k: now[k][1] / before[k][1] for k in now if k in before and now[k][0] != before[k][0]}
    fell = [keyword for keyword, ratio in moved.items() if ratio <= 1 / _NOTABLE_CHANGE]
    return {
        "new": [keyword for keyword in now if keyword not in before],
        "rose": [keyword for keyword, ratio in moved.items() if ratio >= _NOTABLE_CHANGE],
        "fell": fell + [keyword for keyword in before if keyword not in now],
    }


def summary_rows(summary: Json) -> list[list[object]]:
    change = {
        keyword: name for name, keywords in summary["changes"].items() for keyword in keywords
    }
    return [
        [
            k["keyword"],
            k["score"],
            k["documents"],
            k["language"],
            change.get(k["keyword"], ""),
            " ".join(k["examples"]),
        ]
        for k in summary["keywords"]
    ]
