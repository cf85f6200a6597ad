"""Load records into an index, for people with no writer yet."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from indexer import exact_json
from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.client.reading import read_whole
from indexer.engine.client.sizes import REQUEST_BYTES, in_parts
from indexer.engine.store.digests import digest

_MOST_A_BATCH = 1000
_ATTEMPTS = 8


@dataclass(frozen=True)
class Ingested:
    """What became of one record, and why if it was refused."""

    id: str
    result: Literal["loaded", "unchanged", "refused"]
    reason: str = ""


class _Named(NamedTuple):
    """A record with its id, and its size as JSON."""

    id: str
    body: Json
    size: int


def ingest(
    engine: Engine, index: str, records: Iterable[tuple[str | None, Json]], overwrite: bool
) -> Iterator[Ingested]:
    """records are (id, body). One with no id is named by its content."""
    action = "index" if overwrite else "create"
    least_size = REQUEST_BYTES // _MOST_A_BATCH
    for batch in in_parts(_named(records), lambda record: max(record.size, least_size)):
        operations = [[{action: {"_index": index, "_id": it.id}}, it.body] for it in batch]
        results = _send(engine, operations)
        clashes = [result for result in results if result["status"] == replies.CONFLICT]
        targets = [{"_index": result["_index"], "_id": result["_id"]} for result in clashes]
        existing = map(replies.found, read_whole(engine, targets, has_vectors=True))
        for record, result in zip(batch, results, strict=True):
            if result["status"] == replies.CONFLICT:
                yield _compared(record, next(existing))
            elif "error" in result:
                yield Ingested(record.id, "refused", replies.reason(result["error"]))
            else:
                yield Ingested(record.id, "loaded")
    engine.client.indices.refresh(index=index, ignore_unavailable=True)


def _named(records: Iterable[tuple[str | None, Json]]) -> Iterator[_Named]:
    seen: Counter[str] = Counter()
    for id, record in records:
        packed = exact_json.dumps(record)
        if id is None:
            content = digest(packed)
            seen[content] += 1
            id = f"{content}-{seen[content]}"
        yield _Named(id, {k: v for k, v in record.items() if k != "_id"}, len(packed))


def _compared(record: _Named, old: Json | None) -> Ingested:
    if old and all(old["_source"].get(name) == value for name, value in record.body.items()):
        return Ingested(record.id, "unchanged")
    return Ingested(record.id, "refused", "another document has this id; --overwrite replaces it")


def _send(engine: Engine, operations: list[list[Json]]) -> list[Json]:
    results = replies.bulk(engine, operations)
    for attempt in range(_ATTEMPTS):
        statuses = enumerate(result["status"] for result in results)
        refused = [at for at, status in statuses if status == replies.TOO_MANY_REQUESTS]
        if not refused:
            break
        time.sleep(0.25 * 2**attempt)
        again = replies.bulk(engine, [operations[at] for at in refused])
        for at, result in zip(refused, again, strict=True):
            results[at] = result
    return results
