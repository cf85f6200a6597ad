"""Bring documents' records and tags up to date. Doing it twice is harmless."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from indexer.engine.client import replies
from indexer.engine.client.dialect import Json
from indexer.engine.source.safety import document_hazard
from indexer.engine.store.enrolment import Address
from indexer.engine.store.records import Record
from indexer.engine.sync.corpus import IndexCorpus
from indexer.engine.sync.writing import Current, read_current, write_tags
from indexer.errors import EngineError
from indexer.text.document import Document

Stage = Literal["analyse", "score", "write"]
GAVE_UP = "gave up: "
_CONFLICT_ATTEMPTS = 3
_DOCUMENTS_FAULT = (400, 413)
# A document's size shows only once it is read, so each read is sized by the one before.
_FIRST_READ, _CHARACTERS_A_READ = 16, 4_000_000
_documents_a_read: dict[str, int] = {}


@dataclass
class Outcome:
    """written lists our own writes as (index uuid, id, _seq_no), for the watcher to pass over."""

    analysed: int = 0
    ranked: int = 0
    conflicts: int = 0
    failures: int = 0
    written: list[tuple[str, str, int]] = field(default_factory=list)


@dataclass
class _Item:
    current: Current
    document: Document
    record: Record
    stored: Record | None


def reconcile(
    corpus: IndexCorpus,
    addresses: Sequence[Address],
    up_to: Stage,
    seen_at: Mapping[Address, int] | None = None,
) -> Outcome:
    """A document that changed after its _seq_no in seen_at is left until it comes up again."""
    outcome, start, token = Outcome(), 0, corpus.enrolment.token
    while part := addresses[start : start + _documents_a_read.get(token, _FIRST_READ)]:
        _reconcile_part(corpus, part, up_to, seen_at or {}, outcome)
        start += len(part)
    return outcome


def _reconcile_part(
    corpus: IndexCorpus,
    addresses: Sequence[Address],
    up_to: Stage,
    seen_at: Mapping[Address, int],
    outcome: Outcome,
) -> None:
    for _ in range(_CONFLICT_ATTEMPTS):
        items = _read(corpus, addresses, seen_at)
        if characters := sum(len(p.text) for item in items for p in item.document.passages):
            _documents_a_read[corpus.enrolment.token] = (
                1 + _CHARACTERS_A_READ * len(items) // characters
            )
        _analyse(corpus, items, outcome)
        if up_to != "analyse":
            _rank(corpus, items, outcome)
        if up_to == "write":
            for item in items:
                hazard = document_hazard(item.current.found, corpus.enrolment)
                item.record = replace(item.record, failure=hazard)
        _store(corpus, items)
        addresses = _write(corpus, items, outcome) if up_to == "write" else []
        if not addresses:
            break


def _seq_no(found: Json) -> int | None:
    """None on an index that has sequence numbers disabled."""
    seq_no = found.get("_seq_no", -1)
    return seq_no if seq_no >= 0 else None


def _read(
    corpus: IndexCorpus, addresses: Sequence[Address], seen_at: Mapping[Address, int]
) -> list[_Item]:
    enrolment, items = corpus.enrolment, []
    existing = read_current(corpus.engine, enrolment, addresses)
    for current, stored in zip(
        existing, corpus.records.get([c.address for c in existing]), strict=True
    ):
        seq_no = _seq_no(current.found)
        is_poison = (
            stored and stored.seq_no == seq_no and (stored.failure or "").startswith(GAVE_UP)
        )
        if is_poison or seen_at.get(current.address, seq_no) != seq_no:
            continue
        document = enrolment.document(current.address.id, current.found["_source"])
        fingerprint = enrolment.fingerprint(document)
        is_same = stored and stored.fingerprint == fingerprint
        record = stored if stored and is_same else Record(current.address, seq_no, fingerprint)
        items.append(_Item(current, document, record, stored))
    return items


def _analyse(corpus: IndexCorpus, items: list[_Item], outcome: Outcome) -> None:
    new = [item for item in items if not item.record.analysis]
    is_costly = new and corpus.enrolment.options.wants_generator
    done = (
        corpus.records.analyses_like([item.record.fingerprint for item in new]) if is_costly else {}
    )
    fresh = {
        item.record.fingerprint: item.document
        for item in new
        if item.record.fingerprint not in done
    }
    done.update(zip(fresh, corpus.pipeline.analyse(list(fresh.values()), list(fresh)), strict=True))
    outcome.analysed += len(fresh)
    for item in new:
        analysis = replace(done[item.record.fingerprint], address=item.current.address.record_id)
        item.record = replace(item.record, analysis=analysis)


def _rank(corpus: IndexCorpus, items: list[_Item], outcome: Outcome) -> None:
    due = [
        (item, analysis)
        for item in items
        if (analysis := item.record.analysis)
        and item.record.ranked_with < corpus.snapshot.ranked_at(analysis.language)
    ]
    results = corpus.rank([item.document for item, _ in due], [analysis for _, analysis in due])
    outcome.ranked += len(due)
    for (item, _), ranked in zip(due, results, strict=True):
        item.record = replace(item.record, ranked=ranked, ranked_with=corpus.snapshot.generation)


def _store(corpus: IndexCorpus, items: list[_Item]) -> None:
    def summary(record: Record | None) -> object:
        return record and (record.fingerprint, record.ranked_with, record.failure)

    changed = [item for item in items if summary(item.record) != summary(item.stored)]
    for item in changed:
        seq_no = None if item.record.seq_no is None else item.current.found["_seq_no"]
        item.stored = item.record = replace(item.record, seq_no=seq_no)
    corpus.records.put([item.record for item in changed])


def _write(corpus: IndexCorpus, items: list[_Item], outcome: Outcome) -> list[Address]:
    """Returns the documents that a user wrote to first."""
    by_address = {item.current.address: item for item in items}
    conflicts, trouble = [], None
    safe = [(item.current, item.record) for item in items if not item.record.failure]
    for current, result in write_tags(corpus, safe):
        address, error = current.address, result.get("error")
        if not error:
            outcome.written.append((address.uuid, address.id, result.get("_seq_no", -1)))
        elif result["status"] == 409:
            conflicts.append(address)
        elif result["status"] in _DOCUMENTS_FAULT and "closed" not in error["type"]:
            item = by_address[address]
            item.record = replace(
                item.record, failure=f"the engine refused: {replies.reason(error)}"
            )
        elif error["type"] != "document_missing_exception":
            trouble = error
    _store(corpus, items)
    if trouble:
        raise EngineError(replies.reason(trouble))
    outcome.conflicts += len(conflicts)
    outcome.failures += sum(bool(item.record.failure) for item in items)
    return conflicts


def give_up(corpus: IndexCorpus, address: Address, reason: str) -> None:
    """Record a document that keeps failing. It is tried again when it changes, or on request."""
    (found,) = replies.get_many(corpus.engine, [address.target() | {"_source": False}])
    if found:
        failed = Record(address, _seq_no(found), failure=GAVE_UP + reason[:300])
        corpus.records.put([failed])


def forgive(corpus: IndexCorpus, addresses: Sequence[Address]) -> None:
    records = [record for record in corpus.records.get(addresses) if record]
    corpus.records.put([replace(record, failure=None) for record in records])
