"""Short-lived keys in the broker, by which the watcher knows that workers and tasks are alive."""

import contextlib
import threading
from collections.abc import Iterable

from redis import RedisError

from workers.app import app, connection

_BEAT_SECONDS, _LIFE_SECONDS = 3, 12
# What a task's heartbeat says: whether its worker has just shown that it can tag a good document.
RUNNING, PROVEN_HEALTHY = b"running", b"healthy"


def task_key(task_id: str) -> str:
    return f"{connection.prefix}:running:{task_id}"


def queue_key(queue: str) -> str:
    return f"{connection.prefix}:served:{queue}"


class Heartbeat:
    """Keeps some keys alive from a thread, until it is stopped or its process dies."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys, self._value = list(keys), RUNNING
        self._redis = app.backend.client
        self._stopped = threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def announce(self, value: bytes) -> None:
        self._value = value
        self._beat()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        while not self._stopped.is_set():
            self._beat()
            self._stopped.wait(_BEAT_SECONDS)

    def _beat(self) -> None:
        with contextlib.suppress(RedisError):
            for key in self._keys:
                self._redis.set(key, self._value, ex=_LIFE_SECONDS)
