"""Clean up after documents that were deleted or left the enrolment. Neither leaves a trace."""

from collections import defaultdict
from collections.abc import Sequence

from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine
from indexer.engine.client.reading import read_fields, read_versions
from indexer.engine.source.indices import UserIndex, View, source_indices
from indexer.engine.store.addresses import Address, Sighting
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.tags import read_details
from indexer.engine.store.term_index import TermIndex
from indexer.engine.sync.outcome import Outcome
from indexer.engine.sync.reading import seq_no_of
from indexer.engine.sync.stripping import strip
from indexer.engine.sync.targets import IndexTroubleError, open_target
from indexer.engine.sync.writing import Result

_MOST_HITS = 10_000


def sweep(engine: Engine, enrolment: Enrolment, addresses: Sequence[Address]) -> Outcome:
    """Drop the records and copies of those that are gone, and the tags of those that left."""
    outcome, records = Outcome(), TermIndex(engine, enrolment)
    sources = source_indices(engine, enrolment)
    enrolled = [index for index in sources if index.name not in enrolment.prepared]
    by_index = defaultdict(list)
    for address in addresses:
        by_index[address.uuid].append(address)
    for uuid, own in by_index.items():
        index = next((index for index in sources if index.uuid == uuid), None)
        if index and index.is_closed:
            continue
        view = index and View.of_index(engine, enrolment, index, enrolled)
        suspects = list(set(own) - _searchable(view, own).keys()) if view else own
        # Read first, so that a record is kept if a task writes it while we look.
        stale = records.get(suspects, [])
        try:
            gone = _gone(engine, enrolment, index, view, suspects) if index and view else set(own)
            if enrolment.into:
                _delete_copies(engine, enrolment, list(gone))
        except IndexTroubleError as trouble:
            outcome.hold(Sighting(own[0]), str(trouble))
            continue
        records.delete([record for record in stale if record.address in gone])
        outcome.swept += len(gone)
    return outcome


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
