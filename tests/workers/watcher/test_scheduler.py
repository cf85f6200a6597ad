"""The scheduler against a simulated source. No server is needed."""

import json
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from indexer import exact_json
from indexer.engine.store.addresses import Address, Sighting, Span
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.jobs import (
    BOILERPLATE_STEPS,
    REBUILD_STEPS,
    Affected,
    Analyse,
    Audit,
    Measurement,
    Plan,
    Rebuild,
    RebuildStep,
    Revise,
    Rewrite,
    Score,
    Step,
    Tag,
)
from indexer.engine.store.progress import Progress
from indexer.engine.store.snapshot import CorpusSize
from indexer.engine.store.state import PROGRESS
from indexer.engine.sync.outcome import Outcome
from workers.watcher import cursors, scheduler
from workers.watcher.scheduler import Observed

SHARDS = ("a/0", "a/1", "b/0")
EVENTS = st.lists(
    st.one_of(
        st.tuples(st.just("load"), st.sampled_from(SHARDS), st.integers(1, 9)),
        st.tuples(st.just("ask"), st.sampled_from(["rebuilds", "retags", "retries", "audits"])),
        st.tuples(st.just("block"), st.sampled_from("ab")),
        st.tuples(st.sampled_from(["curate", "delete", "unblock", "work", "work", "work"])),
    ),
    max_size=40,
)


class Simulation:
    """Each write is a document. A job does its whole work at once, when it is told to."""

    def __init__(self):
        self.enrolment = Enrolment("docs", ("body",), schedule="off")
        self.progress = Progress(self.enrolment.requests, dict.fromkeys(SHARDS, -1))
        self.now, self.deletions, self.blocked = 1000.0, 0, set()
        self.written, self.analysed, self.tagged = set(), set(), set()
        self.size_at_rebuild, self.done = 0, []

    def observed(self):
        documents = {shard: self.progress.cursors[shard] + 1 for shard in SHARDS}
        writable = frozenset("ab") - self.blocked
        return Observed(self.now, self.enrolment, documents, writable, str(self.deletions))

    def happen(self, name, *arguments):
        getattr(self, name)(*arguments)
        self.now += 1
        self.progress = scheduler.schedule(self.progress, self.observed())

    def load(self, shard, count):
        after = self.progress.cursors[shard]
        self.written |= {(shard, after + n + 1) for n in range(count)}
        moved = cursors.moved(self.progress, shard, after + count)
        self.progress = cursors.with_backlog(moved, {shard: Span(after, after + count)})

    def ask(self, what):
        name = f"{what}_asked"
        self.enrolment = replace(self.enrolment, **{name: getattr(self.enrolment, name) + 1})

    def curate(self):
        self.enrolment = replace(self.enrolment, curation=str(self.now))

    def delete(self):
        self.deletions += 1
        self.progress = cursors.with_totals(self.progress, {"swept": 1})

    def block(self, uuid):
        self.blocked.add(uuid)

    def unblock(self):
        self.blocked.clear()

    def work(self):
        if not self.progress.jobs:
            return
        job = self.progress.jobs[0]
        spans = getattr(job, "spans", None) or {}
        inside = {(s, n + 1) for s, span in spans.items() for n in range(span.after, span.last)}
        if isinstance(job, Analyse):
            self.analysed |= inside
        elif isinstance(job, Tag):
            self.write(inside)
        elif isinstance(job, Rewrite) and job.affected.languages:
            self.write(self.analysed)
        elif isinstance(job, Audit):
            job = replace(job, spans={})
        elif isinstance(job, Rebuild):
            sizes = {"en": CorpusSize(len(self.analysed), 0)} if self.analysed else {}
            plan = Plan("p", None, self.enrolment.curation, sizes, job.ranks_all)
            is_outgrown = len(self.analysed) >= max(1, 2 * self.size_at_rebuild)
            job = replace(job, measurement=Measurement(plan, is_outgrown, False))
        elif isinstance(job, RebuildStep) and job.step == Step.PUBLISH:
            is_due = job.plan.ranks_all or len(self.analysed) >= 2 * self.size_at_rebuild
            self.size_at_rebuild = len(self.analysed) if is_due else self.size_at_rebuild
            job = replace(job, affected=Affected(tuple(job.plan.sizes) * is_due, ("key",)))
        self.done.append(job)
        self.progress = scheduler.finish(self.progress, job, self.observed(), took=0.01)

    def write(self, documents):
        outcome = Outcome()
        for shard, seq_no in documents:
            if shard[0] in self.blocked:
                outcome.hold(Sighting(Address("", shard[0], ""), seq_no), "blocked")
            else:
                self.tagged.add((shard, seq_no))
        self.progress = cursors.with_held(self.progress, outcome.held, self.now)

    def run(self, events):
        for event in events:
            self.happen(*event)
        return self

    def run_to_rest(self):
        self.run([("unblock",), *[("work",)] * 5])
        for _ in range(500):
            if self.progress.settled == self.progress.cursors and not self.progress.jobs:
                return self
            self.happen("work")
        raise AssertionError(f"it never comes to rest: {self.progress}")


@given(EVENTS)
def test_whatever_happens_every_write_is_tagged_and_every_request_answered(events):
    end = Simulation().run(events).run_to_rest()
    assert end.tagged == end.written
    assert (end.progress.backlog, end.progress.held) == ({}, {})
    assert end.progress.answered == end.enrolment.requests
    assert end.progress.applied_curation == end.enrolment.curation


@given(EVENTS)
def test_rebuilds_never_interleave(events):
    done = Simulation().run(events).run_to_rest().done
    steps = [
        getattr(job, "step", Step.SCORE) for job in done if isinstance(job, RebuildStep | Score)
    ]
    steps = [step for step in steps if step not in BOILERPLATE_STEPS]
    whole = [*REBUILD_STEPS, Step.SUMMARISE]
    assert steps == whole * (len(steps) // len(whole))


@given(EVENTS)
def test_scheduling_changes_nothing_in_place_and_survives_storage(events):
    simulation = Simulation().run(events)
    progress, observed = simulation.progress, simulation.observed()
    stored = exact_json.dumps(PROGRESS.format.dump(progress))
    assert scheduler.schedule(progress, observed) == scheduler.schedule(progress, observed)
    assert PROGRESS.format.load(json.loads(stored), PROGRESS.format.version) == progress
    assert len({job.number for job in progress.jobs}) == len(progress.jobs)
    upkeep = [job.is_upkeep for job in progress.jobs]
    assert upkeep == sorted(upkeep)


@given(EVENTS)
def test_nothing_is_settled_while_a_write_before_it_waits(events):
    simulation = Simulation()
    for event in events:
        simulation.happen(*event)
        held = simulation.progress.held
        for shard, seq_no in simulation.written - simulation.tagged:
            is_passed = seq_no <= simulation.progress.settled.get(shard, -1)
            is_owed = shard[0] in held or simulation.progress.awaited_jobs
            assert not is_passed or is_owed


def test_boilerplate_is_learnt_once_before_a_first_backfill_and_revised_before_counting():
    simulation = Simulation().run([("load", "a/0", 5)]).run_to_rest()
    kinds = [getattr(job, "step", job.kind) for job in simulation.done]
    assert kinds.count(Step.LEARN) == 1
    assert kinds.index(Step.ADOPT) < kinds.index("analyse")

    simulation.run([("ask", "rebuilds")])
    while getattr(simulation.progress.jobs[0], "step", None) != Step.ADOPT:
        simulation.work()
    adopted = replace(simulation.progress.jobs[0], affected=Affected(pools=("pool",)))
    revise, count, *_ = scheduler.finish(
        simulation.progress, adopted, simulation.observed(), 0
    ).jobs
    assert (type(revise), revise.affected.pools, count.step) == (Revise, ("pool",), Step.COUNT)


def test_upkeep_rests_in_proportion_to_its_cost():
    simulation = Simulation().run([("load", "a/0", 5)]).run_to_rest()
    audit = Audit(spans={"a/0": Span(2, 4)}, budget=0, number=99)
    progress = replace(simulation.progress, jobs=(audit,))
    progress = scheduler.finish(progress, audit, simulation.observed(), took=2)
    simulation.progress, simulation.now = progress, simulation.now + 190
    assert not simulation.run([("unblock",)]).progress.jobs
    simulation.now += 20
    assert simulation.run([("unblock",)]).progress.jobs[0].spans == audit.spans


def test_deletes_bring_a_rebuild_within_the_hour_even_with_no_schedule():
    simulation = Simulation().run([("load", "a/0", 5)]).run_to_rest().run([("delete",)])
    simulation.run_to_rest().now += 3600
    published = len([job for job in simulation.done if isinstance(job, Score)])
    assert (
        len([job for job in simulation.run_to_rest().done if isinstance(job, Score)])
        == published + 1
    )
