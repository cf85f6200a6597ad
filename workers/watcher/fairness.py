"""Keep background jobs moving while fresh writes alone would occupy every worker.

The broker's priorities are strict, so a live queue that never runs empty would starve backfills,
rebuilds and the audit for ever.
"""

from collections.abc import Iterable

from workers.watcher.dispatcher import TaskInFlight

MOST_OVERTAKES = 8
LONGEST_HOLD = 10  # seconds; a stalled task must not keep all other fresh writes waiting


class Fairness:
    """Holds fresh writes back, after so many have overtaken, until a background task starts."""

    def __init__(self) -> None:
        self._live: set[str] = set()
        self._waiting: set[str] = set()
        self._overtakes = 0
        self._held_since = 0.0

    @property
    def holds_fresh_writes(self) -> bool:
        return self._overtakes >= MOST_OVERTAKES

    def observe(self, tasks: Iterable[TaskInFlight], now: float) -> None:
        """tasks are those of all the enrolments, since they share the queues."""
        sent = {flight.task_id: flight for flight in tasks if flight.task_id}
        live = {id for id, flight in sent.items() if flight.is_live}
        waiting = {id for id, flight in sent.items() if not flight.is_live and not flight.heard}
        if not self.holds_fresh_writes:
            self._held_since = now
        is_starving = live and waiting and self._waiting <= waiting
        if is_starving and now - self._held_since < LONGEST_HOLD:
            self._overtakes += len(self._live - live)
        else:
            self._overtakes = 0
        self._live, self._waiting = live, waiting
