"""The live cursor, which takes each shard's fresh writes as they become visible."""

from collections.abc import Iterable

from indexer.engine.store.addresses import Sighting, Span, uuid_of
from indexer.engine.sync.outcome import OwnWrite
from indexer.engine.tasks import Task
from workers.watcher import cursors
from workers.watcher.lanes import Lane, Work, tagging_steps, task_size
from workers.watcher.ledger import Ledger
from workers.watcher.source_monitor import SourceMonitor

_LARGEST_LIVE_BACKLOG = 1000
_PAGE = 1000
_MOST_OWN_WRITES = 200_000


class LiveCursor:
    """Reads ahead of the stored cursors, and moves them only past finished work."""

    def __init__(self, ledger: Ledger, monitor: SourceMonitor, lane: Lane) -> None:
        self._ledger, self._monitor, self.lane = ledger, monitor, lane
        self._read_to = dict(ledger.progress.cursors)
        self._own_writes: set[OwnWrite] = set()
        self._stamp = ledger.enrolment.stamp

    def pass_over(self, writes: Iterable[OwnWrite]) -> None:
        """These writes are ours, and current, so they need no task."""
        self._forget_outdated_writes()
        self._own_writes.update(writes)

    def forget(self, shards: Iterable[str]) -> None:
        for shard in shards:
            self._read_to.pop(shard, None)

    def read(self) -> None:
        self._forget_outdated_writes()
        visible = self._monitor.visible
        behind = {shard: seen - self._read_to.get(shard, seen) for shard, seen in visible.items()}
        is_flood = sum(behind.values()) - len(self._own_writes) > _LARGEST_LIVE_BACKLOG
        for shard in sorted(visible, key=lambda shard: -behind[shard]):
            if shard not in self._read_to or (is_flood and behind[shard] > 0):
                self._leave_to_backfill(shard, Span(self._read_to.get(shard, -1), visible[shard]))
            while self._read_to[shard] < visible[shard] and self.lane.room(self._ledger.enrolment):
                self._read_page(shard, Span(self._read_to[shard], visible[shard]))

    def _leave_to_backfill(self, shard: str, span: Span) -> None:
        """A new shard or a bulk load is a backfill, which later writes overtake."""
        self._read_to[shard] = span.last
        self._forget_own_writes(shard, span)
        self.lane.add(self._ledger.enrolment, [], lambda _: self._commit(shard, span.last, span))

    def _read_page(self, shard: str, span: Span) -> None:
        enrolment = self._ledger.enrolment
        size = task_size(enrolment)
        changes = self._monitor.changes(shard, span, size if enrolment.max_rate else _PAGE)
        fresh = [seen for seen in changes.sightings if _as_write(seen) not in self._own_writes]
        reached, room = changes.reached, size * self.lane.room(enrolment)
        if len(fresh) > room > 0:
            reached = _as_write(fresh[room - 1]).seq_no
            fresh = [seen for seen in fresh if _as_write(seen).seq_no <= reached]
        passed = map(_as_write, changes.sightings)
        self._own_writes.difference_update(write for write in passed if write.seq_no <= reached)
        self._read_to[shard] = reached
        first, *later = tagging_steps(enrolment)
        parts = [tuple(fresh[start : start + size]) for start in range(0, len(fresh), size)]
        tasks = [Task(first, part, only_unchanged=enrolment.settle > 0) for part in parts]
        works = [Work(task, tuple(later)) for task in tasks]
        self.lane.add(enrolment, works, lambda _: self._commit(shard, reached))

    def _commit(self, shard: str, reached: int, skipped: Span | None = None) -> None:
        if shard in self._read_to:
            progress = cursors.moved(self._ledger.progress, shard, reached)
            self._ledger.progress = cursors.with_backlog(
                progress, {shard: skipped} if skipped else {}
            )

    def _forget_own_writes(self, shard: str, span: Span) -> None:
        """Or else they would hide the next flood. This may forget other shards' too: no harm."""
        uuid = uuid_of(shard)
        self._own_writes = {w for w in self._own_writes if w.uuid != uuid or w.seq_no > span.last}

    def _forget_outdated_writes(self) -> None:
        stamp = self._ledger.enrolment.stamp
        if stamp != self._stamp or len(self._own_writes) > _MOST_OWN_WRITES:
            self._own_writes, self._stamp = set(), stamp


def _as_write(sighting: Sighting) -> OwnWrite:
    assert sighting.seq_no is not None
    return OwnWrite(sighting.address.uuid, sighting.address.id, sighting.seq_no)
