"""List the documents that were written to a shard, by their sequence numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from elasticsearch import helpers

from indexer.engine.client.dialect import Json
from indexer.engine.source.indices import UserIndex, View
from indexer.engine.source.versions import IN_ORDER_OF_WRITING, exceed_their_writes
from indexer.engine.store.addresses import Address, Sighting, Span, number_of, uuid_of
from indexer.errors import EngineError

_MOST_TIES = 1024  # the most shards that an index can have had


@dataclass(frozen=True)
class Changes:
    """Every document of a span's start, up to the _seq_no reached."""

    sightings: list[Sighting]
    reached: int
    has_excess_versions: bool


def within(span: Span) -> Json:
    return {"range": {"_seq_no": {"gt": span.after, "lte": span.last}}}


def read_changes(
    view: View, shard: str, span: Span, size: int, filters: Sequence[Json] = ()
) -> Changes:
    """About size documents. A shrunk shard repeats numbers, and those are never parted."""
    body = {"size": size + 1, **IN_ORDER_OF_WRITING}
    hits = view.latest([within(span), *filters], body, number_of(shard))
    reached = span.last
    if len(hits) > size:
        following = hits.pop()
        reached = hits[-1]["_seq_no"]
        if following["_seq_no"] == reached:
            tied = [within(Span(reached - 1, reached)), *filters]
            hits = [hit for hit in hits if hit["_seq_no"] < reached]
            hits += view.latest(tied, body | {"size": _MOST_TIES}, number_of(shard))
    return Changes([_sighting(hit, shard) for hit in hits], reached, exceed_their_writes(hits))


def latest_changes(view: View, shard: str, last: int, size: int) -> list[Sighting]:
    """The documents that were written last, of those up to this _seq_no."""
    body = {
        "size": size,
        "sort": {"_seq_no": {"order": "desc", "unmapped_type": "long"}},
        "seq_no_primary_term": True,
    }
    hits = view.latest([within(Span(-1, last))], body, number_of(shard))
    return [_sighting(hit, shard) for hit in hits]


def every_address(view: View, index: UserIndex) -> Iterator[Address]:
    """For an index whose sequence numbers we cannot follow."""
    body = {"query": view.query(), "_source": False}
    preference = view.engine.latest_copy()
    try:
        for hit in helpers.scan(
            view.engine.client, body, index=view.names, scroll="30m", preference=preference
        ):
            yield Address.of_hit(hit, index.uuid)
    except helpers.ScanError as error:
        raise EngineError(f"the engine answered in part: {error}") from error


def _sighting(hit: Json, shard: str) -> Sighting:
    return Sighting(Address.of_hit(hit, uuid_of(shard)), hit["_seq_no"])
