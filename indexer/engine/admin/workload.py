"""How much work an enrolment has left, and what holds it up. Pure functions of what was read."""

import math
from dataclasses import dataclass

from indexer.engine.source.checkpoints import Checkpoint
from indexer.engine.source.inspection import Inspection
from indexer.engine.store.addresses import uuid_of
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.jobs import Analyse, Rewrite, Tag
from indexer.engine.store.problems import Problem, Trouble
from indexer.engine.store.progress import Progress

_PASSES_A_BACKFILL = 3  # analysing, ranking and writing


@dataclass(frozen=True)
class Workload:
    """The work that is left.

    lag is the writes that the live cursor has yet to pass, and backlog the visits that jobs have
    yet to make. pending is both in documents: one that a backfill has analysed is a third done.
    """

    lag: int
    backlog: int
    pending: int


def workload(
    enrolment: Enrolment,
    progress: Progress,
    checkpoints: dict[str, Checkpoint],
    documents: int,
    untagged: int,
) -> Workload:
    lag = held = 0
    for shard, checkpoint in checkpoints.items():
        cursor = (
            progress.cursors.get(shard, -1) if is_same_history(progress, shard, checkpoint) else -1
        )
        lag += min(checkpoint.latest - cursor, checkpoint.documents)
        if waiting := progress.held.get(uuid_of(shard)):
            held += min(max(0, cursor - waiting.after), checkpoint.documents)
    jobs = progress.awaited_jobs
    queued = min(documents, sum(span.length for span in progress.backlog.values()))
    visits = _PASSES_A_BACKFILL * queued + sum(job.visits_left for job in jobs)
    is_backfill = queued or any(
        isinstance(job, Analyse | Tag) or (isinstance(job, Rewrite) and job.ends_backfill)
        for job in jobs
    )
    pending = lag + held + math.ceil(visits / (_PASSES_A_BACKFILL if is_backfill else 1))
    if progress.answered != enrolment.requests:
        pending = documents
    elif jobs:
        pending = max(pending, 1)
    else:
        pending = max(pending, untagged)
    return Workload(lag, round(visits), min(pending, documents))


def is_same_history(progress: Progress, shard: str, checkpoint: Checkpoint) -> bool:
    """Whether the shard's cursor still means what it did."""
    noted = progress.histories.get(shard, checkpoint.history)
    return noted == checkpoint.history and progress.cursors.get(shard, -1) <= checkpoint.latest


def index_problems(enrolment: Enrolment, progress: Progress, found: Inspection) -> list[Problem]:
    """A read-only index, or one with a by-query job, is a problem once a write waits for it."""
    if not found.sources:
        message = f"{enrolment.source} does not exist; create it, or run kpindex remove"
        return [Problem(Trouble.MISSING, message)]
    problems = []
    is_all_held_up = len(found.problems) == len(found.sources)
    for index in found.sources:
        problem, held = found.problems.get(index.uuid), progress.held.get(index.uuid)
        if problem and (problem.stops_reading or held or is_all_held_up):
            problems.append(problem)
        elif held:
            problems.append(Problem(Trouble.BLOCKED, f"{index.name} is held up: {held.reason}"))
    return list(dict.fromkeys(problems))
