"""The index of small records: enrolments, their progress and summaries, and the lease."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from elasticsearch import ApiError, ConflictError, NotFoundError

import mappings
from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.store import upgrades
from indexer.engine.store.blobs import Blobs
from indexer.engine.store.digests import digest
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.fingerprints import with_fingerprints
from indexer.engine.store.indices import create_index
from indexer.engine.store.progress import Progress
from indexer.engine.store.summary import Summary
from indexer.engine.store.upgrades import STATE_VERSION
from indexer.errors import InputError
from indexer.formats import Format

Value = TypeVar("Value")
# In place of a version: the record must not exist yet, or it may be in any state.
NEW: Json = {"op_type": "create"}
ANY: Json = {}
_MOST_RECORDS = 10_000
_UNAVAILABLE = 503
_START_SECONDS = 5


@dataclass(frozen=True)
class Kind(Generic[Value]):
    """A kind of record. One that is listed by searching is refreshed when it is written."""

    name: str
    format: Format[Value]
    is_listed: bool = False


ENROLMENT = Kind(
    "enrolment", Format("the enrolment", STATE_VERSION, Enrolment, upgrades.ENROLMENT), True
)
PROGRESS = Kind("progress", Format("the progress", STATE_VERSION, Progress, upgrades.PROGRESS))
SUMMARY = Kind("summary", Format("a summary", STATE_VERSION, Summary), True)


@dataclass(frozen=True)
class Stored(Generic[Value]):
    """A record, and the version that a conditional write of it needs."""

    value: Value
    version: Json


class State:
    """All that one installation keeps in the engine, bar the term records."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.index = f"{engine.prefix}-state"
        self.blobs = Blobs(engine)

    def create(self) -> None:
        create_index(self.engine, self.index, mappings.load("state"))
        self.blobs.create()

    def get(self, kind: Kind[Value], name: str) -> Stored[Value] | None:
        try:
            found = _once_started(
                lambda: self.engine.client.get(index=self.index, id=_id(kind, name))
            )
        except NotFoundError:
            return None
        return Stored(_value(kind, found), replies.version_of(found))

    def put(
        self, kind: Kind[Value], name: str, value: Value, version: Json, **indexed: Any
    ) -> Json:
        """version is a Stored's, NEW or ANY. Raises ConflictError if it no longer holds."""
        record = {"format": STATE_VERSION, "kind": kind.name, "value": kind.format.dump(value)}
        written = self.engine.client.index(
            index=self.index,
            id=_id(kind, name),
            document=record | indexed,
            require_alias=True,
            refresh=kind.is_listed,
            **version,
        )
        return replies.version_of(written)

    def find(self, kind: Kind[Value], size: int = _MOST_RECORDS, **equal: object) -> list[Value]:
        """Latest generation first."""
        filters = [{"term": {name: value}} for name, value in {"kind": kind.name, **equal}.items()]
        body = {
            "query": {"bool": {"filter": filters}},
            "size": size,
            "sort": {"generation": "desc"},
        }
        reply = _once_started(
            lambda: replies.search_latest(self.engine, self.index, body, ignore_unavailable=True)
        )
        return [_value(kind, hit) for hit in replies.hits(reply)]

    def enrolments(self) -> list[Enrolment]:
        return sorted(self.find(ENROLMENT), key=lambda enrolment: enrolment.source)

    def enrolment(self, source: str) -> Enrolment:
        return self._enrolled(source).value

    def change(self, source: str, edit: Callable[[Enrolment], Enrolment]) -> Enrolment:
        """Edit an enrolment. edit runs again if someone else wrote first."""
        while True:
            stored = self._enrolled(source)
            changed = with_fingerprints(edit(stored.value), stored.value)
            try:
                self.put(ENROLMENT, source, changed, stored.version, owner=changed.token)
            except ConflictError:
                continue
            return changed

    def progress(self, enrolment: Enrolment) -> Progress:
        stored = self.get(PROGRESS, enrolment.token)
        return stored.value if stored else Progress(enrolment.requests)

    def summaries(self, enrolment: Enrolment, scope: str, size: int) -> list[Summary]:
        """Latest first."""
        return self.find(SUMMARY, size, owner=enrolment.token, scope=digest(scope))

    def put_summary(self, enrolment: Enrolment, summary: Summary) -> None:
        name = f"{enrolment.token}:{summary.generation}:{summary.scope}"
        self.put(
            SUMMARY,
            name,
            summary,
            ANY,
            owner=enrolment.token,
            scope=digest(summary.scope),
            generation=summary.generation,
        )

    def _enrolled(self, source: str) -> Stored[Enrolment]:
        if stored := self.get(ENROLMENT, source):
            return stored
        raise InputError(f"{source} is not enrolled: run kpindex setup {source} --fields ...")


def _id(kind: Kind[Any], name: str) -> str:
    return f"{kind.name}:{digest(name)}"


def _value(kind: Kind[Value], hit: Any) -> Value:
    source = hit["_source"]
    return kind.format.load(source.get("value"), source.get("format"))


def _once_started(read: Callable[[], Value]) -> Value:
    """An index that another process has just created takes a moment to answer."""
    deadline = time.monotonic() + _START_SECONDS
    while True:
        try:
            return read()
        except ApiError as error:
            if error.status_code != _UNAVAILABLE or time.monotonic() > deadline:
                raise
        time.sleep(0.1)
