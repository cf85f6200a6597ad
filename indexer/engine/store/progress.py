"""How far the watcher has got with an enrolment, and the lease that makes it the only one."""

import contextlib
import secrets
import time
from dataclasses import dataclass, field

from elasticsearch import ConflictError

from indexer.engine.client.dialect import Json
from indexer.engine.store.state import NEW, State

LEASE_SECONDS = 15
_RENEW_SECONDS = 4


@dataclass
class Progress:
    """Every write up to a shard's cursor is tagged, or else lies in backlog or in a job.

    settled is where the cursors stood when nothing was left to do for the writes before them.
    answered repeats the enrolment's requests that have been turned into jobs.
    """

    cursors: dict[str, int] = field(default_factory=dict)
    settled: dict[str, int] = field(default_factory=dict)
    backlog: dict[str, list[int]] = field(default_factory=dict)
    jobs: list[Json] = field(default_factory=list)
    answered: Json = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    shards: list[str] = field(default_factory=list)
    swept: str = ""
    rebuilt_at: float = 0
    rebuilt_from: str = ""
    scans: int = 0
    rate: float = 0
    totals: dict[str, int] = field(default_factory=dict)


class Lease:
    """Expiry is judged on the waiting watcher's own clock, so clocks need not agree."""

    def __init__(self, state: State) -> None:
        self._state, self._name = state, secrets.token_hex(8)
        self._version: Json | None = None
        self._seen: Json | None = None
        self._since = 0.0

    def hold(self) -> bool:
        now = time.monotonic()
        if self._version and now - self._since < _RENEW_SECONDS:
            return True
        stored = self._state.get("lease", "watcher")
        if stored and stored.value["holder"] not in (self._name, None):
            self._version = None
            if stored.version != self._seen:
                self._seen, self._since = stored.version, now
            if now - self._since < LEASE_SECONDS:
                return False
        self._write(self._name, stored.version if stored else NEW)
        self._since = now
        return self._version is not None

    def release(self) -> None:
        if self._version:
            self._write(None, self._version)

    def _write(self, holder: str | None, version: Json) -> None:
        self._version = None
        with contextlib.suppress(ConflictError):
            value = {"holder": holder, "time": time.time()}
            self._version = self._state.put("lease", "watcher", value, version)


def is_watched(state: State) -> bool:
    lease = state.get("lease", "watcher")
    return bool(
        lease and lease.value["holder"] and time.time() - lease.value["time"] < 2 * LEASE_SECONDS
    )
