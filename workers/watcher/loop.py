"""The watcher's loop. Any number may run; the one with the lease works."""

import contextlib
import logging
import os
import time
from collections.abc import Iterator

from elasticsearch import ConflictError, NotFoundError
from kombu.exceptions import OperationalError
from prometheus_client import REGISTRY, start_http_server
from redis import RedisError

from indexer.engine.client.dialect import connect
from indexer.engine.client.replies import ENGINE_ERRORS, describe
from indexer.engine.store.lease import Lease
from indexer.engine.store.problems import Problem, Trouble
from indexer.engine.store.state import State
from indexer.errors import KpindexError
from indexer.processes import exit_on_termination
from workers import metrics
from workers.app import connection
from workers.logs import log_as_json
from workers.watcher.consumer import Consumer
from workers.watcher.dispatcher import TaskInFlight, unserved_queues
from workers.watcher.fairness import Fairness

log = logging.getLogger("kpindex.watcher")

# Seconds between rounds: with tasks in flight, soon after that, and with nothing to do.
_BUSY_ROUND, _ACTIVE_ROUND, _IDLE_ROUND = 0.03, 0.35, 2.0
_ACTIVE_SECONDS = 15
_BROKER_ERRORS = (RedisError, OperationalError)
_PASSING_ERRORS = (*ENGINE_ERRORS, KpindexError, *_BROKER_ERRORS)


class Watcher:
    """Gives each enrolment's consumer its turn, round after round."""

    def __init__(self, state: State) -> None:
        self._state, self._lease = state, Lease(state)
        self._consumers: dict[str, Consumer] = {}  # by the enrolment's token
        self._errors: dict[str, Problem] = {}  # by source; "" is the watcher's own
        self._fairness = Fairness()
        self._observe_at = self._busy_at = 0.0

    def run(self) -> None:
        try:
            while True:
                try:
                    self._round()
                    metrics.LAST_ROUND.set(time.time())
                except _PASSING_ERRORS as error:
                    self._note("", error)
                    time.sleep(1)
        finally:
            with contextlib.suppress(*_PASSING_ERRORS):
                for consumer in self._consumers.values():
                    consumer.save()
                self._lease.release()

    def tasks_in_flight(self) -> dict[str, int]:
        consumers = list(self._consumers.values())  # the metrics' thread asks
        return {it.ledger.enrolment.source: len(it.dispatcher.tasks) for it in consumers}

    def _round(self) -> None:
        try:
            is_leader = self._lease.hold()
        except NotFoundError:  # nothing is enrolled, so our indices do not exist
            is_leader = False
        metrics.LEADER.set(is_leader)
        if not is_leader:
            self._consumers.clear()
            time.sleep(_IDLE_ROUND)
            return
        now = time.monotonic()
        if now >= self._observe_at:
            is_active = now - self._busy_at < _ACTIVE_SECONDS
            self._observe_at = now + (_ACTIVE_ROUND if is_active else _IDLE_ROUND)
            self._read_enrolments()
            problems = _worker_problems()
            for token in list(self._consumers):
                self._turn(token, problems)
            # Holding back cannot help a task whose queue has no worker.
            self._fairness.observe([] if problems else self._watched_tasks(), now)
        else:
            for token, consumer in list(self._consumers.items()):
                if consumer.ledger.enrolment.source not in self._errors:
                    self._turn(token, None)
        busy = [consumer for consumer in self._consumers.values() if consumer.is_busy]
        if any(it.ledger.progress.awaited_jobs or it.dispatcher.size(is_live=True) for it in busy):
            self._busy_at = now
        time.sleep(_BUSY_ROUND if busy else max(0, self._observe_at - time.monotonic()))

    def _watched_tasks(self) -> Iterator[TaskInFlight]:
        for consumer in self._consumers.values():
            enrolment = consumer.ledger.enrolment
            if not enrolment.paused and enrolment.source not in self._errors:
                yield from consumer.dispatcher.tasks

    def _read_enrolments(self) -> None:
        enrolments = {it.token: it for it in self._state.enrolments() if it.is_active}
        self._consumers = {k: v for k, v in self._consumers.items() if k in enrolments}
        for token, enrolment in enrolments.items():
            if token in self._consumers:
                self._consumers[token].ledger.enrolment = enrolment
                continue
            try:
                self._consumers[token] = Consumer(self._state, enrolment)
            except KpindexError as error:
                self._note(enrolment.source, error)
        self._errors.pop("", None)

    def _turn(self, token: str, problems: list[Problem] | None) -> None:
        """Given the workers' problems, it also observes and saves. Its trouble stops no other."""
        consumer = self._consumers[token]
        source = consumer.ledger.enrolment.source
        if consumer.ledger.enrolment.paused:
            return
        try:
            try:
                if problems is not None:
                    consumer.observe(source in self._errors, self._fairness.holds_fresh_writes)
                consumer.work()
                self._errors.pop(source, None)
            except ConflictError:
                raise
            except _PASSING_ERRORS as error:
                self._note(source, error)
            if problems is not None:
                consumer.save([*problems, *filter(None, [self._errors.get(source)])])
        except (ConflictError, NotFoundError):  # another watcher has written, or remove has
            del self._consumers[token]

    def _note(self, source: str, error: Exception) -> None:
        problem = _problem_of(error)
        if self._errors.get(source) != problem:
            log.warning("waiting", extra={"index": source, "reason": problem.message})
        self._errors[source] = problem


def _worker_problems() -> list[Problem]:
    try:
        queues = [queue.rpartition(".")[2] for queue in unserved_queues()]
    except _BROKER_ERRORS as error:
        return [_problem_of(error)]
    if not queues:
        return []
    which = "" if len(queues) > 1 else f" on the {queues[0]} queue"
    message = f"no worker is running{which}: start kpindex worker, with this broker and prefix"
    return [Problem(Trouble.NO_WORKER, message)]


def _problem_of(error: Exception) -> Problem:
    if isinstance(error, _BROKER_ERRORS):
        message = f"cannot reach the broker; check KPINDEX_BROKER ({describe(error)})"
        return Problem(Trouble.SERVER, message)
    return Problem(Trouble.SERVER, describe(error))


def main() -> None:
    log_as_json()
    exit_on_termination()
    if address := os.environ.get("KPINDEX_METRICS"):
        host, _, port = address.rpartition(":")
        start_http_server(int(port), host or "127.0.0.1")
    while True:
        try:
            state = State(connect(connection))
            break
        except _PASSING_ERRORS as error:
            log.warning("waiting", extra={"reason": describe(error)})
            time.sleep(2)
    watcher = Watcher(state)
    REGISTRY.register(metrics.StatusCollector(state, watcher.tasks_in_flight))
    watcher.run()


if __name__ == "__main__":
    main()
