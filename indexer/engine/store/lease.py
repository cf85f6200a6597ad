"""The lease, which makes one watcher the only one at work."""

import contextlib
import secrets
import time
from dataclasses import dataclass

from elasticsearch import ConflictError

from indexer.engine.client.dialect import Json
from indexer.engine.store.state import NEW, Kind, State
from indexer.engine.store.upgrades import STATE_VERSION
from indexer.formats import Format

LEASE_SECONDS = 15
_RENEW_SECONDS = 4
_NAME = "watcher"


@dataclass(frozen=True)
class _Holding:
    """Who holds the lease, if anyone, and when they last said so."""

    holder: str | None
    time: float


_LEASE = Kind("lease", Format("the lease", STATE_VERSION, _Holding))


class Lease:
    """One watcher's claim. It judges expiry on its own clock, so clocks need not agree."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._name = secrets.token_hex(8)
        self._version: Json | None = None
        self._seen: Json | None = None
        self._since = 0.0

    def hold(self) -> bool:
        """Take or renew the lease if we can, and say whether we have it."""
        now = time.monotonic()
        if self._version and now - self._since < _RENEW_SECONDS:
            return True
        stored = self._state.get(_LEASE, _NAME)
        if stored and stored.value.holder not in (self._name, None):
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
            self._version = self._state.put(_LEASE, _NAME, _Holding(holder, time.time()), version)


def is_watched(state: State) -> bool:
    lease = state.get(_LEASE, _NAME)
    if not lease or not lease.value.holder:
        return False
    return time.time() - lease.value.time < 2 * LEASE_SECONDS
