"""Clean up after documents that were deleted or left the enrolment. Neither leaves a trace."""

from collections import defaultdict
from collections.abc import Sequence

from elasticsearch import ApiError

from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine
from indexer.engine.client.reading import read_fields, read_versions
from indexer.engine.source.indices import UserIndex, View, source_indices
from indexer.engine.store.addresses import BEYOND_EVERY_WRITE, Address
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.tags import read_details
from indexer.engine.store.term_index import TermIndex
from indexer.engine.sync.outcome import HeldBack, Outcome
from indexer.engine.sync.reading import seq_no_of
from indexer.engine.sync.stripping import strip
from indexer.engine.sync.targets import IndexTroubleError, open_target
from indexer.engine.sync.writing import Result
from indexer.errors import EngineError

_MOST_HITS = 10_000


def sweep(engine: Engine, enrolment: Enrolment, addresses: Sequence[Address]) -> Outcome:
    """Drop the records and copies of those that are gone, and the tags of those that left."""
    outcome = Outcome()
    sources = {index.uuid: index for index in source_indices(engine, enrolment)}
    by_index = defaultdict(list)
    for address in addresses:
        by_index[address.uuid].append(address)
    for uuid, own in by_index.items():
        try:
            outcome.swept += _sweep_index(engine, enrolment, sources.get(uuid), own)
        except (IndexTroubleError, ApiError, EngineError) as trouble:
            # No write is owed, but the sweep will start again once the index is well.
            outcome.held[uuid] = HeldBack(BEYOND_EVERY_WRITE, replies.describe(trouble))
    return outcome


def _sweep_index(
    engine: Engine, enrolment: Enrolment, index: UserIndex | None, addresses: list[Address]
) -> int:
    """index is None if it was deleted, or has left the enrolled alias."""
    records = TermIndex(engine, enrolment)
    suspects = set(addresses)
    if index:
        view = View.of_index(engine, enrolment, index)
        suspects -= _searchable(view, addresses).keys()
    # Read first, so that a record is kept if a task writes it while we look.
    stale = records.get(list(suspects), [])
    gone = _gone(engine, enrolment, index, view, list(suspects)) if index else suspects
    if enrolment.into:
        _delete_copies(engine, enrolment, list(gone))
    records.delete([record for record in stale if record.address in gone])
    return len(gone)


def _searchable(view: View, addresses: Sequence[Address]) -> dict[Address, int | None]:
    """Those of one index that a search shows, with the _seq_no at which it shows them."""
    if not addresses:
        return {}
    ids = {"ids": {"values": [address.id for address in addresses]}}
    hits = view.latest([ids], {"size": _MOST_HITS, "seq_no_primary_term": True})
    return {Address.of_hit(hit, addresses[0].uuid): seq_no_of(hit) for hit in hits}


def _gone(
    engine: Engine, enrolment: Enrolment, index: UserIndex, view: View, suspects: list[Address]
) -> set[Address]:
    """A search misses a document that was deleted, one that left, and one that is too new."""
    documents = read_versions(engine, [address.target() for address in suspects])
    existing = {
        address: seq_no_of(document)
        for address, document in zip(suspects, documents, strict=True)
        if replies.found(document)
    }
    unfiltered = _searchable(View(engine, [index.name], []), list(existing))
    refreshed = {
        address for address, seq_no in existing.items() if unfiltered.get(address, -1) == seq_no
    }
    left = refreshed - _searchable(view, list(existing)).keys()
    if left and not enrolment.into:
        # Or else their tags would grow stale.
        target = open_target(engine, enrolment, index.uuid)
        for written in strip(engine, enrolment, target, list(left)):
            if written.result is Result.CONFLICT:
                left.remove(written.address)
    return (set(suspects) - existing.keys()) | left


def _delete_copies(engine: Engine, enrolment: Enrolment, addresses: list[Address]) -> None:
    if not addresses:
        return
    alias, details_field = open_target(engine, enrolment, "").name, enrolment.names.details
    targets = [enrolment.copy_target(address, alias) for address in addresses]
    copies = map(replies.found, read_fields(engine, targets, [details_field]))
    operations = []
    for address, target, copy in zip(addresses, targets, copies, strict=True):
        details = copy and read_details(copy["_source"].get(details_field))
        # A namesake from a re-created index may have taken its place.
        if copy and details and details.copy_of == address:
            operations.append([{"delete": target | replies.version_of(copy)}])
    replies.raise_unless(replies.bulk(engine, operations), replies.NOT_FOUND, replies.CONFLICT)
