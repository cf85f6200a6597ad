"""How far each of a source's shards has got, from the engine's statistics."""

from collections.abc import Iterable
from dataclasses import dataclass

from elasticsearch import ApiError, NotFoundError

from indexer.engine.client.dialect import Engine, Json
from indexer.engine.store.addresses import shard_name

_NOT_OFFERED = (403, 405, 410)
_SHARD_FIELDS = (
    "routing.primary",
    "seq_no",
    "docs.count",
    "indexing.delete_total",
    "indexing.index_failed*",
    "commit.user_data.history_uuid",
)


@dataclass(frozen=True)
class Checkpoint:
    """One primary shard. Every write up to durable is on all its copies; none is beyond latest.

    history changes when its sequence numbers start over, as after a restore.
    """

    durable: int
    latest: int
    history: str
    documents: int
    deletes: int
    refused_writes: int


def read_checkpoints(engine: Engine, names: Iterable[str]) -> dict[str, Checkpoint] | None:
    """By shard, for those that are open and started. None if we may not ask."""
    checkpoints = {}
    paths = ["indices.*.uuid", *(f"indices.*.shards.*.{field}" for field in _SHARD_FIELDS)]
    for name in names:
        try:
            reply = engine.client.indices.stats(
                index=name,
                metric="indexing,docs",
                level="shards",
                filter_path=paths,
                forbid_closed_indices=False,
            )
        except NotFoundError:
            continue
        except ApiError as error:
            if error.status_code in _NOT_OFFERED:
                return None
            raise
        for index in (reply.body or {}).get("indices", {}).values():
            for number, copies in index.get("shards", {}).items():
                for copy in copies:
                    if copy["routing"]["primary"] and "seq_no" in copy and "commit" in copy:
                        checkpoints[shard_name(index["uuid"], int(number))] = _checkpoint(copy)
    return checkpoints


def _checkpoint(copy: Json) -> Checkpoint:
    indexing = copy["indexing"]
    refused = indexing.get("index_failed_due_to_version_conflict", indexing["index_failed"])
    return Checkpoint(
        durable=copy["seq_no"]["global_checkpoint"],
        latest=copy["seq_no"]["max_seq_no"],
        history=copy["commit"]["user_data"]["history_uuid"],
        documents=copy["docs"]["count"],
        deletes=indexing["delete_total"],
        refused_writes=refused,
    )
