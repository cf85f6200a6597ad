"""A task, which is what the watcher asks of a worker, and how each step of one is done."""

from dataclasses import dataclass, field

from indexer.engine.rebuild import boilerplate, steps
from indexer.engine.rebuild.summaries import summarise
from indexer.engine.store.addresses import Sighting
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.jobs import Affected, Plan, Step
from indexer.engine.store.problems import Problem
from indexer.engine.store.state import State
from indexer.engine.sync.corpus import IndexCorpus
from indexer.engine.sync.documents import sync
from indexer.engine.sync.failures import clear_failures
from indexer.engine.sync.outcome import Outcome
from indexer.engine.sync.sweep import sweep


@dataclass(frozen=True)
class Task:
    """One step for some documents, or for one part of a rebuild. It may run twice.

    It holds addresses and never text.
    """

    step: Step
    sightings: tuple[Sighting, ...] = ()
    plan: Plan | None = None
    part: int = 0
    only_unchanged: bool = False


@dataclass(frozen=True)
class Reply:
    """What a task did under the enrolment's stamp, or the problem that kept it from running."""

    stamp: str = ""
    outcome: Outcome = field(default_factory=Outcome)
    affected: Affected | None = None
    problem: Problem | None = None


def perform(state: State, enrolment: Enrolment, task: Task) -> Reply:
    addresses = [sighting.address for sighting in task.sightings]
    outcome, affected = Outcome(), None
    match task.step, task.plan:
        case Step.ANALYSE | Step.SCORE | Step.WRITE, plan:
            corpus = IndexCorpus(state, enrolment, plan.draft if plan else None)
            outcome = sync(corpus, task.sightings, task.step, task.only_unchanged)
        case Step.SWEEP, _:
            outcome = sweep(state.engine, enrolment, addresses)
        case Step.CLEAR_FAILURE, _:
            clear_failures(state.engine, enrolment, addresses)
        case Step.LEARN, Plan() as plan:
            boilerplate.learn_part(state, enrolment, plan, task.part)
        case Step.ADOPT, Plan() as plan:
            affected = boilerplate.adopt(state, enrolment, plan)
        case Step.COUNT, Plan() as plan:
            steps.count_slice(state, enrolment, plan, task.part)
        case Step.MERGE, Plan() as plan:
            steps.merge_counts(state, enrolment, plan)
        case Step.TALLY, Plan() as plan:
            steps.tally_slice(state, enrolment, plan, task.part)
        case Step.PUBLISH, Plan() as plan:
            affected = steps.publish(state, enrolment, plan)
        case Step.SUMMARISE, Plan() as plan:
            if task.part == 0:
                steps.tidy(state, enrolment, plan)
            summarise(state, enrolment, task.part, plan.follows_deletes)
        case _:
            raise ValueError(f"the step {task.step} needs a plan")
    return Reply(enrolment.stamp, outcome, affected)
