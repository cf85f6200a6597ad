"""The watcher's loop. Any number may run; the one with the lease works."""

import contextlib
import logging
import os
import time

from elasticsearch import ConflictError, NotFoundError
from kombu.exceptions import OperationalError
from prometheus_client import start_http_server
from redis import RedisError

from indexer.engine.client.dialect import connect
from indexer.engine.client.replies import ENGINE_ERRORS, describe
from indexer.engine.store.progress import Lease
from indexer.engine.store.state import State
from indexer.errors import KpindexError
from indexer.processes import exit_on_termination
from workers import metrics
from workers.app import connection
from workers.logs import log_as_json
from workers.watcher.consumer import Follower

log = logging.getLogger("kpindex.watcher")

_BUSY_ROUND, _ACTIVE_ROUND, _IDLE_ROUND = 0.03, 0.35, 2.0
_ACTIVE_SECONDS = 15
_PASSING_ERRORS = (*ENGINE_ERRORS, KpindexError, RedisError, OperationalError)


class Watcher:
    def __init__(self, state: State) -> None:
        self._state, self._lease = state, Lease(state)
        self._followers: dict[str, Follower] = {}
        self._observe_at = self._busy_at = 0.0
        self._troubles: dict[str, str] = {}

    def run(self) -> None:
        try:
            while True:
                try:
                    self._round()
                except _PASSING_ERRORS as error:
                    self._note("", describe(error))
                    time.sleep(1)
        finally:
            with contextlib.suppress(*_PASSING_ERRORS):
                for follower in self._followers.values():
                    follower.save(None)
                self._lease.release()

    def _round(self) -> None:
        try:
            is_leader = self._lease.hold()
        except NotFoundError:  # nothing is enrolled, so our indices do not exist
            is_leader = False
        metrics.LEADER.set(is_leader)
        if not is_leader:
            self._followers.clear()
            time.sleep(_IDLE_ROUND)
            return
        now = time.monotonic()
        observes = now >= self._observe_at
        if observes:
            self._read_enrolments()
            self._observe_at = now + (
                _ACTIVE_ROUND if now - self._busy_at < _ACTIVE_SECONDS else _IDLE_ROUND
            )
        for token, follower in list(self._followers.items()):
            self._step(token, follower, observes)
        if any(follower.is_busy for follower in self._followers.values()):
            self._busy_at = now
            time.sleep(_BUSY_ROUND)
        else:
            time.sleep(max(0, self._observe_at - time.monotonic()))

    def _read_enrolments(self) -> None:
        enrolments = {e.token: e for e in self._state.enrolments() if not e.removing}
        self._followers = {token: f for token, f in self._followers.items() if token in enrolments}
        for token, enrolment in enrolments.items():
            if token in self._followers:
                self._followers[token].adopt(enrolment)
            else:
                self._followers[token] = Follower(self._state, enrolment)
        self._troubles.pop("", None)

    def _step(self, token: str, follower: Follower, observes: bool) -> None:
        """One enrolment's trouble must not stop the others."""
        source = follower.enrolment.source
        if follower.enrolment.paused or (source in self._troubles and not observes):
            return
        try:
            try:
                if observes:
                    follower.observe()
                follower.work()
                self._troubles.pop(source, None)
            except ConflictError:
                raise
            except _PASSING_ERRORS as error:
                is_broker = isinstance(error, RedisError | OperationalError)
                self._note(source, "cannot reach the broker: " * is_broker + describe(error))
            if observes:
                follower.save(self._troubles.get(source))
        except (ConflictError, NotFoundError):  # another watcher has written, or remove has
            del self._followers[token]

    def _note(self, source: str, trouble: str) -> None:
        if self._troubles.get(source) != trouble:
            log.warning("waiting", extra={"index": source, "reason": trouble})
        self._troubles[source] = trouble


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
    Watcher(state).run()


if __name__ == "__main__":
    main()
