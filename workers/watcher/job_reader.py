"""Turn a background job into a stream of tasks, from where it has got to."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TypeVar

from indexer.engine.client.dialect import Json
from indexer.engine.rebuild import steps
from indexer.engine.rebuild.summaries import summary_parts
from indexer.engine.source.changes import every_address
from indexer.engine.store.addresses import Sighting, Span, number_of, uuid_of
from indexer.engine.store.jobs import (
    Analyse,
    Audit,
    Job,
    Plan,
    Rebuild,
    RebuildStep,
    Retry,
    Revise,
    Rewrite,
    Score,
    Step,
    Sweep,
    Tag,
)
from indexer.engine.store.snapshot import load_snapshot
from indexer.engine.store.term_index import FAILED, TermIndex
from indexer.engine.sync.outcome import HeldBack
from indexer.engine.tasks import Task
from workers.watcher.lanes import Work, tagging_steps, task_size
from workers.watcher.ledger import Ledger
from workers.watcher.scheduler import follows_deletes
from workers.watcher.source_monitor import SourceMonitor

OverRecords = TypeVar("OverRecords", Revise, Score, Rewrite, Retry, Sweep)
_SWEPT_A_TASK = 1000


@dataclass(frozen=True)
class Stretch:
    """Some of a job's work, and the job as it stands once this and all before it is done.

    held is what it passed over, by the index's uuid.
    """

    job: Job
    work: Work | None = None
    held: dict[str, HeldBack] = field(default_factory=dict)


class JobReader:
    """Finds each job's documents, in the source or in the term index."""

    def __init__(self, ledger: Ledger, monitor: SourceMonitor) -> None:
        self._ledger, self._monitor = ledger, monitor
        self._records = TermIndex(ledger.state.engine, ledger.enrolment)

    def read(self, job: Job) -> Iterator[Stretch]:
        state, enrolment = self._ledger.state, self._ledger.enrolment
        match job:
            case Analyse() | Tag() if job.spans is None:
                return self._scan(job)
            case Analyse() | Tag() | Audit():
                return self._spans(job)
            case Rebuild():
                has_deletes = follows_deletes(self._ledger.progress)
                measurement = steps.measure(state, enrolment.source, job, has_deletes)
                return iter([Stretch(replace(job, measurement=measurement))])
            case RebuildStep():
                self._records.refresh()
                tasks = [Task(job.step, (), job.plan, part) for part in range(self._parts(job))]
                return (Stretch(job, Work(task)) for task in tasks)
            case Score():
                due = steps.unranked_sample(state, job.plan)
                return self._term_records(job, [due], (Step.SCORE,), job.plan)
            case Revise():
                affected = steps.affected_records(job.affected)
                return self._term_records(job, [affected], (Step.ANALYSE,))
            case Rewrite():
                affected = steps.affected_records(job.affected)
                return self._term_records(job, [affected], (Step.WRITE,))
            case Retry():
                return self._term_records(
                    job, [FAILED], (Step.CLEAR_FAILURE, *tagging_steps(enrolment))
                )
            case Sweep():
                return self._term_records(job, _swept_records(job.plan), (Step.SWEEP,))

    def _parts(self, job: RebuildStep) -> int:
        if job.step == Step.SUMMARISE:
            return summary_parts(load_snapshot(self._ledger.state.blobs, job.plan.name))
        if job.step == Step.LEARN:
            return job.plan.learning_parts
        return job.plan.slices if job.step in (Step.COUNT, Step.TALLY) else 1

    def _spans(self, job: Analyse | Tag | Audit) -> Iterator[Stretch]:
        step, is_audit = _step_of(job), isinstance(job, Audit)
        for shard, span in (job.spans or {}).items():
            uuid = uuid_of(shard)
            while span.length and not (isinstance(job, Audit) and job.budget <= 0):
                if uuid not in self._monitor.followed:
                    # The next audit will come by anyway.
                    held = {} if is_audit else {uuid: HeldBack(span.after, "it could not be read")}
                    job = _up_to(job, shard, Span(span.last, span.last))
                    yield Stretch(job, held=held)
                    break
                if is_audit and span.after < 0 and number_of(shard) == 0:
                    self._monitor.check_versions(uuid)
                changes = self._monitor.changes(shard, span, task_size(self._ledger.enrolment))
                span = span._replace(after=changes.reached)
                job = _up_to(job, shard, span)
                if isinstance(job, Audit):
                    job = replace(job, budget=job.budget - len(changes.sightings))
                yield Stretch(job, self._work((step,), changes.sightings, is_audit=is_audit))

    def _scan(self, job: Analyse | Tag) -> Iterator[Stretch]:
        for uuid, index in list(self._monitor.followed.items()):
            addresses = every_address(self._monitor.view(uuid), index)
            while part := list(islice(addresses, task_size(self._ledger.enrolment))):
                yield Stretch(job, self._work((_step_of(job),), [Sighting(it) for it in part]))

    def _term_records(
        self,
        job: OverRecords,
        filters: list[Json],
        steps: tuple[Step, ...],
        plan: Plan | None = None,
    ) -> Iterator[Stretch]:
        self._records.refresh()
        while not (isinstance(job, Sweep) and job.budget is not None and job.budget <= 0):
            enrolment = self._ledger.enrolment
            is_cheap = isinstance(job, Sweep) and not enrolment.max_rate
            size = _SWEPT_A_TASK if is_cheap else task_size(enrolment)
            if not (page := self._records.page(filters, job.after, size)):
                return
            job = replace(job, after=page[-1].sample)
            if isinstance(job, Sweep) and job.budget is not None:
                job = replace(job, budget=job.budget - len(page))
            addresses = [record.address for record in page]
            sightings = [Sighting(address) for address in addresses]
            if Step.WRITE in steps and enrolment.settle and self._monitor.checkpoints:
                sightings = self._monitor.settled_among(addresses)
            yield Stretch(job, self._work(steps, sightings, plan))

    def _work(
        self,
        steps: tuple[Step, ...],
        sightings: list[Sighting],
        plan: Plan | None = None,
        is_audit: bool = False,
    ) -> Work | None:
        if not sightings:
            return None
        # An audit leaves fresh writes to the live cursor, so that it counts only real repairs.
        only_unchanged = is_audit or (self._ledger.enrolment.settle > 0 and Step.WRITE in steps)
        task = Task(steps[0], tuple(sightings), plan, only_unchanged=only_unchanged)
        return Work(task, steps[1:], is_audit)


def _step_of(job: Job) -> Step:
    return Step.ANALYSE if isinstance(job, Analyse) else Step.WRITE


def _up_to(job: Analyse | Tag | Audit, shard: str, rest: Span) -> Analyse | Tag | Audit:
    return replace(job, spans=(job.spans or {}) | {shard: rest})


def _swept_records(plan: Plan | None) -> list[Json]:
    """A rebuild need only wait for its own sample to be swept."""
    if not plan or plan.samples_all:
        return []
    return [{"bool": {"should": [{"bool": {"filter": plan.sample(code)}} for code in plan.sizes]}}]
