"""Documents that could not be tagged: recording them, listing them and clearing them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine
from indexer.engine.client.reading import read_versions
from indexer.engine.store.addresses import Address
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.term_index import FAILED, TermIndex
from indexer.engine.sync.reading import seq_no_of
from indexer.errors import EngineError

_LISTED = 100


@dataclass(frozen=True)
class Failure:
    """One document that is not tagged, and why."""

    index: str
    id: str
    reason: str


def give_up(engine: Engine, enrolment: Enrolment, address: Address, reason: str) -> None:
    """Record a document that keeps failing. It is tried again when it changes, or on request."""
    records = TermIndex(engine, enrolment)
    (record,) = records.get([address])
    if found := replies.found(*read_versions(engine, [address.target()])):
        failure = f"gave up: {reason[:300]}"
        failed = replace(record, seq_no=seq_no_of(found), failure=failure, gave_up=True)
        if not all(records.put([failed])):
            raise EngineError("another task wrote the same term record")


def clear_failures(engine: Engine, enrolment: Enrolment, addresses: Sequence[Address]) -> None:
    records = TermIndex(engine, enrolment)
    failed = [record for record in records.get(addresses) if record.failure]
    records.put([replace(record, failure=None, gave_up=False) for record in failed])


def list_failures(engine: Engine, enrolment: Enrolment) -> tuple[int, list[Failure]]:
    """How many there are, and the first ones. A document that was just deleted is not one."""
    records = TermIndex(engine, enrolment)
    count = records.count(FAILED)
    listed = records.find({"query": FAILED, "size": _LISTED}, ["failure"]) if count else []
    documents = read_versions(engine, [record.address.target() for record in listed])
    failures = [
        Failure(record.address.index, record.address.id, record.failure or "")
        for record, document in zip(listed, documents, strict=True)
        if document.get("found") or replies.is_unreadable(document)
    ]
    return count - len(listed) + len(failures), failures
