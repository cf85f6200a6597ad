"""The steps of a rebuild. Each is a task that can run again, and only publish is visible."""

import json
import secrets
from collections import defaultdict
from dataclasses import replace
from itertools import islice

from indexer import exact_json
from indexer.corpus.analysis import Analysis
from indexer.corpus.keywords import Tally
from indexer.corpus.similarity import COMPARED_DOCUMENTS
from indexer.corpus.statistics import Statistics
from indexer.engine.client.dialect import Json
from indexer.engine.rebuild.boilerplate import learning_parts
from indexer.engine.rebuild.facets import changed_keys, choose_facets
from indexer.engine.source.indices import View, user_indices
from indexer.engine.store.boilerplate import load_boilerplate
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.jobs import Affected, Measurement, Plan, Rebuild
from indexer.engine.store.records import UNRANKED
from indexer.engine.store.rules import load_postprocessor
from indexer.engine.store.snapshot import LanguagePart, Snapshot, load_snapshot, store_snapshot
from indexer.engine.store.state import State
from indexer.engine.store.term_index import TermIndex
from indexer.engine.sync.corpus import IndexCorpus
from indexer.tagging.neighbours.local import with_min_count

_SPELLINGS_A_SLICE = 50_000
_MOST_CHANGED_KEYS = 20_000


def measure(state: State, source: str, job: Rebuild, follows_deletes: bool) -> Measurement:
    """The corpus as it is now, and a plan for rebuilding from it."""
    engine, enrolment = state.engine, state.enrolment(source)
    records = TermIndex(engine, enrolment)
    records.refresh()
    sizes = records.sizes()
    plan = Plan(
        name=f"{enrolment.token}-{secrets.token_hex(4)}",
        previous=enrolment.snapshot,
        curation=enrolment.curation,
        sizes=sizes,
        ranks_all=job.ranks_all,
        rewrites_all=job.rewrites_all,
        follows_deletes=follows_deletes,
        boilerplate=enrolment.boilerplate,
    )
    snapshot = load_snapshot(state.blobs, enrolment.snapshot)
    revision = load_boilerplate(state.blobs, enrolment.boilerplate).revision
    is_outgrown = snapshot.is_outgrown(sizes) or snapshot.boilerplate_revision != revision
    if job.only_if_outgrown and not is_outgrown:
        return Measurement(plan, is_outgrown, has_surplus_records=False)
    documents = View.of(engine, source, user_indices(engine, source), enrolment.filters).count()
    plan = replace(plan, learning_parts=learning_parts(enrolment, documents))
    return Measurement(
        plan, is_outgrown, sum(size.documents for size in sizes.values()) > documents
    )


def count_slice(state: State, enrolment: Enrolment, plan: Plan, part: int) -> None:
    """Count the terms of one slice of each language's sample."""
    records = TermIndex(state.engine, enrolment)
    for language in plan.sizes:
        counted = Statistics.count(_analyses(records, plan.sample(language, part, plan.slices)))
        state.blobs.put(_count_name(plan, language, part), counted.to_bytes(), enrolment.token)


def merge_counts(state: State, enrolment: Enrolment, plan: Plan) -> None:
    """Store a draft snapshot: new statistics, and which languages they make due for ranking."""
    records = TermIndex(state.engine, enrolment)
    previous = load_snapshot(state.blobs, plan.previous)
    generation = previous.generation + 1
    vocabulary = _vocabulary(state, enrolment, plan.curation)
    ranks_all = plan.ranks_all or vocabulary != _vocabulary(state, enrolment, previous.curation)
    languages = {}
    for language, size in plan.sizes.items():
        statistics = Statistics.count([])
        for part in range(plan.slices):
            counted = state.blobs.get(_count_name(plan, language, part)).data
            statistics = Statistics.merge([statistics, Statistics.from_bytes(counted)])
        sample = _analyses(records, plan.sample(language), COMPARED_DOCUMENTS)
        statistics = with_min_count(statistics.pruned(), sample, enrolment.options)
        name = state.blobs.put(f"{plan.name}-{language}", statistics.to_bytes(), enrolment.token)
        before = previous.languages.get(language)
        if before and not ranks_all and not before.is_outgrown(size):
            languages[language] = replace(before, statistics=name)
        else:
            languages[language] = LanguagePart(name, generation, size)
    revision = load_boilerplate(state.blobs, enrolment.boilerplate).revision
    draft = Snapshot(generation, languages, curation=plan.curation, boilerplate_revision=revision)
    store_snapshot(state.blobs, plan.draft, draft, enrolment.token)


def unranked_sample(state: State, plan: Plan) -> Json:
    """A query for the sample's records that the draft makes due."""
    clauses = []
    for language, part in load_snapshot(state.blobs, plan.draft).languages.items():
        is_due = {"range": {"ranked_with": {"lt": part.ranked_at}}}
        clauses.append({"bool": {"filter": [*plan.sample(language), is_due]}})
    return {"bool": {"should": clauses or [{"match_none": {}}]}}


def tally_slice(state: State, enrolment: Enrolment, plan: Plan, part: int) -> None:
    """Add up the scores of one slice's ranked phrases, for each scope."""
    corpus = IndexCorpus(state, enrolment, plan.draft)
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    for language in plan.sizes:
        filters = plan.sample(language, part, plan.slices)
        for record in corpus.records.scan(filters, ["language", "scope", "ranked"]):
            if record.ranked:
                corpus.postprocessor.add_to(tallies[record.scope], record.ranked)
    packed = {scope: tally.to_json(_SPELLINGS_A_SLICE) for scope, tally in tallies.items()}
    state.blobs.put(_tally_name(plan, part), exact_json.dumps(packed), enrolment.token)


def publish(state: State, enrolment: Enrolment, plan: Plan) -> Affected:
    """Switch the enrolment to the new snapshot, and say which documents that affects."""
    draft = IndexCorpus(state, enrolment, plan.draft)
    previous = load_snapshot(state.blobs, plan.previous)

    def switched(now: Enrolment) -> Enrolment:
        return replace(now, snapshot=plan.name) if now.snapshot == plan.previous else now

    if enrolment.snapshot == plan.previous:
        size = enrolment.facet_count
        scopes = {
            scope: choose_facets(tally, previous.scope(scope), draft.postprocessor, size)
            for scope, tally in _merged_tallies(state, plan).items()
        }
        whole = replace(draft.snapshot, scopes=scopes)
        store_snapshot(state.blobs, plan.name, whole, enrolment.token)
        state.change(enrolment.source, switched)

    snapshot = load_snapshot(state.blobs, plan.name)
    parts = snapshot.languages
    due = tuple(code for code in parts if parts[code].ranked_at == snapshot.generation)
    if plan.rewrites_all or len(due) == len(parts):
        return Affected(tuple(parts))
    old_rules = load_postprocessor(state.blobs, previous.curation, enrolment.options)
    keys = sorted(changed_keys((previous, old_rules), (snapshot, draft.postprocessor)))
    if len(keys) > _MOST_CHANGED_KEYS:
        return Affected(tuple(parts))
    is_revised = snapshot.boilerplate_revision != previous.boilerplate_revision
    return Affected(due, tuple(keys), ranked_since=snapshot.generation if is_revised else None)


def affected_records(affected: Affected) -> Json:
    """As a query of the term index."""
    clauses: list[Json] = [
        {"terms": {"language": affected.languages}},
        {"terms": {"phrases": affected.keys}},
        {"terms": {"pool": affected.pools}},
    ]
    if affected.ranked_since is not None:
        clauses.append({"range": {"ranked_with": {"gte": affected.ranked_since}}})
        clauses.append({"term": {"ranked_with": UNRANKED}})
    return {"bool": {"should": clauses}}


def tidy(state: State, enrolment: Enrolment, plan: Plan) -> None:
    """Keep only the new snapshot, as the old one may hold phrases of deleted documents.

    A task that still wanted the old one is refused by the engine, and starts again with the new.
    """
    parts = load_snapshot(state.blobs, plan.name).languages.values()
    kept = [plan.name, enrolment.boilerplate, *(part.statistics for part in parts)]
    state.blobs.delete(enrolment.token, kept=[name for name in kept if name])


def _analyses(records: TermIndex, filters: list[Json], limit: int | None = None) -> list[Analysis]:
    found = islice(records.scan(filters, ["analysis"]), limit)
    return [record.analysis for record in found if record.analysis]


def _vocabulary(state: State, enrolment: Enrolment, rules: str | None) -> object:
    """A vocabulary changes which phrases are ranked, and not only how they are shown."""
    curation = load_postprocessor(state.blobs, rules, enrolment.options).curation("en")
    return curation.vocabulary, curation.is_exclusive


def _merged_tallies(state: State, plan: Plan) -> dict[str, Tally]:
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    for part in range(plan.slices):
        for scope, stored in json.loads(state.blobs.get(_tally_name(plan, part)).data).items():
            tallies[scope].update(Tally.from_json(stored))
    return tallies


def _count_name(plan: Plan, language: str, part: int) -> str:
    return f"{plan.name}-count-{language}-{part}"


def _tally_name(plan: Plan, part: int) -> str:
    return f"{plan.name}-tally-{part}"
