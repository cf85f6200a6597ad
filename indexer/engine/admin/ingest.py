"""Load records into an index, for people with no writer yet."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from indexer import exact_json
from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.store.enrolment import digest

_BATCH = 1000
_ATTEMPTS = 8


def ingest(
    engine: Engine, index: str, records: Iterable[tuple[str | None, Json]], overwrite: bool
) -> Iterator[tuple[str, str]]:
    """Yields (id, "loaded", "unchanged" or why not). One with no id is named by its content."""
    seen: Counter[str] = Counter()

    def named(id: str | None, record: Json) -> tuple[str, Json]:
        if id is None:
            content = digest(exact_json.dumps(record))
            seen[content] += 1
            id = f"{content}-{seen[content]}"
        return id, {name: value for name, value in record.items() if name != "_id"}

    stream = (named(*record) for record in records)
    while batch := list(islice(stream, _BATCH)):
        action = "index" if overwrite else "create"
        results = _send(
            engine, [[{action: {"_index": index, "_id": id}}, body] for id, body in batch]
        )
        clashes = [{"_index": r["_index"], "_id": r["_id"]} for r in results if r["status"] == 409]
        existing = iter(replies.get_many(engine, clashes))
        for (id, body), result in zip(batch, results, strict=True):
            if result["status"] != 409:
                yield id, replies.reason(result["error"]) if "error" in result else "loaded"
            elif (old := next(existing)) and all(
                old["_source"].get(k) == v for k, v in body.items()
            ):
                yield id, "unchanged"
            else:
                yield id, "another document has this id; --overwrite replaces it"
    engine.client.indices.refresh(index=index, ignore_unavailable=True)


def _send(engine: Engine, operations: list[list[Json]]) -> list[Json]:
    results = replies.bulk(engine, operations)
    for attempt in range(_ATTEMPTS):
        refused = [at for at, result in enumerate(results) if result["status"] == 429]
        if not refused:
            break
        time.sleep(0.25 * 2**attempt)
        for at, result in zip(
            refused, replies.bulk(engine, [operations[at] for at in refused]), strict=True
        ):
            results[at] = result
    return results
