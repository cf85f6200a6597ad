"""The steps of a rebuild. Each is a task that can run again, and only publish is visible."""

import math
from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from itertools import islice

from indexer import exact_json
from indexer.corpus.analysis import Analysis
from indexer.corpus.keywords import Tally
from indexer.corpus.similarity import COMPARED_DOCUMENTS
from indexer.corpus.statistics import SAMPLE_SIZE, Statistics
from indexer.engine.client.dialect import Json
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.records import SAMPLE_RANGE, TermIndex, decode_analysis, decode_ranked
from indexer.engine.store.snapshot import LanguagePart, ScopePart, Snapshot, changed_keys
from indexer.engine.store.state import State
from indexer.engine.sync.corpus import IndexCorpus, load_postprocessor, load_snapshot
from indexer.tagging.neighbours.local import with_min_count

_DOCUMENTS_A_SLICE = 12_500
_SPELLINGS_A_SLICE = 50_000
_MOST_CHANGED_KEYS = 20_000
_SCOPES_A_TASK = 100


@dataclass(frozen=True)
class Plan:
    """Its blobs' names start with name. previous is the snapshot that it will replace."""

    name: str
    previous: str | None
    curation: str | None
    sizes: dict[str, tuple[int, int]]
    ranks_all: bool

    def to_json(self) -> Json:
        return asdict(self)

    @property
    def draft(self) -> str:
        return f"{self.name}-draft"

    @property
    def sampled(self) -> int:
        return sum(min(documents, SAMPLE_SIZE) for documents, _ in self.sizes.values())

    @property
    def slices(self) -> int:
        return max(1, math.ceil(self.sampled / _DOCUMENTS_A_SLICE))

    def sample_limit(self, language: str) -> int:
        return int(SAMPLE_RANGE * min(1, SAMPLE_SIZE / self.sizes[language][0]))

    def sample(self, language: str, part: int = 0, parts: int = 1) -> list[Json]:
        limit = self.sample_limit(language)
        span = {"gte": limit * part // parts, "lt": limit * (part + 1) // parts}
        return [{"term": {"language": language}}, {"range": {"sample": span}}]


def _analyses(records: TermIndex, filters: list[Json], limit: int | None = None) -> list[Analysis]:
    found = islice(records.scan(filters, ["analysis"]), limit)
    return [decode_analysis(source["analysis"]) for source in found]


def count_slice(state: State, enrolment: Enrolment, plan: Plan, part: int) -> None:
    records = TermIndex(state.engine, enrolment)
    for language in plan.sizes:
        counted = Statistics.count(_analyses(records, plan.sample(language, part, plan.slices)))
        state.put_blob(f"{plan.name}-count-{language}-{part}", counted.to_bytes(), enrolment.token)


def merge_counts(state: State, enrolment: Enrolment, plan: Plan, _: int) -> None:
    """Store a draft snapshot: new statistics, and which languages they make due for ranking."""
    records, previous = TermIndex(state.engine, enrolment), load_snapshot(state, plan.previous)
    generation, languages = previous.generation + 1, {}
    namings = [
        load_postprocessor(state, c, enrolment.options) for c in (plan.curation, previous.curation)
    ]
    vocabularies = [(n.curation("en").vocabulary, n.curation("en").is_exclusive) for n in namings]
    for language, sizes in plan.sizes.items():
        statistics = Statistics.count([])
        for part in range(plan.slices):
            counted = Statistics.from_bytes(state.blob(f"{plan.name}-count-{language}-{part}"))
            statistics = Statistics.merge([statistics, counted])
        sample = _analyses(records, plan.sample(language), COMPARED_DOCUMENTS)
        statistics = with_min_count(statistics.pruned(), sample, enrolment.options)
        name = state.put_blob(f"{plan.name}-{language}", statistics.to_bytes(), enrolment.token)
        before = previous.languages.get(language)
        part_now = LanguagePart(name, generation, sizes)
        if before and not (
            plan.ranks_all or before.is_outgrown(sizes) or vocabularies[0] != vocabularies[1]
        ):
            part_now = replace(before, statistics=name)
        languages[language] = part_now
    draft = Snapshot(generation, languages, curation=plan.curation)
    state.put_blob(plan.draft, draft.to_bytes(), enrolment.token)


def unranked_sample(plan: Plan, draft: Snapshot) -> Json:
    """A query for the sample's records that the draft makes due."""
    clauses = [
        {
            "bool": {
                "filter": [*plan.sample(code), {"range": {"ranked_with": {"lt": part.ranked_at}}}]
            }
        }
        for code, part in draft.languages.items()
    ]
    return {"bool": {"should": clauses or [{"match_none": {}}]}}


def tally_slice(state: State, enrolment: Enrolment, plan: Plan, part: int) -> None:
    corpus = IndexCorpus(state, enrolment, plan.draft)
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    for language in plan.sizes:
        filters = plan.sample(language, part, plan.slices)
        for source in corpus.records.scan(filters, ["language", "scope", "ranked", "was_cut"]):
            if ranked := decode_ranked(source):
                corpus.postprocessor.add_to(tallies[source["scope"]], ranked)
    packed = exact_json.dumps(
        {scope: tally.to_json(_SPELLINGS_A_SLICE) for scope, tally in tallies.items()}
    )
    state.put_blob(f"{plan.name}-tally-{part}", packed, enrolment.token)


def publish(state: State, enrolment: Enrolment, plan: Plan, _: int) -> Json:
    """Switch the enrolment to the new snapshot, and say which documents that affects."""
    draft, previous = IndexCorpus(state, enrolment, plan.draft), load_snapshot(state, plan.previous)
    if enrolment.snapshot == plan.previous:
        tallies: defaultdict[str, Tally] = defaultdict(Tally)
        for part in range(plan.slices):
            for scope, stored in exact_json.loads(state.blob(f"{plan.name}-tally-{part}")).items():
                tallies[scope].update(Tally.from_json(stored))
        scopes = {
            scope: ScopePart.of(
                tally, previous.scope(scope), draft.postprocessor, enrolment.facet_count
            )
            for scope, tally in tallies.items()
        }
        state.put_blob(
            plan.name, replace(draft.snapshot, scopes=scopes).to_bytes(), enrolment.token
        )
        state.change(
            enrolment.source,
            lambda now: replace(now, snapshot=plan.name) if now.snapshot == plan.previous else now,
        )
    snapshot = load_snapshot(state, plan.name)
    old_naming = load_postprocessor(state, previous.curation, enrolment.options)
    keys = sorted(set(changed_keys((previous, old_naming), (snapshot, draft.postprocessor))))
    due = [
        code for code, part in snapshot.languages.items() if part.ranked_at == snapshot.generation
    ]
    if len(keys) > _MOST_CHANGED_KEYS:
        return {"languages": list(snapshot.languages), "keys": []}
    return {"languages": due, "keys": [] if len(due) == len(snapshot.languages) else keys}


def tidy(state: State, enrolment: Enrolment, plan: Plan) -> None:
    """Keep the snapshot before this one too, for tasks that are still using it."""
    names = [name for name in (plan.name, plan.previous) if name]
    parts = [part for name in names for part in load_snapshot(state, name).languages.values()]
    state.delete_blobs(enrolment.token, [*names, *(part.statistics for part in parts)])


def summary_parts(snapshot: Snapshot) -> int:
    return 1 + len(snapshot.scopes) // _SCOPES_A_TASK
