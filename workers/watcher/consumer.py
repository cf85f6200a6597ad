"""Follow one enrolment with two cursors: live for fresh writes, and background for jobs."""

import logging
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from indexer.engine.admin.workload import is_same_history
from indexer.engine.store.addresses import Sighting, uuid_of
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.jobs import Step
from indexer.engine.store.problems import Problem, Trouble
from indexer.engine.store.state import State
from indexer.engine.sync.failures import give_up
from indexer.engine.tasks import Reply
from workers.watcher import cursors, scheduler
from workers.watcher.background import BackgroundCursor
from workers.watcher.dispatcher import Dispatcher, TaskInFlight
from workers.watcher.lanes import Lane, RateLimit
from workers.watcher.ledger import Ledger
from workers.watcher.live import LiveCursor
from workers.watcher.source_monitor import SourceMonitor

log = logging.getLogger("kpindex.watcher")

_RATE_SECONDS = 30


class Consumer:
    """Joins the source monitor, the scheduler, the two cursors and the dispatcher."""

    def __init__(self, state: State, enrolment: Enrolment) -> None:
        self.ledger = Ledger(state, enrolment)
        self._recent: deque[tuple[float, int]] = deque(maxlen=100)
        self._start()

    def _start(self) -> None:
        """From the progress as it stands, with nothing in flight."""
        self.dispatcher = Dispatcher(self._on_reply, self._give_up)
        self._monitor, limit = SourceMonitor(self.ledger), RateLimit()
        live, background = (Lane(self.dispatcher, limit, is_live) for is_live in (True, False))
        self._live = LiveCursor(self.ledger, self._monitor, live)
        self._background = BackgroundCursor(self.ledger, self._monitor, background)

    @property
    def is_busy(self) -> bool:
        has_work = self.dispatcher.tasks or self.ledger.progress.jobs
        return bool(has_work) and not self.ledger.enrolment.paused

    def observe(self, suspects_change: bool, holds_fresh_writes: bool) -> None:
        """Look at the source, read fresh writes, and schedule."""
        self._monitor.observe(suspects_change or bool(self.dispatcher.problems))
        if self._has_rewound():
            self._start()
            self._monitor.observe(suspects_change=True)
        self._follow_indices()
        if not holds_fresh_writes:
            self._live.read()
        self._live.lane.commit_finished()
        self.ledger.progress = scheduler.schedule(self.ledger.progress, self._monitor.observed())

    def work(self) -> None:
        """Take in finished tasks, move the cursors past them, and send more."""
        self.dispatcher.collect()
        self._live.lane.commit_finished()
        self._background.advance()
        self.dispatcher.send(self.ledger.enrolment)

    def save(self, problems: Sequence[Problem] = ()) -> None:
        """problems are those that the watcher's loop has met."""
        known = [*problems, *self.dispatcher.problems, *self._monitor.refusals.values()]
        shown = tuple(dict.fromkeys(it for it in known if it.trouble != Trouble.WAITING))
        self.ledger.progress = replace(self.ledger.progress, problems=shown, rate=self._rate())
        self.ledger.save()

    def _has_rewound(self) -> bool:
        """A restore gives a shard another history, in which its cursor means nothing."""
        progress, checkpoints = self.ledger.progress, self._monitor.checkpoints
        rewound = [s for s, it in checkpoints.items() if not is_same_history(progress, s, it)]
        if rewound:
            log.warning("history changed", extra={"index": self.ledger.enrolment.source})
            progress = cursors.without_shards(progress, rewound)
        histories = {shard: checkpoint.history for shard, checkpoint in checkpoints.items()}
        self.ledger.progress = replace(progress, histories=progress.histories | histories)
        return bool(rewound)

    def _follow_indices(self) -> None:
        ledger, sources = self.ledger, self._monitor.inspection.sources
        source = ledger.enrolment.source
        swapped_in = {index.name for index in sources if source in index.aliases}
        if swapped_in.intersection(ledger.enrolment.prepared):  # now the alias's filter holds
            ledger.enrolment = ledger.state.change(source, lambda now: replace(now, prepared=()))
        uuids = {index.uuid for index in sources}
        known = {*ledger.progress.cursors, *ledger.progress.histories}
        if gone := [shard for shard in known if uuid_of(shard) not in uuids]:
            self._live.forget(gone)
            ledger.progress = cursors.without_shards(ledger.progress, gone)
        held = {uuid: it for uuid, it in ledger.progress.held.items() if uuid in uuids}
        ledger.progress = replace(ledger.progress, held=held)

    def _on_reply(self, flight: TaskInFlight, reply: Reply) -> bool:
        ledger, outcome = self.ledger, reply.outcome
        counts = {
            "analysed": outcome.analysed,
            "ranked": outcome.ranked,
            "written": len(outcome.written),
            "conflicts": outcome.conflicts,
            "failures": outcome.failures,
            "swept": outcome.swept,
            "repaired": len(outcome.written) * flight.is_audit,
        }
        progress = cursors.with_totals(ledger.progress, counts)
        ledger.progress = cursors.with_held(progress, outcome.held, time.time())
        if flight.task.step.reads_text and not flight.later_steps and not flight.is_audit:
            self._recent.append((time.monotonic(), len(flight.task.sightings)))
        if flight.task.step != Step.WRITE:
            return True
        if reply.stamp != ledger.enrolment.stamp:
            ledger.reload_enrolment()
            return reply.stamp == ledger.enrolment.stamp
        if not ledger.enrolment.into:
            self._live.pass_over(outcome.written)
        return True

    def _give_up(self, sighting: Sighting, reason: str) -> None:
        ledger, address = self.ledger, sighting.address
        extra = {"index": address.index, "id": address.id, "reason": reason}
        log.error("gave up on a document", extra=extra)
        give_up(ledger.state.engine, ledger.enrolment, address, reason)
        ledger.progress = cursors.with_totals(ledger.progress, {"failures": 1})

    def _rate(self) -> float:
        """Documents a second, lately."""
        now = time.monotonic()
        recent = [(at, size) for at, size in self._recent if now - at < _RATE_SECONDS]
        if not recent or not self.is_busy:
            return 0
        return round(sum(size for _, size in recent) / max(now - recent[0][0], 1), 1)
