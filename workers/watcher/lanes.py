"""A lane is a bounded run of batches, committed in the order in which they were read."""

import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.jobs import Step
from indexer.engine.tasks import Task
from workers.watcher.dispatcher import Batch, Dispatcher, TaskInFlight

WINDOW = int(os.environ.get("KPINDEX_WINDOW") or 32)
_UNCOMMITTED_BATCHES = 20 * WINDOW


def tagging_steps(enrolment: Enrolment) -> tuple[Step, ...]:
    """Only the generator is worth a task of its own, on the queue that GPU workers serve."""
    return (Step.ANALYSE, Step.WRITE) if enrolment.options.wants_generator else (Step.WRITE,)


def task_size(enrolment: Enrolment) -> int:
    """How many documents one task takes."""
    options = enrolment.options
    size = 128 if options.wants_generator or options.wants_neighbours else 250
    return max(1, min(size, int(enrolment.max_rate or size)))


@dataclass(frozen=True)
class Work:
    """A task, and the steps that its documents take after it."""

    task: Task
    later_steps: tuple[Step, ...] = ()
    is_audit: bool = False


@dataclass
class RateLimit:
    """Keeps both lanes together to --max-rate documents a second."""

    allowed_at: float = 0

    def spend(self, documents: int, rate: float | None) -> None:
        self.allowed_at = max(self.allowed_at, time.monotonic()) + documents / rate if rate else 0

    def allows(self, ahead: float, rate: float | None) -> bool:
        return not rate or time.monotonic() >= self.allowed_at - ahead


@dataclass
class Lane:
    """The live lane takes fresh writes, and the background lane takes jobs."""

    dispatcher: Dispatcher
    limit: RateLimit
    is_live: bool
    batches: deque[Batch] = field(default_factory=deque)

    def room(self, enrolment: Enrolment, is_gentle: bool = False) -> int:
        """How many more tasks it may take now. A gentle lane has one at a time."""
        # Fresh writes may run a little ahead of the rate, so that a backfill never starves them.
        is_allowed = self.limit.allows(1 if self.is_live else 0, enrolment.max_rate)
        if not is_allowed or len(self.batches) >= _UNCOMMITTED_BATCHES:
            return 0
        return max(0, (1 if is_gentle else WINDOW) - self.dispatcher.size(self.is_live))

    def add(
        self, enrolment: Enrolment, works: Sequence[Work], commit: Callable[[Batch], None]
    ) -> None:
        batch = Batch(lambda: commit(batch))
        self.batches.append(batch)
        for work in works:
            flight = TaskInFlight(batch, work.task, work.later_steps, self.is_live, work.is_audit)
            self.dispatcher.add(flight)
            self.limit.spend(len(work.task.sightings), enrolment.max_rate)

    def commit_finished(self) -> None:
        while self.batches and not self.batches[0].open_tasks:
            self.batches.popleft().commit()

    def abandon(self) -> None:
        for flight in list(self.dispatcher.tasks):
            if flight.is_live == self.is_live:
                self.dispatcher.close(flight)
        self.batches.clear()
