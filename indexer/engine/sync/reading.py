"""Read what tagging needs of documents: their text, our fields in them, and their records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from indexer import exact_json
from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.client.reading import read_fields, read_whole
from indexer.engine.store.addresses import Address, Sighting
from indexer.engine.store.digests import digest
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.records import Record
from indexer.engine.sync.corpus import IndexCorpus
from indexer.engine.sync.outcome import Outcome
from indexer.text.document import Document


@dataclass(frozen=True)
class Current:
    """A document as just read, with its record and, under --into, our copy of it.

    Those two were read before it. So if they are unchanged when we write them, we cannot be
    replacing the work of a task that saw a later document.
    """

    sighting: Sighting
    found: Json  # its versions, and in _source our fields alone
    document: Document
    fingerprint: str
    revision: str
    record: Record
    copy: Json | None

    @property
    def address(self) -> Address:
        return self.sighting.address

    @property
    def seq_no(self) -> int | None:
        return seq_no_of(self.found)

    def tag_fields(self, enrolment: Enrolment) -> Json:
        """Our fields, from the document that holds the tags: this one, or its copy."""
        holder = self.copy if enrolment.into else self.found
        return dict((holder or {}).get("_source", {}))


def seq_no_of(found: Json) -> int | None:
    """None on an index that has sequence numbers disabled."""
    seq_no = found.get("_seq_no", -1)
    return seq_no if seq_no >= 0 else None


def revision_of(found: Json) -> str:
    """Changes whenever the document does. Without sequence numbers, found must be whole."""
    if seq_no_of(found) is None:
        return digest(exact_json.dumps(found.get("_source")))
    return f"{found['_primary_term']}/{found['_seq_no']}"


def read_current(
    corpus: IndexCorpus,
    sightings: Sequence[Sighting],
    outcome: Outcome,
    record_fields: Sequence[str] | None = None,
) -> Iterator[Current]:
    """Those that still exist. One whose index cannot be read is held in the outcome."""
    engine, enrolment = corpus.engine, corpus.enrolment
    addresses = [sighting.address for sighting in sightings]
    records = corpus.records.get(addresses, record_fields)
    copies = _read_copies(engine, enrolment, addresses)
    targets = [address.target() for address in addresses]
    documents = read_fields(engine, targets, [*enrolment.read_fields, *enrolment.names])
    for sighting, found, record, copy in zip(sightings, documents, records, copies, strict=True):
        if trouble := next(filter(replies.is_unreadable, (found, copy)), None):
            outcome.hold(sighting, replies.reason(trouble["error"]))
            continue
        if found.get("found") and seq_no_of(found) is None:
            (found,) = read_whole(engine, [sighting.address.target()], has_vectors=True)
        if not replies.found(found):
            continue
        source = found.get("_source", {})
        document = enrolment.document(sighting.address.id, source)
        ours = {name: source[name] for name in enrolment.names if name in source}
        yield Current(
            sighting=sighting,
            found=found | {"_source": ours},
            document=document,
            fingerprint=enrolment.fingerprint(document),
            revision=revision_of(found),
            record=record,
            copy=replies.found(copy),
        )


def _read_copies(engine: Engine, enrolment: Enrolment, addresses: Sequence[Address]) -> list[Json]:
    if not enrolment.into:
        return [{}] * len(addresses)
    targets = [enrolment.copy_target(address) for address in addresses]
    return list(read_fields(engine, targets, enrolment.names))
