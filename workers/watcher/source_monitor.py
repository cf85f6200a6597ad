"""Watch an enrolment's source: which indices can be followed, and how far."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from indexer.engine.client import replies
from indexer.engine.source.admission import record_admission
from indexer.engine.source.changes import Changes, read_changes
from indexer.engine.source.checkpoints import Checkpoint, read_checkpoints
from indexer.engine.source.indices import UserIndex, View
from indexer.engine.source.inspection import Inspection, inspect
from indexer.engine.source.safety import external_versions
from indexer.engine.source.versions import survey_versions
from indexer.engine.store.addresses import Address, Sighting, Span, uuid_of
from indexer.engine.store.digests import digest
from indexer.engine.store.problems import Problem
from indexer.errors import EngineError
from workers.watcher.admitter import Admitter
from workers.watcher.ledger import Ledger
from workers.watcher.scheduler import Observed

_INSPECT_SECONDS, _HURRIED_INSPECT_SECONDS = 10, 1
_RECENT_SECONDS = 120


class SourceMonitor:
    """Reads the source's checkpoints each round, and inspects its indices now and then.

    visible gives, for each shard, a _seq_no up to which search shows every settled write.
    """

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._engine = ledger, ledger.state.engine
        self._admitter = Admitter(ledger)
        self.inspection = Inspection([], [], {})
        self.refusals: dict[str, Problem] = {}
        self.followed: dict[str, UserIndex] = {}
        self.checkpoints: dict[str, Checkpoint] = {}
        self.visible: dict[str, int] = {}
        self._must_scan = False
        self._deletions = ""
        self._earlier: deque[tuple[float, dict[str, Checkpoint]]] = deque()
        self._refreshed_at: dict[str, float] = {}
        self._inspected_at = float("-inf")
        self._listed: set[str] = set()

    def observe(self, suspects_change: bool) -> None:
        now, enrolment = time.monotonic(), self._ledger.enrolment
        listed = read_checkpoints(self._engine, [enrolment.source, *enrolment.prepared])
        held = self._ledger.progress.held.values()
        is_hurried = suspects_change or any(time.time() - it.since < _RECENT_SECONDS for it in held)
        patience = _HURRIED_INSPECT_SECONDS if is_hurried else _INSPECT_SECONDS
        is_changed = set(listed or ()) != self._listed or self._admitter.waiting
        if is_changed or now - self._inspected_at > patience:
            self._inspect(listed)
            self._listed, self._inspected_at = set(listed or ()), now
        indices = self.followed.values()
        self._must_scan = listed is None or not all(it.has_sequence_numbers for it in indices)
        self.checkpoints = {
            shard: checkpoint
            for shard, checkpoint in (listed or {}).items()
            if uuid_of(shard) in self.followed and not self._must_scan
        }
        self._follow_settled_writes(now)

    def observed(self) -> Observed:
        troubled = self.inspection.problems.keys() | self.refusals.keys()
        return Observed(
            now=time.time(),
            enrolment=self._ledger.enrolment,
            documents={shard: it.documents for shard, it in self.checkpoints.items()},
            writable=frozenset(self.followed.keys() - troubled),
            deletions=self._deletions,
            is_admitting=bool(self._admitter.waiting),
            must_scan=self._must_scan,
        )

    def view(self, uuid: str) -> View:
        return View.of_index(self._engine, self._ledger.enrolment, self.followed[uuid])

    def changes(self, shard: str, span: Span, size: int) -> Changes:
        """Raises if the documents show that their index must not be written."""
        changes = read_changes(self.view(uuid_of(shard)), shard, span, size)
        if changes.has_excess_versions:
            self._refuse_external_versions(uuid_of(shard))
        return changes

    def check_versions(self, uuid: str) -> None:
        """As changes does, over many more documents."""
        is_written = uuid in self._ledger.enrolment.admitted
        if is_written and survey_versions(self._engine, self.followed[uuid]).has_external_versions:
            self._refuse_external_versions(uuid)

    def settled_among(self, addresses: Sequence[Address]) -> list[Sighting]:
        """Those that have been still for --settle seconds. The live cursor will bring the rest."""
        settled = [Sighting(address) for address in addresses if address.uuid not in self.followed]
        for shard, last in self.visible.items():
            if ids := [address.id for address in addresses if address.uuid == uuid_of(shard)]:
                view, wanted = self.view(uuid_of(shard)), [{"ids": {"values": ids}}]
                settled += read_changes(view, shard, Span(-1, last), len(ids), wanted).sightings
        return settled

    def _refuse_external_versions(self, uuid: str) -> None:
        ledger = self._ledger
        admitted = ledger.enrolment.admitted.get(uuid)
        if admitted and not admitted.was_shrunk:
            marked = replace(admitted, has_external_versions=True)
            ledger.enrolment = record_admission(ledger.state, ledger.enrolment.source, uuid, marked)
            self._inspected_at = float("-inf")
            raise EngineError(external_versions(self.followed[uuid]).message)

    def _inspect(self, listed: dict[str, Checkpoint] | None) -> None:
        ledger = self._ledger
        self.inspection = inspect(self._engine, ledger.enrolment, listed, ledger.progress.held)
        self.refusals = self._admitter.admit_all(self.inspection)
        followed = self.inspection.followed
        self.followed = {k: v for k, v in followed.items() if k not in self._admitter.waiting}

    def _follow_settled_writes(self, now: float) -> None:
        """Reveal the checkpoints as they were --settle seconds ago."""
        settle = self._ledger.enrolment.settle
        self._earlier.append((now, self.checkpoints))
        while len(self._earlier) > 1 and now - self._earlier[1][0] >= settle:
            self._earlier.popleft()
        observed_at, then = self._earlier[0]
        durable = {shard: it.durable for shard, it in then.items() if shard in self.checkpoints}
        self.visible = {s: seen for s, seen in self.visible.items() if s in self.checkpoints}
        if now - observed_at >= settle:
            self._reveal(durable, now)
        if durable.items() <= self.visible.items():
            self._deletions = self._sign_of_deletions(then)

    def _reveal(self, durable: dict[str, int], now: float) -> None:
        """A checkpoint runs ahead of search until the next refresh."""
        for uuid, index in self.followed.items():
            own = {shard: seen for shard, seen in durable.items() if uuid_of(shard) == uuid}
            is_due = now - self._refreshed_at.get(uuid, float("-inf")) >= index.refresh_seconds
            if is_due and not own.items() <= self.visible.items():
                if not index.is_frozen:
                    replies.complete(self._engine.client.indices.refresh(index=index.name))
                self._refreshed_at[uuid] = now
                self.visible |= own

    def _sign_of_deletions(self, checkpoints: dict[str, Checkpoint]) -> str:
        enrolment, sources = self._ledger.enrolment, self.inspection.sources
        filters = [index.aliases.get(enrolment.source, {}).get("filter") for index in sources]
        # An update can take a document out of a filter, as a delete does.
        moves = sorted(self.visible.items()) if enrolment.query or any(filters) else ()
        deletes = sum(checkpoint.deletes for checkpoint in checkpoints.values())
        return digest([index.uuid for index in sources], deletes, filters, enrolment.query, moves)
