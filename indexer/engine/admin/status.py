"""How an enrolment stands. The command, its JSON, the page and the metrics all show this."""

from dataclasses import dataclass

from elasticsearch import NotFoundError

from indexer.engine.admin.workload import index_problems, workload
from indexer.engine.source.checkpoints import Checkpoint, read_checkpoints
from indexer.engine.source.inspection import Inspection, inspect
from indexer.engine.source.mapping import has_copied_mapping
from indexer.engine.source.safety import INTO
from indexer.engine.source.tagged import TaggedIndex
from indexer.engine.store.addresses import uuid_of
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.jobs import Analyse, Job, Retry, Revise, Rewrite, Score, Sweep, Tag
from indexer.engine.store.lease import is_watched
from indexer.engine.store.problems import Problem, Trouble
from indexer.engine.store.progress import Progress
from indexer.engine.store.state import State
from indexer.engine.store.tags import has_tags
from indexer.engine.store.term_index import TermIndex
from indexer.engine.sync.failures import Failure, list_failures

_PHASES: dict[type[Job], str] = {
    Analyse: "analysing",
    Revise: "analysing",
    Score: "ranking",
    Tag: "writing",
    Rewrite: "writing",
    Sweep: "sweeping",
    Retry: "retrying",
}
_STOPS_ALL_WORK = (Trouble.NO_WATCHER, Trouble.NO_WORKER, Trouble.SERVER)


@dataclass(frozen=True)
class Status:
    """An enrolment at one moment. Its problems hold work up, and its notices do not.

    Workload explains lag, backlog and pending.
    """

    index: str
    state: str
    documents: int
    tagged: int
    pending: int
    failed: int
    cut: int
    lag: int
    backlog: int
    rate: float
    seconds_left: int | None
    watcher: bool
    problems: list[str]
    notices: list[str]
    failures: list[Failure]
    totals: dict[str, int]


def read_status(state: State, source: str) -> Status:
    engine, enrolment = state.engine, state.enrolment(source)
    progress, watcher = state.progress(enrolment), is_watched(state)
    checkpoints = read_checkpoints(engine, [source, *enrolment.prepared])
    found = inspect(engine, enrolment, checkpoints, progress.held)
    followed = {s: it for s, it in (checkpoints or {}).items() if uuid_of(s) in found.followed}
    problems = [
        *_running_problems(enrolment, progress, watcher),
        *index_problems(enrolment, progress, found),
    ]

    view = found.whole_view(engine, enrolment)
    tagged_view = TaggedIndex(engine, enrolment).view if enrolment.into else view
    documents, tagged = view.count(), tagged_view.count([has_tags(enrolment.names)])
    try:
        failed, failures = list_failures(engine, enrolment)
        cut = TermIndex(engine, enrolment).count({"term": {"was_cut": True}})
    except NotFoundError:
        failed, failures, cut = 0, [], 0
        if enrolment.is_active:
            message = f"our term index is gone; kpindex setup {source} makes it again"
            problems.append(Problem(Trouble.MISSING, message))

    work = workload(enrolment, progress, followed, documents, documents - tagged - failed)
    is_stopped = enrolment.paused or any(it.trouble in _STOPS_ALL_WORK for it in problems)
    rate = 0 if is_stopped else progress.rate
    seconds_left = round((work.lag + work.backlog) / rate) if rate else None
    return Status(
        index=source,
        state=_state(enrolment, progress, problems, work.pending),
        documents=documents,
        tagged=tagged,
        pending=work.pending,
        failed=failed,
        cut=cut,
        lag=work.lag,
        backlog=work.backlog,
        rate=rate,
        seconds_left=seconds_left if work.pending else 0,
        watcher=watcher,
        problems=[problem.message for problem in problems],
        notices=_notices(enrolment, progress, found, followed),
        failures=failures,
        totals=progress.totals,
    )


def _running_problems(enrolment: Enrolment, progress: Progress, watcher: bool) -> list[Problem]:
    """What is wrong with the processes, or waits for them. A dead watcher's news is stale."""
    source = enrolment.source
    if not enrolment.is_active:
        command = "setup" if enrolment.setting_up else "remove"
        message = f"if no kpindex {command} is running, finish with kpindex remove {source}"
        return [Problem(Trouble.WAITING, message)]
    problems = [Problem(Trouble.NO_WATCHER, "no watcher is running: start kpindex run")]
    if watcher:
        problems = list(progress.problems)
    if enrolment.paused:
        problems = [Problem(Trouble.WAITING, f"it is paused: run kpindex resume {source}")]
    if enrolment.curation != progress.applied_curation:
        message = (
            "the last curation is not applied yet: a watcher and a worker do that by a rebuild"
        )
        problems.append(Problem(Trouble.WAITING, message))
    return problems


def _state(enrolment: Enrolment, progress: Progress, problems: list[Problem], pending: int) -> str:
    if enrolment.setting_up:
        return "setting up"
    if enrolment.removing:
        return "removing"
    if enrolment.paused:
        return "paused"
    troubles = {problem.trouble for problem in problems}
    has_work = pending or progress.awaited_jobs or progress.answered != enrolment.requests
    is_all_broken = Trouble.BROKEN_WORKER in troubles and not progress.rate
    if has_work and (is_all_broken or troubles.intersection(_STOPS_ALL_WORK)):
        return "waiting"
    if progress.awaited_jobs:
        return _PHASES.get(type(progress.awaited_jobs[0]), "rebuilding")
    if progress.held or any(problem.stops_reading for problem in problems):
        return "waiting"
    return "tagging" if has_work else "idle"


def _notices(
    enrolment: Enrolment, progress: Progress, found: Inspection, checkpoints: dict[str, Checkpoint]
) -> list[str]:
    notices = []
    ours = progress.totals.get("conflicts", 0) + progress.totals.get("failures", 0)
    for index in found.targets:
        admitted = enrolment.admitted.get(index.uuid)
        counted = sum(checkpoints[s].refused_writes for s in index.shards if s in checkpoints)
        if admitted and (refused := counted - admitted.refused_writes - ours) > 0:
            notices.append(
                f"the engine has refused {refused:,} writes to {index.name} since it was enrolled. "
                f"If its writer sends external versions, our updates cause that: {INTO}"
            )
        if has_copied_mapping(index, enrolment.names):
            notices.append(
                f"{index.name} mapped our fields by itself, from a copied document, so your own "
                "aggregations there need .keyword. kpindex template prevents that in new indices"
            )
    return notices
