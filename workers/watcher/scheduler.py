"""Decide which background jobs an enrolment needs, and in what order.

Everything here is a pure function from the progress, and what was observed, to new progress.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from indexer.engine.rebuild.schedule import next_rebuild
from indexer.engine.store.addresses import Span, uuid_of
from indexer.engine.store.digests import digest
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.jobs import (
    BOILERPLATE_STEPS,
    REBUILD_STEPS,
    Affected,
    Analyse,
    Audit,
    Job,
    Measurement,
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
from indexer.engine.store.progress import Progress
from workers.watcher.cursors import with_backlog

_SWEPT_AT_A_TIME = 10_000
_AUDITED_AT_A_TIME = 1000
_HELD_SECONDS = 2
_LONGEST_REST = 600


@dataclass(frozen=True)
class Rest:
    """After an activity: at least so many seconds, and so many times as long as it took."""

    activity: str
    least: float
    factor: float


_SWEEP = Rest("sweep", 5, 20)
_SCAN = Rest("scan", 5, 4)
_GROWTH = Rest("growth", 0.5, 20)
_AUDIT = Rest("audit", 60, 100)


@dataclass(frozen=True)
class Observed:
    """What the watcher knows at one moment."""

    now: float
    enrolment: Enrolment
    documents: Mapping[str, int]  # for each shard that is followed
    writable: frozenset[str] = frozenset()  # the uuids of the indices with no problem
    deletions: str = ""  # changes whenever a document may have gone
    is_admitting: bool = False  # an index has appeared, and is about to be followed
    must_scan: bool = False  # there are no sequence numbers to follow


def schedule(progress: Progress, observed: Observed) -> Progress:
    """Queue whatever has become due."""
    progress = _answer_requests(progress, observed)
    progress = _resume_held(progress, observed)
    if progress.backlog and not any(isinstance(job, Analyse | Tag) for job in progress.jobs):
        jobs = _backfill(progress.backlog, Rebuild(only_if_outgrown=True), observed)
        progress = _queued(replace(progress, backlog={}), jobs)
    if not progress.jobs:
        progress = _with_upkeep(progress, observed)
    if not progress.awaited_jobs:
        progress = _with_routine(progress, observed)
    return progress


def advance(progress: Progress, job: Job) -> Progress:
    """Note how far a job has got."""
    jobs = tuple(job if queued.number == job.number else queued for queued in progress.jobs)
    return replace(progress, jobs=jobs)


def finish(progress: Progress, job: Job, observed: Observed, took: float) -> Progress:
    """Take a finished job off the queue, and put what follows from it in its place."""
    at = [queued.number for queued in progress.jobs].index(job.number)
    progress = replace(progress, jobs=progress.jobs[:at] + progress.jobs[at + 1 :])
    match job:
        case Rebuild(only_learns=True, measurement=Measurement(plan=plan)):
            return _queued(progress, [_rebuild_job(s, plan, 0) for s in BOILERPLATE_STEPS], at)
        case Rebuild():
            return _start_rebuild(_resting(progress, _GROWTH, observed, took), job, observed, at)
        case RebuildStep(step=Step.ADOPT) if job.affected != Affected():
            size = sum(size.documents for size in job.plan.sizes.values())
            return _queued(progress, [Revise(affected=job.affected, size=size)], at)
        case RebuildStep(step=Step.PUBLISH):
            return _follow_publication(progress, job, at)
        case RebuildStep(step=Step.SUMMARISE):
            return replace(progress, applied_curation=job.plan.curation)
        case Sweep(ends_scan=True):
            progress = replace(progress, scans=progress.scans + 1)
            return _resting(progress, _SCAN, observed, observed.now - job.started)
        case Sweep(budget=int(left)):
            progress = replace(progress, sweep_after=None if left > 0 else job.after)
            return _resting(progress, _SWEEP, observed, took)
        case Audit():
            spans = {shard: span for shard, span in (job.spans or {}).items() if span.length}
            rest = replace(_AUDIT, least=0) if spans else _AUDIT
            return _resting(replace(progress, unaudited=spans), rest, observed, took)
    return progress


def _answer_requests(progress: Progress, observed: Observed) -> Progress:
    asked, answered = observed.enrolment.requests, progress.answered
    if asked == answered:
        return progress
    progress = replace(progress, answered=asked)
    everything = {shard: Span(-1, cursor) for shard, cursor in progress.cursors.items()}
    rebuild = Rebuild(
        ranks_all=asked.analysis != answered.analysis or asked.ranking != answered.ranking,
        rewrites_all=asked.output != answered.output,
    )
    if asked.analysis != answered.analysis:
        progress = _queued(progress, _backfill(everything, rebuild, observed))
    elif rebuild != Rebuild() or asked.rebuild != answered.rebuild:
        progress = _with_rebuild(progress, rebuild)
    if (asked.selection, asked.audit) != (answered.selection, answered.audit):
        progress = with_backlog(progress, everything)
    if asked.retry != answered.retry:
        progress = _queued(progress, [Retry()])
    return progress


def _with_rebuild(progress: Progress, rebuild: Rebuild) -> Progress:
    """It overtakes a long backfill's writing, but follows all that it depends on."""
    # The first job may have begun already, with the settings as they were.
    if any(replace(job, number=0) == rebuild for job in progress.jobs[1:]):
        return progress
    at = 0
    for place, job in enumerate(progress.jobs, 1):
        is_part_of_rebuild = isinstance(job, Rebuild | RebuildStep | Revise | Score | Rewrite)
        if is_part_of_rebuild or isinstance(job, Analyse):
            at = place
    return _queued(progress, [rebuild], at)


def _resume_held(progress: Progress, observed: Observed) -> Progress:
    """Go back for the writes that were passed over, once their index is well again."""
    for uuid, held in progress.held.items():
        if uuid in observed.writable and observed.now >= held.since + _HELD_SECONDS:
            cursors = {s: at for s, at in progress.cursors.items() if uuid_of(s) == uuid}
            spans = {shard: Span(held.after, cursor) for shard, cursor in cursors.items()}
            others = {key: value for key, value in progress.held.items() if key != uuid}
            # A sweep or a summary may have passed over them too.
            progress = replace(
                with_backlog(progress, spans), held=others, swept="", rebuilt_from=""
            )
    return progress


def _with_upkeep(progress: Progress, observed: Observed) -> Progress:
    """The next stretch of a sweep, or else of the audit."""
    # A new index comes first, since it can reuse the records of the one that it replaces.
    has_new_index = (
        observed.is_admitting or not observed.documents.keys() <= progress.cursors.keys()
    )
    if observed.must_scan or has_new_index:
        return progress
    if _is_rested(progress, _SWEEP, observed):
        if progress.sweep_after is not None:
            return _queued(progress, [Sweep(budget=_SWEPT_AT_A_TIME, after=progress.sweep_after)])
        if observed.deletions != progress.swept:
            progress = replace(progress, swept=observed.deletions)
            return _queued(progress, [Sweep(budget=_SWEPT_AT_A_TIME)])
    if progress.cursors and _is_rested(progress, _AUDIT, observed):
        everything = {shard: Span(-1, cursor) for shard, cursor in progress.cursors.items()}
        audit = Audit(spans=progress.unaudited or everything, budget=_AUDITED_AT_A_TIME)
        return _queued(progress, [audit])
    return progress


def _with_routine(progress: Progress, observed: Observed) -> Progress:
    """A scan, the scheduled rebuild, or a check that the statistics still fit the corpus."""
    if observed.must_scan and _is_rested(progress, _SCAN, observed):
        scan = _backfill({}, Rebuild(only_if_outgrown=True), observed)
        if not progress.rebuilt_at:
            scan.insert(0, Rebuild(only_learns=True))
        return _queued(progress, [*scan, Sweep(ends_scan=True, started=observed.now)])
    if progress.rebuilt_at and observed.now >= _next_rebuild(progress, observed):
        progress = replace(progress, rebuilt_at=observed.now)
        if observed.must_scan or _contents(progress) != progress.rebuilt_from:
            return _queued(progress, [Rebuild()])
    if progress.cursors != progress.settled and _is_rested(progress, _GROWTH, observed):
        return _queued(progress, [Rebuild(only_if_outgrown=True)])
    return progress


def _next_rebuild(progress: Progress, observed: Observed) -> float:
    """Whatever the schedule, a deleted document's phrases leave our blobs within the hour."""
    schedules = [observed.enrolment.schedule, *(["1h"] if follows_deletes(progress) else [])]
    return min(next_rebuild(schedule, progress.rebuilt_at) for schedule in schedules)


def follows_deletes(progress: Progress) -> bool:
    """Whether any record was swept since the last rebuild."""
    return progress.totals.get("swept", 0) != progress.swept_by_last_rebuild


def _backfill(spans: Mapping[str, Span], rebuild: Rebuild, observed: Observed) -> list[Job]:
    """Statistics come before writing, so the first documents are tagged as well as the last."""
    if observed.must_scan:
        return [Analyse(spans=None), rebuild, Tag(spans=None)]
    writes = sum(span.length for span in spans.values())
    size = sum(min(span.length, observed.documents.get(shard, 0)) for shard, span in spans.items())
    density = size / writes if writes else 1
    # Boilerplate comes before analysis, or most documents might be analysed twice.
    learns_first = 2 * size > sum(observed.documents.values())
    return [
        *([Rebuild(only_learns=True)] if learns_first else []),
        Analyse(spans=dict(spans), density=density),
        replace(rebuild, expected_visits=size, has_learnt=learns_first),
        Tag(spans=dict(spans), density=density),
    ]


def _start_rebuild(progress: Progress, job: Rebuild, observed: Observed, at: int) -> Progress:
    assert job.measurement
    plan = job.measurement.plan
    if job.only_if_outgrown and not job.measurement.is_outgrown:
        is_all_done = not progress.awaited_jobs and not progress.backlog
        return replace(progress, settled=dict(progress.cursors)) if is_all_done else progress
    is_unswept = observed.deletions != progress.swept or progress.sweep_after is not None
    if not job.is_swept and (is_unswept or job.measurement.has_surplus_records):
        if plan.samples_all:
            progress = replace(progress, swept=observed.deletions, sweep_after=None)
        again = replace(job, only_if_outgrown=False, is_swept=True, measurement=None)
        return _queued(progress, [Sweep(plan=plan), again], at)
    progress = replace(
        progress,
        rebuilt_at=observed.now,
        rebuilt_from=_contents(progress),
        swept_by_last_rebuild=progress.totals.get("swept", 0),
    )
    size = round(job.expected_visits) or plan.sampled * plan.ranks_all
    must_learn = not job.has_learnt or plan.follows_deletes
    steps = (*BOILERPLATE_STEPS, *REBUILD_STEPS) if must_learn else REBUILD_STEPS
    return _queued(progress, [_rebuild_job(step, plan, size) for step in steps], at)


def _rebuild_job(step: Step, plan: Plan, size: int) -> Job:
    return Score(plan=plan, size=size) if step == Step.SCORE else RebuildStep(step=step, plan=plan)


def _follow_publication(progress: Progress, job: RebuildStep, at: int) -> Progress:
    plan, affected = job.plan, job.affected
    size = sum(plan.sizes[code].documents for code in affected.languages) or len(affected.keys)
    ends_backfill = False
    if at < len(progress.jobs) and isinstance(progress.jobs[at], Tag):
        if size and set(affected.languages) == set(plan.sizes):
            # The rewrite takes in every document that was analysed.
            progress = replace(progress, jobs=progress.jobs[:at] + progress.jobs[at + 1 :])
            ends_backfill = True
        else:
            at += 1
    jobs: list[Job] = [RebuildStep(step=Step.SUMMARISE, plan=plan)]
    if size or affected.ranked_since is not None:
        jobs.insert(0, Rewrite(affected=affected, size=size, ends_backfill=ends_backfill))
    return _queued(progress, jobs, at)


def _queued(progress: Progress, jobs: Sequence[Job], at: int | None = None) -> Progress:
    """By default after all the jobs that someone waits for, and so ahead of upkeep."""
    at = len(progress.awaited_jobs) if at is None else at
    numbered = [replace(job, number=number) for number, job in enumerate(jobs, progress.jobs_made)]
    return replace(
        progress,
        jobs=(*progress.jobs[:at], *numbered, *progress.jobs[at:]),
        jobs_made=progress.jobs_made + len(jobs),
    )


def _contents(progress: Progress) -> str:
    """Changes when there is something new to rebuild from."""
    totals = progress.totals
    return digest(sorted(progress.cursors.items()), totals.get("analysed"), totals.get("swept"))


def _is_rested(progress: Progress, rest: Rest, observed: Observed) -> bool:
    return observed.now >= progress.rests_until.get(rest.activity, 0)


def _resting(progress: Progress, rest: Rest, observed: Observed, took: float) -> Progress:
    seconds = max(rest.least, min(rest.factor * took, _LONGEST_REST))
    return replace(
        progress, rests_until=progress.rests_until | {rest.activity: observed.now + seconds}
    )
