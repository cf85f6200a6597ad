"""Notice changes in a user's indices, by each shard's sequence numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from elasticsearch import ApiError, NotFoundError, helpers

import mappings
from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.source.safety import UserIndex
from indexer.engine.store.enrolment import Address, Enrolment, FieldNames
from indexer.errors import EngineError

_NOT_OFFERED = (400, 403, 405, 410)
_SHARD_FIELDS = "routing.primary", "seq_no", "indexing.delete_total"


@dataclass(frozen=True)
class Checkpoints:
    """By "uuid/shard". Every write up to durable is on all copies; none is beyond latest."""

    durable: dict[str, int]
    latest: dict[str, int]
    deletes: int


def read_checkpoints(engine: Engine, enrolment: Enrolment) -> Checkpoints | None:
    """None where the engine does not offer _stats, as on Serverless."""
    durable, latest, deletes = {}, {}, 0
    paths = ["indices.*.uuid", *(f"indices.*.shards.*.{field}" for field in _SHARD_FIELDS)]
    for name in enrolment.source, *enrolment.prepared:
        try:
            reply = engine.client.indices.stats(
                index=name, metric="indexing", level="shards", filter_path=paths
            )
        except NotFoundError:
            continue
        except ApiError as error:
            if error.status_code in _NOT_OFFERED and "closed" not in error.error:
                return None
            raise
        for index in (reply.body or {}).get("indices", {}).values():
            for number, copies in index.get("shards", {}).items():
                for copy in copies:
                    if copy["routing"]["primary"] and "seq_no" in copy:
                        shard = f"{index['uuid']}/{number}"
                        durable[shard] = copy["seq_no"]["global_checkpoint"]
                        latest[shard] = copy["seq_no"]["max_seq_no"]
                        deletes += copy["indexing"]["delete_total"]
    return Checkpoints(durable, latest, deletes)


def _view(enrolment: Enrolment, index: str, filters: list[Json]) -> tuple[str, Json]:
    """Search through the enrolled name, so that an alias's filter holds."""
    name = index if index in enrolment.prepared else enrolment.source
    return name, {"bool": {"filter": [{"term": {"_index": index}}, *enrolment.filters, *filters]}}


def search_index(
    engine: Engine,
    enrolment: Enrolment,
    index: str,
    filters: list[Json],
    body: Json,
    **parameters: str,
) -> list[Json]:
    name, query = _view(enrolment, index, filters)
    body = {"query": query, "track_total_hits": False, **body}
    return replies.hits(replies.search(engine, name, body, **parameters))


def changes(
    engine: Engine,
    enrolment: Enrolment,
    index: UserIndex,
    shard: str,
    span: tuple[int, int],
    size: int,
) -> list[tuple[Address, int]]:
    """The first documents whose _seq_no is above span[0] and at most span[1]."""
    within = {"range": {"_seq_no": {"gt": span[0], "lte": span[1]}}}
    body = {"size": size, "sort": "_seq_no", "_source": False}
    preference = f"_shards:{shard.partition('/')[2]}"
    found = search_index(engine, enrolment, index.name, [within], body, preference=preference)
    return [(Address.of_hit(hit, index.uuid), hit["sort"][0]) for hit in found]


def every_address(engine: Engine, enrolment: Enrolment, index: UserIndex) -> Iterator[Address]:
    name, query = _view(enrolment, index.name, [])
    body = {"query": query, "_source": False}
    try:
        for hit in helpers.scan(engine.client, body, index=name, scroll="30m"):
            yield Address.of_hit(hit, index.uuid)
    except helpers.ScanError as error:
        raise EngineError(f"the engine answered in part: {error}") from error


def tag_mappings(names: FieldNames) -> Json:
    return dict(zip(names, mappings.load("tags").values(), strict=True))


def add_hidden_alias(engine: Engine, index: str, alias: str, replacing: Sequence[str] = ()) -> None:
    actions: list[Json] = [{"remove": {"index": index, "alias": old}} for old in replacing]
    actions.append({"add": {"index": index, "alias": alias, "is_hidden": True}})
    engine.client.indices.update_aliases(actions=actions)


def admit(engine: Engine, enrolment: Enrolment, index: UserIndex) -> None:
    """Add our mappings and our write alias, where they are missing."""
    if enrolment.into:
        return
    if not all(index.field(name) for name in enrolment.names):
        engine.client.indices.put_mapping(
            index=index.name, properties=tag_mappings(enrolment.names)
        )
    alias = enrolment.write_alias(engine.prefix, index.uuid)
    if not index.in_data_stream and alias not in index.aliases:
        add_hidden_alias(engine, index.name, alias)
    # An index made from another's definition carries that one's alias, which would block it.
    family = f"{enrolment.alias_family(engine.prefix)}{enrolment.token}-"
    for copied in index.aliases:
        if copied.startswith(family) and copied != alias:
            engine.client.indices.delete_alias(index=index.name, name=copied)
