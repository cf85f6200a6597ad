"""Our own indices: small versioned records, and immutable blobs in chunks."""

import base64
import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from elasticsearch import BadRequestError, ConflictError, NotFoundError

import mappings
from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.store.enrolment import Enrolment, digest
from indexer.errors import EngineError, FormatError, InputError

FORMAT = 1
_CHUNK = 2 * 2**20
_MOST_RECORDS = 10_000


@dataclass(frozen=True)
class Stored:
    """version is what a conditional write needs."""

    value: Json
    version: Json


def check_format(source: Json, what: str) -> Json:
    if source.get("format") != FORMAT:
        found = source.get("format")
        raise FormatError(f"{what} has format {found}, newer than ours; upgrade keyphrase-indexer")
    return source


def create_index(engine: Engine, alias: str, definition: Json) -> None:
    """Behind an alias, through which every write goes, so that none can create it again."""
    if engine.client.indices.exists_alias(name=alias):
        return
    try:
        aliases = {alias: {"is_hidden": True}}
        usable: Json = definition | {"settings": engine.usable(definition["settings"])}
        engine.client.indices.create(index=f"{alias}-v{FORMAT}", aliases=aliases, **usable)
    except BadRequestError as error:
        if error.error != "resource_already_exists_exception":
            raise


def delete_index(engine: Engine, alias: str) -> None:
    engine.client.indices.delete(index=f"{alias}-v{FORMAT}", ignore_unavailable=True)


class State:
    def __init__(self, engine: Engine) -> None:
        self.engine, self._client = engine, engine.client
        self.index, self.blob_index = f"{engine.prefix}-state", f"{engine.prefix}-blobs"

    def create(self) -> None:
        create_index(self.engine, self.index, mappings.load("state"))
        create_index(self.engine, self.blob_index, mappings.load("blobs"))

    def get(self, kind: str, name: str) -> Stored | None:
        try:
            found = self._client.get(index=self.index, id=f"{kind}:{digest(name)}")
        except NotFoundError:
            return None
        return Stored(
            check_format(found["_source"], f"the stored {kind}")["value"], version_of(found)
        )

    def put(self, kind: str, name: str, value: Json, version: Json, **indexed: object) -> Json:
        """version is a Stored's, NEW or ANY. Raises ConflictError if it no longer holds."""
        written = self._client.index(
            index=self.index,
            id=f"{kind}:{digest(name)}",
            document={"format": FORMAT, "kind": kind, "value": value, **indexed},
            require_alias=True,
            refresh=kind in ("enrolment", "summary"),
            **version,
        )
        return version_of(written)

    def find(self, kind: str, size: int = _MOST_RECORDS, **equal: object) -> list[Json]:
        """Latest generation first."""
        filters = [{"term": {name: value}} for name, value in {"kind": kind, **equal}.items()]
        body = {
            "query": {"bool": {"filter": filters}},
            "size": size,
            "sort": {"generation": "desc"},
        }
        reply = replies.search(self.engine, self.index, body, ignore_unavailable=True)
        return [
            check_format(hit["_source"], f"a stored {kind}")["value"] for hit in replies.hits(reply)
        ]

    def delete_where(self, index: str, query: Json) -> None:
        self._client.indices.refresh(index=index)
        reply = self._client.delete_by_query(
            index=index, query=query, conflicts="proceed", refresh=True
        )
        if failures := replies.complete(reply).get("failures"):
            raise EngineError(replies.reason(failures[0].get("cause")))

    def enrolments(self) -> list[Enrolment]:
        return sorted(map(Enrolment.from_json, self.find("enrolment")), key=lambda e: e.source)

    def enrolment(self, source: str) -> Enrolment:
        return Enrolment.from_json(self._enrolled(source).value)

    def change(self, source: str, edit: Callable[[Enrolment], Enrolment]) -> Enrolment:
        """edit runs again if someone else wrote first."""
        while True:
            stored = self._enrolled(source)
            changed = edit(Enrolment.from_json(stored.value))
            try:
                self.put(
                    "enrolment", source, changed.to_json(), stored.version, owner=changed.token
                )
                return changed
            except ConflictError:
                continue

    def _enrolled(self, source: str) -> Stored:
        if stored := self.get("enrolment", source):
            return stored
        raise InputError(f"{source} is not enrolled: run kpindex setup {source} --fields ...")

    def put_blob(self, name: str, data: bytes, owner: str) -> str:
        """The first chunk goes last, so a blob that can be opened is whole."""
        packed = zlib.compress(data, 1)
        starts = range(0, len(packed), _CHUNK)
        chunks: list[list[Json]] = [
            [
                {"index": {"_index": self.blob_index, "_id": f"{name}:{number}"}},
                {"format": FORMAT, "blob": name, "owner": owner, "chunks": len(starts)}
                | {"data": base64.b64encode(packed[start : start + _CHUNK]).decode()},
            ]
            for number, start in enumerate(starts)
        ]
        for part in chunks[1:], chunks[:1]:
            replies.raise_unless(replies.bulk(self.engine, part, require_alias=True))
        return name

    def has_blob(self, name: str) -> bool:
        return bool(self._client.exists(index=self.blob_index, id=f"{name}:0"))

    def blob(self, name: str) -> bytes:
        def chunk(number: int) -> Json:
            found = self._client.get(index=self.blob_index, id=f"{name}:{number}")
            return check_format(found["_source"], name)

        first = chunk(0)
        parts = [first, *map(chunk, range(1, first["chunks"]))]
        return zlib.decompress(b"".join(base64.b64decode(part["data"]) for part in parts))

    def delete_blobs(self, owner: str, kept: Collection[str] = ()) -> None:
        query = {"filter": {"term": {"owner": owner}}, "must_not": {"terms": {"blob": list(kept)}}}
        self.delete_where(self.blob_index, {"bool": query})


NEW: Json = {"op_type": "create"}
ANY: Json = {}


def version_of(reply: Any) -> Json:
    return {"if_seq_no": reply["_seq_no"], "if_primary_term": reply["_primary_term"]}
