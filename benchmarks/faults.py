"""The ways in which the fault run breaks servers and handles the index."""

import contextlib
import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import redis

from benchmarks import synthetic
from benchmarks.cluster import Snapshots, shrink
from benchmarks.writers import Writer
from indexer.demo.servers import Server
from indexer.engine.client import replies
from indexer.engine.source.indices import user_indices
from indexer.engine.store.jobs import RebuildStep
from indexer.engine.store.lease import LEASE_SECONDS
from indexer.engine.store.state import State
from indexer.processes import Child

_JOB_DOCUMENTS = 40
_REPLICA_SECONDS = 60  # replicas do not always come back, and tagging must go on without them


class ProcessFaults:
    """Each method breaks one process, and then does only what an init system would."""

    def __init__(
        self,
        state: State,
        alias: str,
        nodes: Sequence[Server],
        broker: Server,
        children: list[Child],
    ) -> None:
        self._state, self._alias, self._nodes, self._broker = state, alias, nodes, broker
        *self._watchers, self._worker = children

    def all(self) -> list[Callable[[], None]]:
        return [
            self.kill_worker,
            self.kill_watchers,
            self.kill_rebuild,
            self.flush_broker,
            self.restart_broker,
            self.answer_429,
            self.restart_leading_node,
            self.freeze_watchers,
        ]

    def kill_worker(self) -> None:
        _restart(self._worker)

    def kill_watchers(self) -> None:
        for watcher in self._watchers:
            _restart(watcher)

    def kill_rebuild(self) -> None:
        state = self._state
        asked = state.change(
            self._alias, lambda it: replace(it, rebuilds_asked=it.rebuilds_asked + 1)
        )
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            if any(isinstance(job, RebuildStep) for job in state.progress(asked).jobs):
                break
            time.sleep(0.05)
        self.kill_worker()
        self.kill_watchers()

    def freeze_watchers(self) -> None:
        """Each is frozen for longer than a lease, so one wakes believing that it still leads."""
        for watcher in self._watchers:
            os.kill(watcher.process.pid, signal.SIGSTOP)
            time.sleep(LEASE_SECONDS + 2)
            os.kill(watcher.process.pid, signal.SIGCONT)

    def flush_broker(self) -> None:
        redis.Redis.from_url(self._broker.url).flushall()

    def restart_broker(self) -> None:
        _restart(self._broker.child, pause=3)
        self._broker.wait()

    def restart_leading_node(self) -> None:
        _restart(self._nodes[0].child)
        self._nodes[0].wait()
        cluster, deadline = self._state.engine.client.cluster, time.monotonic() + _REPLICA_SECONDS
        while time.monotonic() < deadline:
            with contextlib.suppress(*replies.ENGINE_ERRORS):
                cluster.reroute(retry_failed=True)
                cluster.health(wait_for_status="green", wait_for_nodes=2, timeout="5s")
                return
            time.sleep(0.5)
        cluster.health(wait_for_status="yellow", wait_for_nodes=2)

    def answer_429(self) -> None:
        settings = self._state.engine.client.cluster.put_settings
        settings(persistent={"network.breaker.inflight_requests.limit": "100b"})
        time.sleep(4)
        settings(persistent={"network.breaker.inflight_requests.limit": None})


class IndexFaults:
    """Each method does to the index behind the alias what its owner might."""

    def __init__(
        self, state: State, alias: str, snapshots: Snapshots, writers: Sequence[Writer]
    ) -> None:
        self._engine, self._client = state.engine, state.engine.client
        self._alias, self._snapshots, self._writers = alias, snapshots, writers
        self._backups: dict[str, object] = {}
        self.unfinished_jobs = 0

    def all(self) -> list[Callable[[], None]]:
        return [
            self.update_by_query,
            self.delete_by_query,
            self.block_writes,
            self.fill_the_disk,
            self.close_and_reopen,
            self.restore_beside,
            self.restore_over,
            self.shrink,
        ]

    def touched_backups(self) -> int:
        return sum(self._writes_to(name) != before for name, before in self._backups.items())

    def update_by_query(self) -> None:
        self._run_job(self._client.update_by_query)

    def delete_by_query(self) -> None:
        self._run_job(self._client.delete_by_query)

    def block_writes(self) -> None:
        self._block("index.blocks.write")

    def fill_the_disk(self) -> None:
        self._block("index.blocks.read_only_allow_delete")

    def close_and_reopen(self) -> None:
        index = self._index
        with self._writers_still():  # closing fails while writes are under way
            self._client.indices.close(index=index)
        time.sleep(4)
        self._client.indices.open(index=index)

    def restore_beside(self) -> None:
        name = f"backup-{len(self._backups)}"
        with self._writers_still():  # the backup comes with their alias, too
            self._snapshots.restore_beside(self._snapshots.take(self._index), name)
            self._client.indices.delete_alias(index=name, name=self._alias)
        self._backups[name] = self._writes_to(name)

    def restore_over(self) -> None:
        with self._writers_still():
            snapshot = self._snapshots.take(self._index)
            histories = [dict(writer.expected) for writer in self._writers]
        time.sleep(4)
        with self._writers_still():
            self._snapshots.restore_over(snapshot, self._index)
            for writer, history in zip(self._writers, histories, strict=True):
                writer.expected = history

    def shrink(self) -> None:
        """An index that has one shard already is only cloned by this."""
        old, new = self._index, f"{self._alias}-{time.time_ns()}"
        with self._writers_still():
            shrink(self._client, old, new)
            swap = [{"remove_index": {"index": old}}, {"add": {"index": new, "alias": self._alias}}]
            self._client.indices.update_aliases(actions=swap)
            self._client.indices.put_settings(index=new, settings={"number_of_replicas": 1})

    @property
    def _index(self) -> str:
        return user_indices(self._engine, self._alias)[0].name

    @contextlib.contextmanager
    def _writers_still(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            for writer in self._writers:
                stack.enter_context(writer.lock)
            yield

    def _block(self, setting: str) -> None:
        self._client.indices.put_settings(index=self._alias, settings={setting: True})
        time.sleep(4)
        self._client.indices.put_settings(index=self._alias, settings={setting: None})

    def _run_job(self, start: Callable[..., object]) -> None:
        """A slow job on documents that were just loaded, and that we are about to tag."""
        ids = [f"job-{n}" for n in range(_JOB_DOCUMENTS)]
        targets = [{"_index": self._alias, "_id": id} for id in ids]
        loads = [[{"index": target}, synthetic.english(n)] for n, target in enumerate(targets)]
        replies.bulk(self._engine, loads, refresh=True)
        try:
            start(
                index=self._alias,
                query={"ids": {"values": ids}},
                scroll_size=10,
                requests_per_second=8,
                preference=self._engine.latest_copy(),
            )
        except replies.ENGINE_ERRORS:
            self.unfinished_jobs += 1
        replies.bulk(self._engine, [[{"delete": target}] for target in targets])

    def _writes_to(self, index: str) -> object:
        stats = self._client.indices.stats(index=index, metric="docs", level="shards")
        shards = stats["indices"][index]["shards"].values()
        return [
            it["seq_no"]["max_seq_no"]
            for copies in shards
            for it in copies
            if it["routing"]["primary"]
        ]


def _restart(child: Child, pause: float = 0) -> None:
    child.kill()
    time.sleep(pause)
    child.start()
