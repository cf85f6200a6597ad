"""Fetch users' documents by id, in real time and in reads of bounded size.

Each function yields one entry of a multi-get for each target, in order; see replies.found.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from elasticsearch import Elasticsearch, NotFoundError

from indexer import exact_json
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.client.sizes import ReadSize

# What this process has learnt of the sizes, for each choice of fields and each index.
_read_sizes: defaultdict[tuple[tuple[str, ...], str], ReadSize] = defaultdict(ReadSize)


def read_versions(engine: Engine, targets: Sequence[Json]) -> list[Json]:
    """No field at all."""
    return list(engine.client.mget(docs=targets, source=False)["docs"]) if targets else []


def read_fields(engine: Engine, targets: Sequence[Json], fields: Sequence[str]) -> Iterator[Json]:
    """Only these fields. The engine spells their numbers anew, so never write them back."""
    return _read(engine.client, targets, tuple(fields))


def read_whole(engine: Engine, targets: Sequence[Json], has_vectors: bool) -> Iterator[Json]:
    """All of each document, with its numbers as they were spelled."""
    if has_vectors and engine.hides_vectors:
        return (_read_with_vectors(engine, target) for target in targets)
    return _read(engine.verbatim, targets, ())


def size_of(document: Json) -> int:
    return len(exact_json.dumps(document.get("_source")))


def _read(
    client: Elasticsearch, targets: Sequence[Json], fields: tuple[str, ...]
) -> Iterator[Json]:
    start = 0
    while start < len(targets):
        size = _read_sizes[fields, targets[start]["_index"]]
        part = targets[start : start + size.documents]
        documents = client.mget(docs=part, source_includes=fields or None)["docs"]
        if any(document.get("found") for document in documents):
            size.note(max(map(size_of, documents)))
        yield from documents
        start += len(part)


def _read_with_vectors(engine: Engine, target: Json) -> Json:
    """A multi-get has no way to ask for them."""
    try:
        reply = engine.verbatim.get(
            index=target["_index"],
            id=target["_id"],
            routing=target.get("routing"),
            source_exclude_vectors=False,
        )
    except NotFoundError:
        return {"found": False}
    return dict(reply.body)
