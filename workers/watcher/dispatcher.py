"""The tasks in flight for one enrolment: sent, watched, and sent again when they are lost."""

import logging
import os
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from celery import states

from indexer.engine.client.dialect import Json
from indexer.engine.store.addresses import Sighting
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.jobs import Step
from indexer.engine.store.problems import Problem, Trouble
from indexer.engine.tasks import Reply, Task
from workers.app import ANALYSE_QUEUE, BACKGROUND, LIVE, RANK_QUEUE, TASK_NAME, app
from workers.heartbeats import PROVEN_HEALTHY, queue_key, task_key
from workers.messages import ASSIGNMENT, REPLY, VERSION, Assignment

log = logging.getLogger("kpindex.watcher")

_TASK_SECONDS = int(os.environ.get("KPINDEX_TASK_SECONDS") or 120)
_REBUILD_TASK_SECONDS = 1800
_SILENT_SECONDS = 15
_ATTEMPTS = 3
_LONGEST_PAUSE = 15
_SUMMARY_REFUSALS = 8


@dataclass(eq=False)
class Batch:
    """Tasks that finish together. commit runs once they, and all before in their lane, are done."""

    commit: Callable[[], None]
    open_tasks: int = 0
    replies: list[Reply] = field(default_factory=list)


@dataclass(eq=False)
class TaskInFlight:
    """A task that is sent or waits to be, and the steps that its documents take after it."""

    batch: Batch
    task: Task
    later_steps: tuple[Step, ...]
    is_live: bool
    is_audit: bool = False
    is_suspect: bool = False  # it failed alone, so its next worker must first prove itself
    attempts: int = 0  # failures alone on a worker that had
    refusals: int = 0
    problem: Problem | None = None
    not_before: float = 0
    task_id: str | None = None
    heard: bytes | None = None
    heard_at: float = 0


class Dispatcher:
    """Speaks to the broker. on_reply says whether a reply still holds; if not, the task reruns."""

    def __init__(
        self,
        on_reply: Callable[[TaskInFlight, Reply], bool],
        give_up: Callable[[Sighting, str], None],
    ) -> None:
        self.tasks: list[TaskInFlight] = []
        self._on_reply, self._give_up = on_reply, give_up

    def add(self, flight: TaskInFlight) -> None:
        flight.batch.open_tasks += 1
        self.tasks.append(flight)

    def close(self, flight: TaskInFlight) -> None:
        flight.batch.open_tasks -= 1
        self.tasks.remove(flight)

    def size(self, is_live: bool) -> int:
        return sum(flight.is_live == is_live for flight in self.tasks)

    @property
    def problems(self) -> list[Problem]:
        """Why tasks are being put off."""
        return list(dict.fromkeys(flight.problem for flight in self.tasks if flight.problem))

    def send(self, enrolment: Enrolment) -> None:
        for flight in self.tasks:
            if flight.task_id or time.monotonic() < flight.not_before:
                continue
            task_id, step = str(uuid.uuid4()), flight.task.step
            assignment = Assignment(
                enrolment.source, enrolment.token, flight.task, flight.is_suspect
            )
            with app.producer_or_acquire() as producer:
                app.send_task(
                    TASK_NAME,
                    (ASSIGNMENT.dump(assignment), VERSION),
                    task_id=task_id,
                    queue=_queue_of(flight),
                    priority=LIVE if flight.is_live else BACKGROUND,
                    time_limit=_TASK_SECONDS if step.reads_text else _REBUILD_TASK_SECONDS,
                    argsrepr=f"{step}: {len(flight.task.sightings)} documents",
                    producer=producer,
                    retry=False,
                )
            flight.task_id, flight.heard, flight.heard_at = task_id, None, time.monotonic()

    def collect(self) -> None:
        """Take in the tasks that have finished, died or vanished."""
        sent = {flight.task_id: flight for flight in self.tasks if flight.task_id}
        if not sent:
            return
        redis, now = app.backend.client, time.monotonic()
        result_keys = [app.backend.get_key_for_task(task_id) for task_id in sent]
        found = redis.mget(*result_keys, *map(task_key, sent))
        results, heartbeats = found[: len(sent)], found[len(sent) :]
        for (task_id, flight), key, result, heartbeat in zip(
            sent.items(), result_keys, results, heartbeats, strict=True
        ):
            if heartbeat:
                flight.heard, flight.heard_at = heartbeat, now
            meta = app.backend.decode(result) if result else {}
            if meta.get("status") in states.READY_STATES:
                self._take_result(flight, meta)
                redis.delete(key, task_key(task_id))
            elif now - flight.heard_at > _SILENT_SECONDS:
                if flight.heard:
                    self._fail(flight, "its worker died")
                elif _holds_tasks(_queue_of(flight), flight.is_live):
                    flight.heard_at = now
                else:
                    flight.task_id = None

    def _take_result(self, flight: TaskInFlight, meta: Json) -> None:
        flight.task_id = None
        if meta["status"] != states.SUCCESS:
            error = meta["result"]
            detail = " ".join(map(str, error.get("exc_message") or ()))
            self._fail(flight, f"{error.get('exc_type')}: {detail}")
            return
        reply = REPLY.load(meta["result"], VERSION)
        if reply.problem:
            self._postpone(flight, reply.problem)
            return
        flight.refusals, flight.problem = 0, None
        if not self._on_reply(flight, reply):
            # What we wrote ourselves has changed the documents, so go on regardless of that.
            flight.task = replace(flight.task, only_unchanged=False)
        elif flight.later_steps:
            flight.task = replace(flight.task, step=flight.later_steps[0])
            flight.later_steps = flight.later_steps[1:]
        else:
            flight.batch.replies.append(reply)
            self.close(flight)

    def _postpone(self, flight: TaskInFlight, problem: Problem) -> None:
        if problem not in self.problems:
            extra = {"task": flight.task.step, "reason": problem.message}
            log.warning("task postponed", extra=extra)
        flight.refusals += 1
        pause = min(2 ** (min(flight.refusals, 9) - 2), _LONGEST_PAUSE)
        flight.not_before, flight.problem = time.monotonic() + pause, problem
        if flight.task.step == Step.SUMMARISE and flight.refusals > _SUMMARY_REFUSALS:
            self.close(flight)  # tagging must not wait for a summary; the next rebuild makes one

    def _fail(self, flight: TaskInFlight, reason: str) -> None:
        """Halve the task until one document is alone. Give up on it only if its worker was well."""
        task, flight.task_id = flight.task, None
        extra = {"task": task.step, "items": len(task.sightings), "reason": reason}
        log.warning("task failed", extra=extra)
        if not task.step.reads_text or (flight.is_suspect and flight.heard != PROVEN_HEALTHY):
            message = f"a worker fails to {task.step}, and no document is to blame ({reason})"
            self._postpone(flight, Problem(Trouble.BROKEN_WORKER, message))
        elif len(task.sightings) > 1:
            middle = len(task.sightings) // 2
            self.add(replace(flight, task=replace(task, sightings=task.sightings[middle:])))
            flight.task = replace(task, sightings=task.sightings[:middle])
        elif flight.attempts + flight.is_suspect < _ATTEMPTS:
            flight.attempts += flight.is_suspect
            flight.is_suspect = True
        else:
            self._give_up(task.sightings[0], reason)
            self.close(flight)


def unserved_queues() -> list[str]:
    """The queues that no worker has lately said it serves."""
    queues = ANALYSE_QUEUE, RANK_QUEUE
    heartbeats = app.backend.client.mget(*map(queue_key, queues))
    return [queue for queue, heartbeat in zip(queues, heartbeats, strict=True) if not heartbeat]


def _queue_of(flight: TaskInFlight) -> str:
    return ANALYSE_QUEUE if flight.task.step == Step.ANALYSE else RANK_QUEUE


def _holds_tasks(queue: str, is_live: bool) -> bool:
    """Kombu keeps a list for each priority, named with these two control characters."""
    return bool(app.backend.client.llen(queue if is_live else f"{queue}\x06\x16{BACKGROUND}"))
