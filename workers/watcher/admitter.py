"""Keep the indices that get an enrolment's tags admitted, as they come and change."""

import time
from dataclasses import replace

from elasticsearch import ApiError

from indexer.engine.client import replies
from indexer.engine.source import admission
from indexer.engine.source.indices import UserIndex
from indexer.engine.source.inspection import Inspection
from indexer.engine.source.mapping import has_copied_mapping
from indexer.engine.source.safety import update_refusal
from indexer.engine.store.problems import Problem, Trouble
from workers.watcher.ledger import Ledger

# An index that a write has just created is still mapping that write's fields, perhaps ours.
_NEW_INDEX_SECONDS = 1
_REFUSALS = (400, 403, 404)


class Admitter:
    """Gives each safe index our mappings and alias. waiting are those too new to be touched."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._engine = ledger, ledger.state.engine
        self._first_seen: dict[str, float] = {}
        self.waiting: set[str] = set()

    def admit_all(self, found: Inspection) -> dict[str, Problem]:
        """What the engine refused, by the uuid of the source index that is held up."""
        ledger = self._ledger
        refused: dict[str, Problem] = {}
        ledger.enrolment = admission.list_format_1_indices(ledger.state, ledger.enrolment)
        names = ledger.enrolment.names
        with_aliases = any(has_copied_mapping(index, names) for index in found.targets)
        self.waiting = set()
        for index in found.targets:
            served = [it.uuid for it in found.sources] if ledger.enrolment.into else [index.uuid]
            problems = [found.problems.get(uuid) for uuid in served]
            if all(it and it.trouble != Trouble.BY_QUERY_JOB for it in problems):
                continue
            is_held = any(uuid in ledger.progress.held for uuid in served)
            try:
                cause = self._admit(index, found, with_aliases, is_held)
            except ApiError as error:
                if error.status_code not in _REFUSALS:
                    raise
                cause = f"refused our mappings or our alias: {replies.describe(error)}"
            if cause:
                refused |= dict.fromkeys(served, Problem(Trouble.BLOCKED, f"{index.name} {cause}"))
        return refused

    def _admit(
        self, index: UserIndex, found: Inspection, with_aliases: bool, is_held: bool
    ) -> str | None:
        ledger, engine = self._ledger, self._engine
        if index.uuid not in ledger.enrolment.admitted:
            seen_at = self._first_seen.setdefault(index.uuid, time.monotonic())
            if time.monotonic() - seen_at < _NEW_INDEX_SECONDS:
                self.waiting.add(index.uuid)
                return None
            del self._first_seen[index.uuid]
            source = admission.forget_deleted(ledger.state, ledger.enrolment, found.targets).source
            new = admission.new_admission(engine, ledger.enrolment, index)
            ledger.enrolment = admission.record_admission(ledger.state, source, index.uuid, new)
        admitted = ledger.enrolment.admitted[index.uuid]
        if admitted.has_external_versions:
            self.waiting.add(index.uuid)  # the next inspection will refuse it
            return None
        admission.admit(engine, ledger.enrolment, index, with_aliases)
        if not is_held:
            return None
        if admitted.alias and not admission.behind_alias(engine, admitted.alias):
            # A snapshot restored under another name has brought our alias with it.
            with_alias = replace(index, aliases={admitted.alias: {}})
            ledger.enrolment = admission.renew_alias(ledger.state, ledger.enrolment, with_alias)
            admitted = ledger.enrolment.admitted[index.uuid]
        refusal = update_refusal(engine, admitted.alias or index.name, bool(admitted.alias))
        return refusal and f"refuses our updates ({refusal})"
