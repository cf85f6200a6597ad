"""The background cursor, which works through an enrolment's jobs one at a time."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from indexer.engine.store.jobs import Audit, Job, Rebuild, RebuildStep, Sweep
from workers.watcher import cursors, scheduler
from workers.watcher.dispatcher import Batch
from workers.watcher.job_reader import JobReader, Stretch
from workers.watcher.lanes import Lane
from workers.watcher.ledger import Ledger
from workers.watcher.source_monitor import SourceMonitor

log = logging.getLogger("kpindex.watcher")


@dataclass
class _Running:
    """The job at work: as far as it is committed, and its stretches that are still to read."""

    job: Job
    stretches: Iterator[Stretch] | None
    started: float


class BackgroundCursor:
    """Runs the first job of the queue. One that is overtaken goes on later from where it got to."""

    def __init__(self, ledger: Ledger, monitor: SourceMonitor, lane: Lane) -> None:
        self._ledger, self._monitor, self.lane = ledger, monitor, lane
        self._running: _Running | None = None

    def advance(self) -> None:
        """Take in what is finished, and read more. A job with no task is done at once."""
        while True:
            self.lane.commit_finished()
            if self._running and not self.lane.batches:
                if self._running.stretches is None:
                    self._finish(self._running)
                elif not self._is_first(self._running):
                    self._running = None
            if not self._running and not self._start():
                return
            self._read()
            self.lane.commit_finished()
            if self.lane.batches or (self._running and self._running.stretches):
                return

    def _start(self) -> bool:
        if jobs := self._ledger.progress.jobs:
            started = time.monotonic()
            stretches = JobReader(self._ledger, self._monitor).read(jobs[0])
            self._running = _Running(jobs[0], stretches, started)
        return bool(jobs)

    def _read(self) -> None:
        running, enrolment = self._running, self._ledger.enrolment
        assert running
        is_gentle = isinstance(running.job, Sweep | Audit) or bool(self.lane.dispatcher.problems)
        while (
            running.stretches and self._is_first(running) and self.lane.room(enrolment, is_gentle)
        ):
            try:
                stretch = next(running.stretches, None)
            except Exception:
                # A reader cannot go on after an error. The next starts from the job's cursor.
                self.lane.abandon()
                self._running = None
                raise
            if stretch is None:
                running.stretches = None
            else:
                works = [stretch.work] if stretch.work else []
                self.lane.add(enrolment, works, partial(self._commit, running, stretch))

    def _commit(self, running: _Running, stretch: Stretch, batch: Batch) -> None:
        job = stretch.job
        for reply in batch.replies:
            if reply.affected and isinstance(job, RebuildStep):
                job = replace(job, affected=reply.affected)
        running.job = job
        progress = scheduler.advance(self._ledger.progress, job)
        self._ledger.progress = cursors.with_held(progress, stretch.held, time.time())

    def _finish(self, running: _Running) -> None:
        ledger, job = self._ledger, running.job
        is_routine = job.is_upkeep or isinstance(job, Rebuild)
        name = job.step if isinstance(job, RebuildStep) else job.kind
        extra = {"index": ledger.enrolment.source, "job": name}
        log.log(logging.DEBUG if is_routine else logging.INFO, "job done", extra=extra)
        ledger.reload_enrolment()
        observed, took = self._monitor.observed(), time.monotonic() - running.started
        progress = scheduler.finish(ledger.progress, job, observed, took)
        ledger.progress = scheduler.schedule(progress, observed)
        self._running = None
        ledger.save()  # the next job may delete what this one would need to run again

    def _is_first(self, running: _Running) -> bool:
        return self._ledger.progress.jobs[0].number == running.job.number
