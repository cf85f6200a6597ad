"""Take our values out of documents again. What a person wrote in our fields stays."""

from collections.abc import Iterator, Sequence

from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine
from indexer.engine.client.reading import read_fields
from indexer.engine.source.versions import is_external
from indexer.engine.store.addresses import Address
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.tags import read_details
from indexer.engine.store.term_index import TermIndex
from indexer.engine.sync.edits import edited_values
from indexer.engine.sync.reading import revision_of
from indexer.engine.sync.targets import Target
from indexer.engine.sync.writing import Change, Written, write_in_place
from indexer.errors import FormatError


def strip(
    engine: Engine, enrolment: Enrolment, target: Target, addresses: Sequence[Address]
) -> Iterator[Written]:
    """A result for each document that held a value of ours."""
    changes = strippings(engine, enrolment, addresses)
    return write_in_place(engine, target, changes) if changes else iter(())


def strippings(engine: Engine, enrolment: Enrolment, addresses: Sequence[Address]) -> list[Change]:
    """The changes that strip would make. Only reads."""
    names, changes = enrolment.names, []
    records = TermIndex(engine, enrolment).get(addresses, ["written"])
    documents = read_fields(engine, [address.target() for address in addresses], names)
    for record, found in zip(records, map(replies.found, documents), strict=True):
        if not found or is_external(found):
            continue
        source = found.get("_source", {})
        try:
            details = read_details(source.get(names.details))
        except FormatError:
            continue
        theirs = {*edited_values(names, source, details, record)}
        if not details:
            theirs |= {names.details, *(name for name in names if not source.get(name))}
        if dropped := tuple(name for name in names if name in source and name not in theirs):
            changes.append(Change(record.address, revision_of(found), {}, dropped))
    return changes
