"""Large values that never change, stored in chunks: snapshots, statistics, rules and models."""

import base64
import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import mappings
from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.client.sizes import in_parts
from indexer.engine.store.indices import create_index, delete_where
from indexer.engine.store.upgrades import BLOB_VERSION
from indexer.errors import EngineError
from indexer.formats import Format

# Small, since the engine's heap is slow to get back the room of large values.
_CHUNK_BYTES = 128 * 2**10


@dataclass(frozen=True)
class _Chunk:
    """A part of a compressed blob, in base 64. chunks is how many parts it has."""

    blob: str
    owner: str
    chunks: int
    data: str


_CHUNK = Format("a stored blob", BLOB_VERSION, _Chunk)


@dataclass(frozen=True)
class Blob:
    """A blob's bytes, and the format version that they were written under."""

    data: bytes
    version: int


class Blobs:
    """The index of blobs. Each has a name, and an owner by which it is deleted."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.index = f"{engine.prefix}-blobs"

    def create(self) -> None:
        create_index(self._engine, self.index, mappings.load("blobs"))

    def put(self, name: str, data: bytes, owner: str) -> str:
        """The first chunk goes last, so a blob that can be opened is whole."""
        packed = zlib.compress(data, 1)
        starts = range(0, len(packed), _CHUNK_BYTES)

        def operation(number: int) -> list[Json]:
            part = packed[starts[number] : starts[number] + _CHUNK_BYTES]
            chunk = _Chunk(name, owner, len(starts), base64.b64encode(part).decode())
            action = {"index": {"_index": self.index, "_id": f"{name}:{number}"}}
            return [action, {"format": BLOB_VERSION, **_CHUNK.dump(chunk)}]

        for numbers in range(1, len(starts)), [0]:
            results = replies.bulk(self._engine, map(operation, numbers), require_alias=True)
            replies.raise_unless(results)
        return name

    def has(self, name: str) -> bool:
        """False too while a new index has yet to start, when storing the blob is harmless."""
        target = {"_index": self.index, "_id": f"{name}:0"}
        (first,) = self._engine.client.mget(docs=[target], source=False)["docs"]
        return bool(first.get("found"))

    def get(self, name: str) -> Blob:
        ((first, version),) = self._chunks(name, [0])
        chunks = [first]
        for numbers in in_parts(range(1, first.chunks), lambda _: len(first.data)):
            chunks += [chunk for chunk, _ in self._chunks(name, numbers)]
        packed = b"".join(base64.b64decode(chunk.data) for chunk in chunks)
        return Blob(zlib.decompress(packed), version)

    def delete(self, owner: str, kept: Collection[str] = ()) -> None:
        query = {"filter": {"term": {"owner": owner}}, "must_not": {"terms": {"blob": list(kept)}}}
        delete_where(self._engine, self.index, {"bool": query})

    def _chunks(self, name: str, numbers: Sequence[int]) -> Iterator[tuple[_Chunk, int]]:
        """Each with its format version."""
        ids = [f"{name}:{number}" for number in numbers]
        for found in map(
            replies.found, self._engine.client.mget(index=self.index, ids=ids)["docs"]
        ):
            if not found:
                raise EngineError(f"the stored blob {name} is gone")
            version = found["_source"].pop("format", None)
            yield _CHUNK.load(found["_source"], version), version
