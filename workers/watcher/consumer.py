"""Follow one enrolment with two cursors: live for fresh writes, background for jobs."""

import logging
import os
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from indexer.engine.client.dialect import Json
from indexer.engine.source import changes as source
from indexer.engine.store.enrolment import Address, Enrolment
from indexer.engine.store.progress import Progress
from indexer.engine.store.state import State
from indexer.engine.sync.corpus import IndexCorpus
from indexer.engine.sync.documents import give_up
from indexer.errors import EngineError
from workers import metrics
from workers.watcher.dispatcher import DOCUMENT_STEPS, Batch, Ticket, Window
from workers.watcher.job_reader import JobReader, Work, batch_size, tagging_steps
from workers.watcher.scheduler import Planner
from workers.watcher.source_monitor import Observer

log = logging.getLogger("kpindex.watcher")

_WINDOW = int(os.environ.get("KPINDEX_WINDOW") or 32)
_UNCOMMITTED_BATCHES = 20 * _WINDOW
_LARGEST_LIVE_BACKLOG = 1000
_LIVE_PAGE = 1000
_MOST_ECHOES = 200_000
_COUNTED = ("analysed", "ranked", "conflicts", "failures", "swept")


class Follower:
    def __init__(self, state: State, enrolment: Enrolment) -> None:
        stored = state.get("progress", enrolment.token)
        if not stored:
            raise EngineError(f"{enrolment.source} is being set up or removed")
        self._state, self.enrolment = state, enrolment
        self.progress, self._version = Progress(**stored.value), stored.version
        self._saved = asdict(self.progress)
        self._observer = Observer(state.engine)
        self._planner = Planner(state, self._observer, self.progress)
        self._window = Window(self._on_reply, self._give_up)
        self._read_to = dict(self.progress.cursors)
        self._live: deque[Batch] = deque()
        self._background: deque[Batch] = deque()
        self._job: Json | None = None
        self._job_work: Iterator[Work] | None = None
        self._echoes: set[tuple[str, str, int]] = set()
        self._allowed_at = 0.0
        self._recent: deque[tuple[float, int]] = deque(maxlen=100)

    @property
    def is_busy(self) -> bool:
        return not self.enrolment.paused and bool(self._window.tickets or self.progress.jobs)

    def adopt(self, enrolment: Enrolment) -> None:
        if enrolment.stamp != self.enrolment.stamp:
            self._echoes.clear()
        self.enrolment = enrolment

    def observe(self) -> None:
        """Look at the source, read fresh writes, and plan."""
        observer, progress = self._observer, self.progress
        observer.observe(self.enrolment, suspects_change=self._window.is_under_pressure)
        swapped_in = {
            i.name for i in observer.indices.values() if self.enrolment.source in i.aliases
        }
        if swapped_in.intersection(self.enrolment.prepared):  # from now on the alias's filter holds
            self.adopt(self._state.change(self.enrolment.source, lambda e: replace(e, prepared=())))
        if (shards := observer.shards) != progress.shards:
            progress.shards = shards
            for known in progress.cursors, progress.settled, progress.backlog, self._read_to:
                for shard in set(known) - set(shards):
                    del known[shard]
        for ticket in list(self._window.tickets):
            if not ticket.task_id and ticket.steps[0] in DOCUMENT_STEPS:
                ticket.items = [item for item in ticket.items if item[0][1] in observer.indices]
                if not ticket.items:
                    self._window.close(ticket)
        self._read_fresh_writes()
        self._planner.plan(self.enrolment)

    def work(self) -> None:
        """Take in finished tasks, move the cursors past them, and send more."""
        self._window.collect()
        while self._live and not self._live[0].open_tickets:
            self._live.popleft().commit()
        self._advance_job()
        self._window.send(self.enrolment)

    def save(self, trouble: str | None) -> None:
        """Conditional, so a watcher that lost its lease cannot move a cursor."""
        progress, trouble = self.progress, trouble or self._window.trouble
        progress.problems = self._observer.problems | ({"": trouble} if trouble else {})
        recent = [(at, size) for at, size in self._recent if time.monotonic() - at < 30]
        took = time.monotonic() - recent[0][0] if recent and self.is_busy else 0
        progress.rate = round(sum(size for _, size in recent) / max(took, 1), 1) if took else 0
        lag = sum(
            seen - progress.cursors.get(shard, -1) for shard, seen in self._observer.latest.items()
        )
        metrics.report(self.enrolment.source, lag, len(self._window.tickets), progress)
        if (value := asdict(progress)) != self._saved:
            token = self.enrolment.token
            self._version = self._state.put("progress", token, value, self._version, owner=token)
            self._saved = value

    def _read_fresh_writes(self) -> None:
        visible = self._observer.visible
        waiting = sum(seen - self._read_to.get(shard, seen) for shard, seen in visible.items())
        is_flood = waiting - len(self._echoes) > _LARGEST_LIVE_BACKLOG
        for shard, seen in sorted(
            visible.items(), key=lambda item: self._read_to.get(item[0], -1) - item[1]
        ):
            after = self._read_to.get(shard, -1)
            if shard not in self._read_to or (is_flood and seen > after):
                # A new shard or a bulk load is a backfill, which later writes overtake.
                self._read_to[shard] = seen
                self._live.append(Batch(partial(self._hand_over, shard, after, seen)))
            while self._read_to[shard] < seen and self._has_room(is_live=True):
                self._read_page(shard, seen)

    def _hand_over(self, shard: str, after: int, seen: int) -> None:
        if shard in self._read_to:
            self.progress.cursors[shard] = seen
            if seen > after:
                self.progress.backlog.setdefault(shard, [after, seen])[1] = seen

    def _read_page(self, shard: str, seen: int) -> None:
        enrolment, size = self.enrolment, batch_size(self.enrolment)
        page = size if enrolment.max_rate else _LIVE_PAGE
        index, span = self._observer.index_of(shard), (self._read_to[shard], seen)
        found = source.changes(self._state.engine, enrolment, index, shard, span, page)
        reached = found[-1][1] if len(found) == page else seen
        fresh = [(a, seq_no) for a, seq_no in found if (a.uuid, a.id, seq_no) not in self._echoes]
        if len(fresh) > (room := size * (_WINDOW - self._window.size(is_live=True))):
            fresh, reached = fresh[:room], fresh[room - 1][1]
        self._echoes.difference_update((a.uuid, a.id, n) for a, n in found if n <= reached)
        self._read_to[shard] = reached
        batch = Batch(partial(self._hand_over, shard, reached, reached))
        self._live.append(batch)
        for start in range(0, len(fresh), size):
            work = Work(
                tagging_steps(enrolment),
                fresh[start : start + size],
                {"settles": enrolment.settle > 0},
            )
            self._dispatch(work, batch, is_live=True)

    def _advance_job(self) -> None:
        jobs = self.progress.jobs
        while self._background and not self._background[0].open_tickets:
            self._background.popleft().commit()
        if self._job is not None and self._job_work is None and not self._background:
            self._finish_job(self._job)
        if self._job is not None and self._job is not jobs[0] and not self._background:
            self._job = None  # overtaken; it goes on later from its cursor
        if self._job is None and jobs and jobs[0]["kind"] not in ("rebuild", "grow"):
            self._job_work = JobReader(self._state, self.enrolment, self._observer).read(jobs[0])
            self._job = jobs[0]
        while self._job_work and jobs and self._job is jobs[0] and self._has_room(is_live=False):
            try:
                work = next(self._job_work, None)
            except Exception:
                self._restart_job()
                raise
            if work is None:
                self._job_work = None
            else:
                self._background.append(Batch(work.commit))
                self._dispatch(work, self._background[-1], is_live=False)

    def _finish_job(self, job: Json) -> None:
        log.info("job done", extra={"index": self.enrolment.source, "job": job["kind"]})
        self.adopt(self._state.enrolment(self.enrolment.source))
        self._planner.finish(job)
        self._job = None
        self._planner.plan(self.enrolment)
        self.save(None)  # the next job may delete what this one would need to run again

    def _restart_job(self) -> None:
        """Its reader broke off; the next one starts from the job's cursor."""
        for ticket in [ticket for ticket in self._window.tickets if not ticket.is_live]:
            self._window.close(ticket)
        self._background.clear()
        self._job = self._job_work = None

    def _has_room(self, is_live: bool) -> bool:
        is_held_back = self._window.is_under_pressure and not is_live
        # Fresh writes may run a little ahead of the rate, so that a backfill never starves them.
        is_allowed = time.monotonic() >= self._allowed_at - (1 if is_live else 0)
        lane = self._live if is_live else self._background
        has_place = self._window.size(is_live) < (1 if is_held_back else _WINDOW)
        return is_allowed and has_place and len(lane) < _UNCOMMITTED_BATCHES

    def _dispatch(self, work: Work, batch: Batch, is_live: bool) -> None:
        if not work.items:
            return
        self._window.add(Ticket(batch, work.steps, work.items, work.context, is_live))
        if self.enrolment.max_rate and work.steps[-1] in DOCUMENT_STEPS:
            start = max(self._allowed_at, time.monotonic())
            self._allowed_at = start + len(work.items) / self.enrolment.max_rate

    def _on_reply(self, ticket: Ticket, reply: Json) -> bool:
        written = reply.get("written", [])
        for name, count in {
            "written": len(written),
            **{n: reply.get(n, 0) for n in _COUNTED},
        }.items():
            self.progress.totals[name] = self.progress.totals.get(name, 0) + count
        if len(ticket.steps) == 1 and ticket.steps[0] in DOCUMENT_STEPS:
            self._recent.append((time.monotonic(), len(ticket.items)))
        if ticket.steps[0] == "publish" and self._job:
            self._job["affected"] = {name: reply[name] for name in ("languages", "keys")}
        if ticket.steps[0] != "write":
            return True
        if reply["stamp"] != self.enrolment.stamp:
            self.adopt(self._state.enrolment(self.enrolment.source))
            return bool(reply["stamp"] == self.enrolment.stamp)
        if not self.enrolment.into:
            if len(self._echoes) > _MOST_ECHOES:
                self._echoes.clear()
            self._echoes.update(map(tuple, written))
        return True

    def _give_up(self, item: Any, reason: str) -> None:
        address = Address(*item[0])
        log.error(
            "gave up on a document",
            extra={"index": address.index, "id": address.id, "reason": reason},
        )
        give_up(IndexCorpus(self._state, self.enrolment), address, reason)
        self.progress.totals["failures"] = self.progress.totals.get("failures", 0) + 1
