"""How an enrolment's indices stand. The watcher acts on this, and status reports it."""

from collections.abc import Collection
from dataclasses import dataclass

from indexer.engine.client.dialect import Engine
from indexer.engine.source.by_query import by_query_problems
from indexer.engine.source.checkpoints import Checkpoint
from indexer.engine.source.indices import UserIndex, View, source_indices, user_indices
from indexer.engine.source.ownership import rival_problem
from indexer.engine.source.safety import reading_problem, writing_problem
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.problems import Problem, Trouble


@dataclass(frozen=True)
class Inspection:
    """An enrolment's indices, and what is wrong with them.

    sources hold the documents, and targets get the tags: the same indices, or our copy. problems
    is by the uuid of the source index that is held up.
    """

    sources: list[UserIndex]
    targets: list[UserIndex]
    problems: dict[str, Problem]

    @property
    def followed(self) -> dict[str, UserIndex]:
        """The sources that can be read, by uuid."""
        return {
            index.uuid: index
            for index in self.sources
            if index.uuid not in self.problems or not self.problems[index.uuid].stops_reading
        }

    def whole_view(self, engine: Engine, enrolment: Enrolment) -> View:
        """All the enrolled documents, without those of an index that is only prepared."""
        not_our_copy = [{"bool": {"must_not": {"term": {"_index": enrolment.into}}}}]
        filters = [*enrolment.filters, *(not_our_copy if enrolment.into else [])]
        enrolled = [index for index in self.sources if index.name not in enrolment.prepared]
        return View.of(engine, enrolment.source, enrolled, filters)


def inspect(
    engine: Engine,
    enrolment: Enrolment,
    checkpoints: dict[str, Checkpoint] | None,
    held: Collection[str] = (),
) -> Inspection:
    """held are the uuids of the indices whose writes wait; only for those do jobs matter."""
    sources = source_indices(engine, enrolment)
    targets = user_indices(engine, enrolment.into) if enrolment.into else sources
    jobs = by_query_problems(engine, targets) if held and not enrolment.into else {}
    copy_problem = _copy_problem(engine, enrolment, targets) if enrolment.into else None
    problems = {}
    for index in sources:
        problem = reading_problem(index, enrolment) or _shard_problem(index, checkpoints)
        if enrolment.into:
            problem = problem or copy_problem
        else:
            problem = problem or _target_problem(engine, enrolment, index) or jobs.get(index.uuid)
        if problem:
            problems[index.uuid] = problem
    return Inspection(sources, targets, problems)


def _target_problem(engine: Engine, enrolment: Enrolment, index: UserIndex) -> Problem | None:
    return rival_problem(engine, enrolment, index) or writing_problem(index, enrolment)


def _copy_problem(engine: Engine, enrolment: Enrolment, found: list[UserIndex]) -> Problem | None:
    if found and is_copy_of(found[0], enrolment):
        return _target_problem(engine, enrolment, found[0])
    remedy = f"kpindex setup {enrolment.source} makes it again"
    return Problem(Trouble.MISSING, f"our copy {enrolment.into} is gone; {remedy}")


def is_copy_of(index: UserIndex, enrolment: Enrolment) -> bool:
    return bool(index.mapping.get("_meta", {}).get("kpindex_copy_of") == enrolment.source)


def _shard_problem(index: UserIndex, checkpoints: dict[str, Checkpoint] | None) -> Problem | None:
    if checkpoints is None or not index.has_sequence_numbers:
        return None
    if all(shard in checkpoints for shard in index.shards):
        return None
    message = f"{index.name} has a shard that has not started; see the cluster's health"
    return Problem(Trouble.UNREADABLE, message)
