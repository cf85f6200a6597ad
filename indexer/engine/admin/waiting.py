"""Wait until the watcher has dealt with every earlier write, and then see for ourselves."""

import time
from collections.abc import Callable
from dataclasses import replace

from indexer.engine.admin.workload import is_same_history
from indexer.engine.client.replies import ENGINE_ERRORS, is_passing
from indexer.engine.source.changes import latest_changes, within
from indexer.engine.source.checkpoints import Checkpoint, read_checkpoints
from indexer.engine.source.indices import View
from indexer.engine.source.inspection import Inspection, inspect
from indexer.engine.source.tagged import TaggedIndex
from indexer.engine.store.addresses import Span, number_of, uuid_of
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.progress import Progress
from indexer.engine.store.state import State
from indexer.engine.store.tags import has_tags, read_details
from indexer.engine.store.term_index import FAILED, TermIndex
from indexer.engine.sync.corpus import IndexCorpus
from indexer.engine.sync.outcome import Outcome
from indexer.engine.sync.reading import read_current

_OWN_WRITE_SECONDS = 10
_COMPARED_DOCUMENTS = 1000


def wait_until_tagged(
    state: State,
    source: str,
    seconds: float,
    on_tick: Callable[[], None] = lambda: None,
    skips_troubled: bool = False,
) -> bool:
    """Whether, in time, every document written before this call was tagged or listed as failed.

    With skips_troubled, an index that is closed, blocked or unsafe is not waited for.
    """
    deadline = time.monotonic() + seconds
    wait = _Wait(state, source, skips_troubled)
    while True:
        try:
            if wait.is_over(deadline):
                return True
            on_tick()
        except ENGINE_ERRORS as error:
            if not is_passing(error):
                raise
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.25)


class _Wait:
    """Remembers how far each shard had got when the wait began."""

    def __init__(self, state: State, source: str, skips_troubled: bool) -> None:
        self._state, self._source, self._skips_troubled = state, source, skips_troubled
        enrolment = state.enrolment(source)
        self._goals = self._checkpoints(enrolment) or {}
        self._first_scan = state.progress(enrolment).scans + 2  # one may be under way
        self._has_asked_for_audit = False

    def is_over(self, deadline: float) -> bool:
        engine, enrolment = self._state.engine, self._state.enrolment(self._source)
        progress = self._state.progress(enrolment)
        if progress.awaited_jobs or progress.backlog or progress.answered != enrolment.requests:
            return False
        checkpoints = self._checkpoints(enrolment)
        found = inspect(engine, enrolment, checkpoints)
        is_troubled = progress.held or not found.sources or len(found.followed) < len(found.sources)
        if not enrolment.is_active or (is_troubled and not self._skips_troubled):
            return False
        is_scanned = checkpoints is None or not all(i.has_sequence_numbers for i in found.sources)
        if is_scanned and progress.scans < self._first_scan:
            return False
        followed = {
            shard: checkpoint
            for shard, checkpoint in ({} if is_scanned else checkpoints or {}).items()
            if uuid_of(shard) in found.followed
        }
        if not all(self._has_passed(progress, *item) for item in followed.items()):
            return False
        self._let_own_writes_pass(enrolment, followed, deadline)
        TaggedIndex(engine, enrolment).refresh()
        TermIndex(engine, enrolment).refresh()
        settled = {shard: progress.settled.get(shard, -1) for shard in followed}
        return self._skips_troubled or self._is_confirmed(enrolment, found, settled)

    def _checkpoints(self, enrolment: Enrolment) -> dict[str, Checkpoint] | None:
        return read_checkpoints(self._state.engine, [enrolment.source, *enrolment.prepared])

    def _has_passed(self, progress: Progress, shard: str, now: Checkpoint) -> bool:
        if shard not in self._goals or self._goals[shard].history != now.history:
            self._goals[shard] = now
        is_past_goal = progress.settled.get(shard, -1) >= self._goals[shard].latest
        return is_past_goal and is_same_history(progress, shard, now)

    def _let_own_writes_pass(
        self, enrolment: Enrolment, checkpoints: dict[str, Checkpoint], deadline: float
    ) -> None:
        """Until the live cursor has passed them, our own last writes count as pending."""
        deadline = min(deadline, time.monotonic() + _OWN_WRITE_SECONDS)
        while time.monotonic() < deadline:
            cursors = self._state.progress(enrolment).cursors
            if all(cursors.get(shard, -1) >= it.latest for shard, it in checkpoints.items()):
                return
            time.sleep(0.1)

    def _is_confirmed(
        self, enrolment: Enrolment, found: Inspection, settled: dict[str, int]
    ) -> bool:
        """Cursors are no proof. If a document belies them, ask once for a full audit."""
        corpus = IndexCorpus(self._state, enrolment)
        if not _has_untagged(corpus, found, settled) and not _has_stale(corpus, found, settled):
            return True
        if not self._has_asked_for_audit:
            self._has_asked_for_audit = True
            self._state.change(
                self._source, lambda now: replace(now, audits_asked=now.audits_asked + 1)
            )
        return False


def _has_untagged(corpus: IndexCorpus, found: Inspection, settled: dict[str, int]) -> bool:
    """Whether more of the settled documents lack tags than are listed as failed."""
    engine, enrolment = corpus.engine, corpus.enrolment
    if enrolment.into:
        return False
    is_untagged = {"bool": {"must_not": has_tags(enrolment.names)}}
    untagged = 0
    for shard, last in settled.items():
        view = View.of_index(engine, enrolment, found.followed[uuid_of(shard)])
        untagged += view.count([is_untagged, within(Span(-1, last))], number_of(shard))
    return untagged > corpus.records.count(FAILED)


def _has_stale(corpus: IndexCorpus, found: Inspection, settled: dict[str, int]) -> bool:
    """Whether any of the last written of the settled documents has tags for another text."""
    engine, enrolment = corpus.engine, corpus.enrolment
    for shard, last in settled.items():
        view = View.of_index(engine, enrolment, found.followed[uuid_of(shard)])
        sightings = latest_changes(view, shard, last, 1 + _COMPARED_DOCUMENTS // len(settled))
        for current in read_current(corpus, sightings, Outcome(), ["failure"]):
            if current.record.failure or current.seq_no != current.sighting.seq_no:
                continue
            details = read_details(current.tag_fields(enrolment).get(enrolment.names.details))
            if not details or details.fingerprint != current.fingerprint:
                return True
    return False
