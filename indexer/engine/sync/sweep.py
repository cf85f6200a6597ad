"""Drop the records, and the copies, of documents that are gone. A delete leaves no other trace."""

from collections import defaultdict
from collections.abc import Sequence

from indexer.engine.client import replies
from indexer.engine.source.changes import search_index
from indexer.engine.source.safety import user_indices
from indexer.engine.store.enrolment import Address
from indexer.engine.store.state import version_of
from indexer.engine.sync.corpus import IndexCorpus
from indexer.engine.sync.writing import copy_alias, copy_target


def sweep(corpus: IndexCorpus, records: Sequence[tuple[Address, int | None]]) -> int:
    engine, enrolment = corpus.engine, corpus.enrolment
    live = {index.uuid for index in user_indices(engine, enrolment.source, *enrolment.prepared)}
    ids = defaultdict(list)
    for address, _ in records:
        if address.uuid in live:
            ids[address.index, address.uuid].append(address.id)
    existing: set[Address] = set()
    for (index, uuid), wanted in ids.items():
        body = {"size": 10_000, "_source": False}
        found = search_index(engine, enrolment, index, [{"ids": {"values": wanted}}], body)
        existing.update(Address.of_hit(hit, uuid) for hit in found)
    gone = [(address, seq_no) for address, seq_no in records if address not in existing]
    if enrolment.into:
        _delete_copies(corpus, [address for address, _ in gone])
    corpus.records.delete(gone)
    return len(gone)


def _delete_copies(corpus: IndexCorpus, addresses: list[Address]) -> None:
    engine, enrolment = corpus.engine, corpus.enrolment
    targets = [copy_target(enrolment, a, copy_alias(engine, enrolment)) for a in addresses]
    copies = replies.get_many(engine, targets)
    operations = [
        [{"delete": target | version_of(copy)}]
        for address, target, copy in zip(addresses, targets, copies, strict=True)
        # A namesake from a re-created index may have taken its place.
        if copy and copy["_source"].get(enrolment.names.details, {}).get("copy_of") == list(address)
    ]
    replies.raise_unless(replies.bulk(engine, operations), 404, 409)
