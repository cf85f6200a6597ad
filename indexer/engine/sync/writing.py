"""The one place that writes tags: conditionally in the user's index, or into our copy."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.source.safety import DOCUMENT_FORMAT, UserIndex, index_hazard, user_indices
from indexer.engine.store.enrolment import Address, Enrolment
from indexer.engine.store.records import Record
from indexer.engine.store.state import version_of
from indexer.engine.sync.corpus import IndexCorpus
from indexer.errors import EngineError

_RECHECK_SECONDS = 10
_checked: dict[tuple[str, str], tuple[float, UserIndex]] = {}


@dataclass(frozen=True)
class Current:
    """A document as just read, and under --into our copy of it, read just before."""

    address: Address
    found: Json
    copy: Json | None


def read_current(
    engine: Engine, enrolment: Enrolment, addresses: Sequence[Address]
) -> list[Current]:
    """Those that still exist. In this order of reading, a copy can never go back in time."""
    copies: list[Json | None] = [None] * len(addresses)
    if enrolment.into:
        copies = replies.get_many(engine, [copy_target(enrolment, a) for a in addresses])
    found = replies.get_many(engine, [address.target() for address in addresses])
    rows = zip(addresses, found, copies, strict=True)
    return [Current(address, document, copy) for address, document, copy in rows if document]


def copy_target(enrolment: Enrolment, address: Address, index: str | None = None) -> Json:
    """Ids are only unique within one index, so those from an alias take their index's name."""
    id = address.id if enrolment.plain_ids else f"{address.index}/{address.id}"
    return address._replace(id=id).target(index or enrolment.into)


def copy_alias(engine: Engine, enrolment: Enrolment) -> str:
    return enrolment.write_alias(engine.prefix, "copy")


def tag_fields(corpus: IndexCorpus, record: Record) -> Json:
    """Every key is always there, since an update merges objects; none holds a time."""
    assert record.ranked and record.analysis
    part, language = corpus.snapshot.scope(record.analysis.scope), record.ranked.language
    tags = corpus.postprocessor.tags(record.ranked.details, language, part.labels)
    details = {
        "format": DOCUMENT_FORMAT,
        "fingerprint": record.fingerprint,
        "language": language,
        "absent": [tag.text for tag in tags if not tag.present],
        "cut": record.ranked.was_cut,
    }
    if corpus.enrolment.into:
        details["copy_of"] = list(record.address)
    values = [tag.text for tag in tags], [t.text for t in tags if t.text in part.facet_set], details
    return dict(zip(corpus.enrolment.names, values, strict=True))


def write_tags(
    corpus: IndexCorpus, tagged: Sequence[tuple[Current, Record]]
) -> list[tuple[Current, Json]]:
    """The bulk result for each document whose tags differed. Never an upsert."""
    engine, enrolment = corpus.engine, corpus.enrolment
    changed, operations = [], []
    indices: dict[str, str] = {}
    for current, record in tagged:
        source, address, fields = (
            current.found["_source"],
            current.address,
            tag_fields(corpus, record),
        )
        if enrolment.into:
            if current.copy and current.copy["_source"] == source | fields:
                continue
            target = copy_target(enrolment, address, copy_alias(engine, enrolment))
            action = (
                {"index": target | version_of(current.copy)} if current.copy else {"create": target}
            )
            operations.append(
                [
                    {name: body | {"require_alias": True} for name, body in action.items()},
                    source | fields,
                ]
            )
        elif any(source.get(name) != value for name, value in fields.items()):
            if address.uuid not in indices:
                indices[address.uuid] = writable_name(engine, enrolment, address)
            target = address.target(indices[address.uuid]) | version_of(current.found)
            target["require_alias"] = target["_index"] != address.index
            operations.append([{"update": target}, {"doc": fields}])
        else:
            continue
        changed.append(current)
    return list(zip(changed, replies.bulk(engine, operations), strict=True))


def writable_name(engine: Engine, enrolment: Enrolment, address: Address) -> str:
    """Check the index again. One in a data stream can have no alias, so it is checked each time."""
    checked_at, index = _checked.get((enrolment.token, address.uuid), (0, None))
    if not index or index.in_data_stream or time.monotonic() - checked_at > _RECHECK_SECONDS:
        index = next(
            (i for i in user_indices(engine, address.index) if i.uuid == address.uuid), None
        )
        if not index:
            raise EngineError(f"{address.index} was deleted or created again")
        if hazard := index_hazard(index, enrolment, engine.prefix):
            raise EngineError(hazard)
        _checked[enrolment.token, address.uuid] = time.monotonic(), index
    return index.name if index.in_data_stream else enrolment.write_alias(engine.prefix, index.uuid)
