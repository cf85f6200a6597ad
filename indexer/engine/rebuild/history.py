"""Look after the earlier summaries: keep only so many, and none with a deleted text's phrases."""

from collections.abc import Collection
from dataclasses import replace

from indexer.corpus.boilerplate.wordings import Wording
from indexer.engine.source.tagged import TaggedIndex, counts_of
from indexer.engine.store.digests import digest
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.indices import delete_where
from indexer.engine.store.snapshot import Snapshot
from indexer.engine.store.state import SUMMARY, State
from indexer.engine.store.summary import Breakdown, Changes, Summary
from indexer.engine.store.term_index import TermIndex
from indexer.text.keys import concept_key


def drop_old_summaries(state: State, enrolment: Enrolment, snapshot: Snapshot) -> None:
    """Those beyond the limit, and those of a scope that has no document left."""
    oldest_kept = snapshot.generation - enrolment.kept_summaries + 1
    unwanted: list[object] = [{"range": {"generation": {"lt": oldest_kept}}}]
    if enrolment.scope_field:
        empty = _empty_scopes(state, TaggedIndex(state.engine, enrolment), snapshot)
        unwanted.append({"terms": {"scope": [digest(scope) for scope in empty]}})
    ours = [{"term": {"owner": enrolment.token}}, {"term": {"kind": SUMMARY.name}}]
    query = {"bool": {"filter": ours, "should": unwanted, "minimum_should_match": 1}}
    delete_where(state.engine, state.index, query)


def _empty_scopes(state: State, index: TaggedIndex, snapshot: Snapshot) -> list[str]:
    before = state.find(SUMMARY, owner=index.enrolment.token, generation=snapshot.generation - 1)
    missing = [summary.scope for summary in before if summary.scope not in snapshot.scopes]
    return [scope for scope in missing if not index.view.count(index.filters(scope))]


def forget_deleted_text(
    state: State, index: TaggedIndex, snapshot: Snapshot, scope: str, wordings: list[Wording]
) -> None:
    """Take out of a scope's summaries the keywords and wordings that may be in no document.

    wordings were just read from documents that exist.
    """
    enrolment = index.enrolment
    summaries = state.summaries(enrolment, scope, enrolment.kept_summaries)
    gone = _deleted_keywords(state, index, snapshot, scope, summaries)
    texts = {wording.text for wording in wordings}
    for summary in summaries:
        kept = [wording for wording in summary.boilerplate if wording.text in texts]
        if gone & _names(summary) or kept != summary.boilerplate:
            state.put_summary(enrolment, replace(_without(summary, gone), boilerplate=kept))


def _deleted_keywords(
    state: State, index: TaggedIndex, snapshot: Snapshot, scope: str, summaries: list[Summary]
) -> set[str]:
    current = {keyword.keyword for keyword in snapshot.scope(scope).keywords}
    doubtful = sorted({name for summary in summaries for name in _names(summary)} - current)
    if not doubtful:
        return set()
    counted = {"tags": index.counts(len(doubtful), doubtful, index.keyphrases_field)}
    reply = index.view.search({"size": 0, "query": index.view.query(), "aggs": counted})
    in_tags = counts_of(reply.get("aggregations", {}).get("tags"))
    # A keyword that curation has blocked or merged is in no tag, but its documents are there.
    records = TermIndex(state.engine, index.enrolment)
    gone = set()
    for name in doubtful:
        keys = [concept_key(name, language) for language in snapshot.languages]
        if name not in in_tags and not records.count({"terms": {"phrases": keys}}):
            gone.add(name)
    return gone


def _names(summary: Summary) -> set[str]:
    rows = [*summary.trends, *summary.groups]
    in_rows = [name for row in rows for name in row.keywords]
    return {*(keyword.keyword for keyword in summary.keywords), *in_rows, *summary.changes.fell}


def _without(summary: Summary, gone: Collection[str]) -> Summary:
    def kept(rows: list[Breakdown]) -> list[Breakdown]:
        return [
            replace(row, keywords={k: n for k, n in row.keywords.items() if k not in gone})
            for row in rows
        ]

    changes = {
        kind: [name for name in names if name not in gone]
        for kind, names in vars(summary.changes).items()
    }
    return replace(
        summary,
        keywords=[keyword for keyword in summary.keywords if keyword.keyword not in gone],
        trends=kept(summary.trends),
        groups=kept(summary.groups),
        changes=Changes(**changes),
    )
