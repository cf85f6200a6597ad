"""Break private servers under concurrent writers, then check that nothing was lost."""

import contextlib
import os
import random
import signal
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import redis
from elasticsearch import helpers

from benchmarks import synthetic
from indexer.connection import Connection
from indexer.demo.servers import Server, private_engine, private_redis
from indexer.engine.admin import setup
from indexer.engine.admin.status import read_progress, read_status, wait_until_tagged
from indexer.engine.client import replies
from indexer.engine.client.dialect import connect
from indexer.engine.source.safety import user_indices
from indexer.engine.store.enrolment import Address, Enrolment
from indexer.engine.store.state import State
from indexer.engine.sync.corpus import IndexCorpus
from indexer.engine.sync.writing import tag_fields
from indexer.processes import Child
from indexer.supervision import WATCHER, started, worker_command
from indexer.tagging.options import Options

INDEX = "under-fire"
_WRITERS = 4
_RECOVERY_LIMIT = 180


class Writer(threading.Thread):
    """Owns its ids, so it knows what each must hold. It repeats a write until it is taken."""

    def __init__(self, state: State, number: int, ids: int, operations: int, pace: float) -> None:
        super().__init__(daemon=True)
        self._engine, self._chance = state.engine, random.Random(number)
        self._ids = [f"{number}-{n}" for n in range(ids)]
        self._operations, self._pace = operations, pace
        self.expected: dict[str, dict[str, Any]] = {}
        self.refused: Counter[str] = Counter()
        self.done = 0
        self.may_stop = threading.Event()

    def run(self) -> None:
        while self.done < self._operations or not self.may_stop.is_set():
            waiting = [self._next(id) for id in self._chance.sample(self._ids, 5)]
            while waiting := self._send(waiting):
                time.sleep(0.5)
            self.done += 5
            time.sleep(5 * self._pace)

    def _next(self, id: str) -> list[dict[str, Any]]:
        target, seed = {"_index": INDEX, "_id": id}, self._chance.randrange(10**9)
        kind = self._chance.choice(["index", "text", "other", "delete"])
        if kind == "index" or id not in self.expected:
            self.expected[id] = synthetic.english(seed)
            return [{"index": target}, self.expected[id]]
        if kind == "delete":
            del self.expected[id]
            return [{"delete": target}]
        change = {"body": synthetic.english(seed)["body"]} if kind == "text" else {"year": seed}
        self.expected[id] = self.expected[id] | change
        return [{"update": target}, {"doc": change}]

    def _send(self, operations: list[Any]) -> list[Any]:
        try:
            results = replies.bulk(self._engine, operations)
        except replies.ENGINE_ERRORS:
            self.refused["by the fault"] += len(operations)
            return operations
        failed = [(op, r) for op, r in zip(operations, results, strict=True) if "error" in r]
        self.refused.update("conflict" if r["status"] == 409 else "by the fault" for _, r in failed)
        return [operation for operation, _ in failed]


class Faults:
    """Each method breaks one thing, and then does only what an init system would."""

    def __init__(self, state: State, engine: Server, broker: Server, children: list[Child]) -> None:
        self._state, self._engine, self._broker = state, engine, broker
        *self._watchers, self._worker = children

    def all(self) -> list[Callable[[], None]]:
        return [
            self.kill_worker,
            self.kill_watchers,
            self.kill_rebuild,
            self.flush_broker,
            self.restart_broker,
            self.answer_429,
            self.go_read_only,
            self.restart_engine,
            self.freeze_watcher,
        ]

    def kill_worker(self) -> None:
        _restart(self._worker)

    def kill_watchers(self) -> None:
        for watcher in self._watchers:
            _restart(watcher)

    def kill_rebuild(self) -> None:
        state = self._state
        asked = state.change(INDEX, lambda now: replace(now, rebuilds_asked=now.rebuilds_asked + 1))
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            if any("plan" in job for job in read_progress(state, asked).jobs):
                break
            time.sleep(0.05)
        self.kill_worker()
        self.kill_watchers()

    def freeze_watcher(self) -> None:
        """Each is frozen for longer than a lease, so one wakes believing that it still leads."""
        for watcher in self._watchers:
            os.kill(watcher.process.pid, signal.SIGSTOP)
            time.sleep(17)
            os.kill(watcher.process.pid, signal.SIGCONT)

    def flush_broker(self) -> None:
        redis.Redis.from_url(self._broker.url).flushall()

    def restart_broker(self) -> None:
        _restart(self._broker.child, pause=3)
        self._broker.wait()

    def restart_engine(self) -> None:
        _restart(self._engine.child)
        self._engine.wait()
        while True:
            with contextlib.suppress(*replies.ENGINE_ERRORS):
                self._state.engine.client.cluster.health(index=INDEX, wait_for_status="yellow")
                return
            time.sleep(0.5)

    def answer_429(self) -> None:
        settings = self._state.engine.client.cluster.put_settings
        settings(persistent={"network.breaker.inflight_requests.limit": "100b"})
        time.sleep(4)
        settings(persistent={"network.breaker.inflight_requests.limit": None})

    def go_read_only(self) -> None:
        for is_blocked in True, None:
            settings = {"index.blocks.read_only_allow_delete": is_blocked}
            self._state.engine.client.indices.put_settings(index=INDEX, settings=settings)
            time.sleep(4 if is_blocked else 0)


def _restart(child: Child, pause: float = 0) -> None:
    child.kill()
    time.sleep(pause)
    child.start()


def _seconds_to_resume(state: State) -> float:
    """Until a new document is tagged."""
    began, client, id = time.monotonic(), state.engine.client, f"probe-{time.time_ns()}"
    client.index(index=INDEX, id=id, document=synthetic.english(0))
    while "keyphrases" not in client.get(index=INDEX, id=id)["_source"]:
        if time.monotonic() - began > _RECOVERY_LIMIT:
            raise TimeoutError(read_status(state, INDEX))
        time.sleep(0.2)
    client.delete(index=INDEX, id=id)
    return round(time.monotonic() - began, 1)


def _audit(state: State, expected: dict[str, dict[str, Any]]) -> dict[str, int]:
    enrolment = state.enrolment(INDEX)
    corpus, (index,) = IndexCorpus(state, enrolment), user_indices(state.engine, INDEX)
    found = {hit["_id"]: hit["_source"] for hit in helpers.scan(state.engine.client, index=INDEX)}
    records = corpus.records.get([Address(INDEX, index.uuid, id) for id in found])
    stale = 0
    for (id, source), record in zip(found.items(), records, strict=True):
        fingerprint = enrolment.fingerprint(enrolment.document(id, source))
        is_fresh = record and record.ranked and record.fingerprint == fingerprint
        stale += not (record and is_fresh and tag_fields(corpus, record).items() <= source.items())
    theirs = {
        id: {name: value for name, value in source.items() if name not in enrolment.names}
        for id, source in found.items()
    }
    harmed = sum(theirs.get(id) != expected.get(id) for id in {*theirs, *expected})
    return {"documents": len(found), "harmed": harmed, "stale": stale}


def run(operations: int, documents: int, rate: float, rounds: int = 1) -> dict[str, Any]:
    """Writers go on at rate operations a second until they and the faults are done."""
    with ExitStack() as stack:
        engine, broker = stack.enter_context(private_engine()), stack.enter_context(private_redis())
        connection = Connection(engine.url, broker.url)
        state = State(connect(connection))
        settings = {"number_of_shards": 3, "number_of_replicas": 0}
        state.engine.client.indices.create(index=INDEX, settings=settings)
        enrolment = Enrolment(INDEX, ("title", "body"), Options("fast", neighbours=5))
        setup.enrol(state, enrolment, setup.check(state, enrolment), [], 1)
        commands = [WATCHER, WATCHER, worker_command(connection, 2)]
        log = stack.enter_context(tempfile.TemporaryFile("w+"))
        children = stack.enter_context(started(connection, commands, stdout=log, stderr=log))
        share = documents // _WRITERS, operations // _WRITERS, _WRITERS / rate
        writers = [Writer(state, number, *share) for number in range(_WRITERS)]
        for writer in writers:
            writer.start()
        resumed = {"start": _seconds_to_resume(state)}
        try:
            for fault in Faults(state, engine, broker, children).all() * rounds:
                fault()
                took = _seconds_to_resume(state)
                resumed[fault.__name__] = max(took, resumed.get(fault.__name__, 0))
        finally:
            for writer in writers:
                writer.may_stop.set()
        for writer in writers:
            writer.join()
        caught_up = wait_until_tagged(state, INDEX, _RECOVERY_LIMIT)
        log.seek(0)
        return {
            "operations": sum(writer.done for writer in writers),
            "caught up": caught_up,
            **_audit(state, {id: body for w in writers for id, body in w.expected.items()}),
            "failed": read_status(state, INDEX).failed,
            "crashes": [line for line in log if line.startswith("Traceback")],
            "refused user writes": dict(sum((w.refused for w in writers), Counter())),
            "seconds to resume": resumed,
        }
