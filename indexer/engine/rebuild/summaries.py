"""Make corpus summaries: the top keywords, what changed, trends and groups."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

from indexer.corpus.keywords import Keyword
from indexer.engine.client import replies
from indexer.engine.client.dialect import Json
from indexer.engine.rebuild.history import drop_old_summaries, forget_deleted_text
from indexer.engine.source.fields import definition
from indexer.engine.source.tagged import TaggedIndex, counts_of
from indexer.engine.store.boilerplate import load_boilerplate
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.snapshot import ScopePart, Snapshot, load_snapshot
from indexer.engine.store.state import State
from indexer.engine.store.summary import Breakdown, Changes, Summary, SummaryKeyword

_KEYWORDS_A_LANGUAGE = 100
_TRENDING_KEYWORDS = 12
_NOTABLE_CHANGE = 1.2
_SCOPES_A_TASK = 100


def summary_parts(snapshot: Snapshot) -> int:
    """How many tasks share the scopes."""
    return 1 + len(snapshot.scopes) // _SCOPES_A_TASK


def summarise(state: State, enrolment: Enrolment, part: int, follows_deletes: bool) -> None:
    """Store a summary for each of this part's scopes."""
    snapshot = load_snapshot(state.blobs, enrolment.snapshot)
    index = TaggedIndex(state.engine, enrolment)
    index.refresh()
    boilerplate = load_boilerplate(state.blobs, enrolment.boilerplate)
    for scope in sorted(snapshot.scopes or [""])[part :: summary_parts(snapshot)]:
        wordings = boilerplate.scope(scope).wordings
        if follows_deletes:
            forget_deleted_text(state, index, snapshot, scope, wordings)
        latest = state.summaries(enrolment, scope, 2)
        earlier = next((s for s in latest if s.generation < snapshot.generation), None)
        summary = _summary(index, snapshot, scope, earlier)
        state.put_summary(enrolment, replace(summary, boilerplate=wordings))
    if part == 0:
        drop_old_summaries(state, enrolment, snapshot)


def _summary(
    index: TaggedIndex, snapshot: Snapshot, scope: str, earlier: Summary | None
) -> Summary:
    top = _top_facets(snapshot.scope(scope))
    query = {"bool": {"filter": index.filters(scope)}}
    aggregations = _aggregations(index, list(dict.fromkeys(keyword.keyword for keyword in top)))
    body = {"size": 0, "track_total_hits": True, "query": query, "aggs": aggregations}
    reply = index.view.search(body)
    found, documents = reply.get("aggregations", {}), replies.total(reply)
    buckets = {bucket["key"]: bucket for bucket in found.get("keywords", {}).get("buckets", [])}
    keywords = [
        SummaryKeyword(
            keyword.keyword,
            keyword.language,
            round(keyword.score, 3),
            bucket["doc_count"],
            [hit["_id"] for hit in replies.hits(bucket["examples"])],
        )
        for keyword in top
        if (bucket := buckets.pop(keyword.keyword, None))
    ]
    return Summary(
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        scope=scope,
        documents=documents,
        keywords=keywords,
        trends=sorted(_breakdown(found.get("trends")), key=lambda row: (len(row.name), row.name)),
        groups=_breakdown(found.get("groups")),
        generation=snapshot.generation,
        changes=_changes(keywords, documents, earlier) if earlier else Changes(),
    )


def _top_facets(part: ScopePart) -> list[Keyword]:
    """Best first."""
    taken: Counter[str] = Counter()
    top = []
    for keyword in part.keywords:
        if keyword.keyword in part.facet_set and taken[keyword.language] < _KEYWORDS_A_LANGUAGE:
            taken[keyword.language] += 1
            top.append(keyword)
    return top


def _aggregations(index: TaggedIndex, facets: list[str]) -> Json:
    examples = {"examples": {"top_hits": {"size": 3, "_source": False}}}
    aggregations = {"keywords": index.counts(len(facets) or 1, facets) | {"aggs": examples}}
    if field := index.enrolment.date_field:
        trending = index.counts(_TRENDING_KEYWORDS, facets[:_TRENDING_KEYWORDS])
        aggregations["trends"] = _periods(index, field) | {"aggs": {"keywords": trending}}
    if field := index.enrolment.group_field:
        groups = {"terms": {"field": index.exact(field), "size": 50}}
        aggregations["groups"] = groups | {"aggs": {"keywords": index.counts(10)}}
    return aggregations


def _periods(index: TaggedIndex, field: str) -> Json:
    if not definition(index.indices, field).get("type", "").startswith("date"):
        return {"terms": {"field": index.exact(field), "size": 40, "order": {"_key": "desc"}}}
    histogram = {"field": field, "buckets": 30, "format": "yyyy-MM-dd", "minimum_interval": "day"}
    return {"auto_date_histogram": histogram}


def _breakdown(aggregation: Json | None) -> list[Breakdown]:
    rows = zip(counts_of(aggregation).items(), (aggregation or {}).get("buckets", []), strict=True)
    return [Breakdown(name, count, counts_of(bucket["keywords"])) for (name, count), bucket in rows]


def _changes(keywords: list[SummaryKeyword], documents: int, earlier: Summary) -> Changes:
    """By a keyword's share of the documents, so that growth alone makes nothing rise."""
    now = {keyword.keyword: keyword.documents for keyword in keywords}
    before = {keyword.keyword: keyword.documents for keyword in earlier.keywords}
    ratios = {
        name: (now[name] / documents) / (before[name] / earlier.documents)
        for name in now
        if name in before and now[name] != before[name]
    }
    fell = [name for name, ratio in ratios.items() if ratio <= 1 / _NOTABLE_CHANGE]
    return Changes(
        new=[name for name in now if name not in before],
        rose=[name for name, ratio in ratios.items() if ratio >= _NOTABLE_CHANGE],
        fell=fell + [name for name in before if name not in now],
    )
