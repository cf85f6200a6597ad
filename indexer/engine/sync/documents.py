"""Sync documents: bring their records and tags up to date. Doing it twice is harmless."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from indexer.engine.client import replies
from indexer.engine.client.dialect import Json
from indexer.engine.client.sizes import in_parts
from indexer.engine.source.indices import user_indices
from indexer.engine.source.mapping import contains
from indexer.engine.source.safety import INTO, RENAME
from indexer.engine.source.versions import is_external
from indexer.engine.store.addresses import Sighting
from indexer.engine.store.digests import digest
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.jobs import Step
from indexer.engine.store.records import Record
from indexer.engine.store.tags import read_details
from indexer.engine.sync.corpus import IndexCorpus
from indexer.engine.sync.edits import edited_values
from indexer.engine.sync.outcome import Outcome, OwnWrite
from indexer.engine.sync.reading import Current, read_current
from indexer.engine.sync.tag_values import TagValues, remembering, tag_values
from indexer.engine.sync.targets import IndexTroubleError, open_target
from indexer.engine.sync.writing import Change, Result, Written, write_copies, write_in_place
from indexer.errors import EngineError, FormatError

_ATTEMPTS = 3
_CHARACTERS_A_PART = 4_000_000


@dataclass(eq=False)
class _Item:
    """A document on its way through the steps. stored is its record as the engine has it."""

    current: Current
    stored: Record
    record: Record
    change: Change | None = None
    must_repeat: bool = False
    lost_its_record: bool = False


def sync(
    corpus: IndexCorpus, sightings: Sequence[Sighting], up_to: Step, only_unchanged: bool = False
) -> Outcome:
    """Do what is missing of analysing, scoring and writing.

    With only_unchanged, a document that changed since its sighting is left until the next.
    """
    outcome = Outcome()
    for _ in range(_ATTEMPTS):
        found = read_current(corpus, sightings, outcome)
        due = (current for current in found if _is_due(current, only_unchanged))
        sightings, lost_a_record = [], False
        for part in in_parts(due, _characters, _CHARACTERS_A_PART):
            items = _sync_part(corpus, part, up_to, outcome)
            sightings += [item.current.sighting for item in items if item.must_repeat]
            lost_a_record |= any(item.lost_its_record for item in items)
        if not sightings:
            break
    # A document that its writer keeps changing will be seen again. A record would not be.
    if lost_a_record:
        raise EngineError("other tasks keep writing the same term records")
    return outcome


def document_failure(found: Json, enrolment: Enrolment) -> str | None:
    """Why this document must be left alone. found has its versions, and our fields."""
    name = enrolment.names.details
    value = found.get("_source", {}).get(name)
    try:
        if value and not read_details(value):
            return f"it holds a value in {name} that is not ours; {RENAME}"
    except FormatError as error:
        return str(error)
    if not enrolment.into and is_external(found):
        return f"its writer seems to use external versions, which an update would disturb; {INTO}"
    return None


def _is_due(current: Current, only_unchanged: bool) -> bool:
    if current.record.gave_up and current.record.seq_no == current.seq_no:
        return False
    return not only_unchanged or current.sighting.seq_no in (None, current.seq_no)


def _characters(current: Current) -> int:
    return sum(len(passage.text) for passage in current.document.passages)


def _sync_part(
    corpus: IndexCorpus, part: list[Current], up_to: Step, outcome: Outcome
) -> list[_Item]:
    documents = corpus.without_boilerplate([current.document for current in part])
    part = [replace(it, document=document) for it, document in zip(part, documents, strict=True)]
    items = [_Item(current, current.record, _record_for(current)) for current in part]
    _analyse(corpus, items, outcome)
    if up_to != Step.ANALYSE:
        _rank(corpus, items, outcome)
    if up_to == Step.WRITE:
        for item in items:
            _choose_change(corpus, item)
    # The record goes first, so that it knows every value that we may have written.
    _store(corpus, items)
    if up_to == Step.WRITE:
        _write(corpus, [item for item in items if item.change and not item.must_repeat], outcome)
        _store(corpus, [item for item in items if not item.lost_its_record])
        new_failures = [item.record.failure and not item.current.record.failure for item in items]
        outcome.failures += sum(map(bool, new_failures))
    return items


def _record_for(current: Current) -> Record:
    """The stored record if it is of this text; else a new one, which keeps the tags' history."""
    old, omissions = current.record, current.document.boilerplate
    boilerplate = digest(*map(tuple, omissions)) if omissions else ""
    if old.text_read == (current.fingerprint, boilerplate) and not old.gave_up:
        return old
    return Record(
        current.address,
        current.seq_no,
        current.fingerprint,
        current.document.scope,
        written=old.written,
        edits=old.edits,
        boilerplate=boilerplate,
        version=old.version,
    )


def _analyse(corpus: IndexCorpus, items: list[_Item], outcome: Outcome) -> None:
    new = [item for item in items if not item.record.analysis]
    if not new:
        return
    documents = {item.record.text_read: item.current.document for item in new}
    is_costly = corpus.enrolment.options.wants_generator
    fingerprints = [fingerprint for fingerprint, _ in documents]
    done = corpus.records.analyses_like(fingerprints) if is_costly else {}
    missing = [key for key in documents if key not in done]
    analyses = corpus.pipeline.analyse([documents[key] for key in missing], [""] * len(missing))
    done.update(zip(missing, analyses, strict=True))
    outcome.analysed += len(missing)
    for item in new:
        analysis = replace(done[item.record.text_read], address=item.current.address.record_id)
        item.record = replace(item.record, analysis=analysis)


def _rank(corpus: IndexCorpus, items: list[_Item], outcome: Outcome) -> None:
    due = [
        (item, analysis)
        for item in items
        if (analysis := item.record.analysis)
        and item.record.ranked_with < corpus.snapshot.ranked_at(analysis.language)
    ]
    if not due:
        return
    documents = [item.current.document for item, _ in due]
    results = corpus.rank(documents, [analysis for _, analysis in due])
    outcome.ranked += len(due)
    for (item, _), ranked in zip(due, results, strict=True):
        item.record = replace(item.record, ranked=ranked, ranked_with=corpus.snapshot.generation)


def _choose_change(corpus: IndexCorpus, item: _Item) -> None:
    """Note people's edits, and give the item a change if its document's tags need one."""
    enrolment, current = corpus.enrolment, item.current
    names = enrolment.names
    held = current.tag_fields(enrolment)
    failure = document_failure(current.found, enrolment)
    if not failure and current.copy:
        failure = document_failure(current.copy, enrolment)
    if failure:
        item.record = replace(item.record, failure=failure)
        return
    details = read_details(held.get(names.details))
    if not details and (held.get(names.keyphrases) or held.get(names.facets)):
        # Lists that were copied without their details are ours if we would give the same.
        unedited = replace(item.record, edits={})
        written = remembering(unedited, tag_values(corpus, unedited), names).written
        item.record = replace(item.record, written=written)
    edits = edited_values(names, held, details, item.record)
    if edits != item.record.edits:
        item.record = replace(item.record, edits=edits)
    values = tag_values(corpus, item.record, current.revision)
    item.record = remembering(item.record, values, names)
    item.change = _change(enrolment, current, values)
    if not item.change:
        item.record = replace(item.record, failure=None)


def _change(enrolment: Enrolment, current: Current, values: TagValues) -> Change | None:
    admitted = enrolment.admitted.get(current.address.uuid)
    wanted = values.fields(enrolment.names, bool(admitted and admitted.hides_details))
    held = current.tag_fields(enrolment)
    # As an update merges objects, the details may hold more keys than we set.
    differing = {
        name: value for name, value in wanted.items() if not contains(held.get(name), value)
    }
    if not differing:
        return None
    if not enrolment.into:
        return Change(current.address, current.revision, differing)
    version = current.copy and replies.version_of(current.copy)
    return Change(current.address, current.revision, wanted, copy_version=version)


def _store(corpus: IndexCorpus, items: list[_Item]) -> None:
    def outline(record: Record) -> object:
        return record.text_read, record.ranked_with, record.failure, record.written, record.edits

    changed = [item for item in items if outline(item.record) != outline(item.stored)]
    stored = corpus.records.put([item.record for item in changed])
    for item, record in zip(changed, stored, strict=True):
        if record:
            item.stored = item.record = record
        else:
            item.must_repeat = item.lost_its_record = True


def _write(corpus: IndexCorpus, items: list[_Item], outcome: Outcome) -> None:
    def uuid_of(item: _Item) -> str:
        return item.current.address.uuid

    for _, group in groupby(sorted(items, key=uuid_of), uuid_of):
        waiting = {item.current.address: item for item in group}
        try:
            for written in _write_to_index(corpus, list(waiting.values())):
                _take_in(waiting.pop(written.address), written, outcome)
        except IndexTroubleError as trouble:
            for item in waiting.values():
                outcome.hold(item.current.sighting, str(trouble))


def _write_to_index(corpus: IndexCorpus, items: list[_Item]) -> Iterator[Written]:
    engine, enrolment = corpus.engine, corpus.enrolment
    address = items[0].current.address
    target = open_target(engine, enrolment, address.uuid)
    changes = [item.change for item in items if item.change]
    if not enrolment.into:
        return write_in_place(engine, target, changes)
    sources = [index for index in user_indices(engine, address.index) if index.uuid == address.uuid]
    if not sources:
        raise IndexTroubleError("it was deleted or created again")
    return write_copies(engine, enrolment, sources[0], target, changes)


def _take_in(item: _Item, written: Written, outcome: Outcome) -> None:
    if written.result is Result.CONFLICT:
        outcome.conflicts += 1
        item.must_repeat = True
        return
    if written.result is Result.WRITTEN:
        outcome.written.append(OwnWrite(written.address.uuid, written.address.id, written.seq_no))
    item.record = replace(item.record, failure=written.reason)
