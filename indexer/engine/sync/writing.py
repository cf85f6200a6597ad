"""The one place that changes documents: conditionally, in bounded parts, and in our fields only.

An update is the gentlest write, but it respells numbers. A document with such a number is indexed
again whole instead, as it was sent, once we know that we have seen all of it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.client.reading import read_whole, size_of
from indexer.engine.client.sizes import in_parts
from indexer.engine.source.by_query import by_query_problems
from indexer.engine.source.indices import UserIndex
from indexer.engine.source.numbers import survives_update
from indexer.engine.source.safety import INTO, rewrite_danger, update_refusal
from indexer.engine.store.addresses import Address
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.sync.reading import revision_of
from indexer.engine.sync.targets import IndexTroubleError, Target
from indexer.errors import EngineError

_DROP_SCRIPT = "for (name in params.names) { ctx._source.remove(name) }"
_BAD_REQUEST = 400


@dataclass(frozen=True)
class Change:
    """Set some of our fields, or drop some, if the document is still at this revision.

    copy_version is for a write to our copy: None if there is no copy yet.
    """

    address: Address
    revision: str
    values: Json
    dropped: tuple[str, ...] = ()
    copy_version: Json | None = None


class Result(Enum):
    """What became of one change."""

    WRITTEN = auto()
    CONFLICT = auto()  # someone else wrote or deleted it first
    REFUSED = auto()  # for this document's sake


@dataclass(frozen=True)
class Written:
    """One change's result, with our write's _seq_no or the reason for refusing it."""

    address: Address
    result: Result
    seq_no: int = -1
    reason: str | None = None


@dataclass(frozen=True)
class _Operation:
    """A change as the lines of a bulk request. size is the whole document's, which it will cost."""

    address: Address
    lines: list[Json]
    size: int
    is_whole: bool = False


def write_in_place(engine: Engine, target: Target, changes: Sequence[Change]) -> Iterator[Written]:
    """Never an upsert. Raises IndexTroubleError, after the results so far."""
    _yield_to_jobs(engine, target)
    settled: list[Written] = []

    def operations() -> Iterator[_Operation]:
        for change, found in _unchanged(engine, target.index, target.name, changes, settled):
            if operation := _in_place(target, change, found):
                yield operation
            else:
                danger = rewrite_danger(target.index)
                reason = f"an update would respell a number, and indexing it {danger}; {INTO}"
                settled.append(Written(change.address, Result.REFUSED, reason=reason))

    for part in in_parts(operations(), lambda operation: operation.size):
        if any(operation.is_whole for operation in part):
            _require_updates(engine, target)
        _yield_to_jobs(engine, target)
        # A job that starts later must not find an old version of a document that we wrote.
        yield from _send(engine, target, part, refresh=target.index.refresh_seconds <= 1)
    yield from settled


def write_copies(
    engine: Engine, enrolment: Enrolment, source: UserIndex, copy: Target, changes: Sequence[Change]
) -> Iterator[Written]:
    """Each document of source, whole and with the changes' values, into our copy."""
    settled: list[Written] = []

    def operations() -> Iterator[_Operation]:
        for change, found in _unchanged(engine, source, source.name, changes, settled):
            place = enrolment.copy_target(change.address, copy.name) | {"require_alias": True}
            version = change.copy_version
            action = {"index": place | version} if version else {"create": place}
            found["_source"].pop("_inference_fields", None)  # the copy has no semantic_text
            yield _Operation(
                change.address, [action, found["_source"] | change.values], size_of(found)
            )

    for part in in_parts(operations(), lambda operation: operation.size):
        yield from _send(engine, copy, part)
    yield from settled


def _unchanged(
    engine: Engine, index: UserIndex, name: str, changes: Sequence[Change], others: list[Written]
) -> Iterator[tuple[Change, Json]]:
    """Each whole document that is still at its change's revision; the rest are added to others."""
    targets = [change.address.target(name) for change in changes]
    documents = read_whole(engine, targets, index.has_vectors)
    for change, found in zip(changes, documents, strict=True):
        if "error" in found:
            raise IndexTroubleError(replies.reason(found["error"]))
        if found["found"] and revision_of(found) == change.revision:
            yield change, found
        else:
            others.append(Written(change.address, Result.CONFLICT))


def _in_place(target: Target, change: Change, found: Json) -> _Operation | None:
    """None if no kind of write would leave the rest of the document as it is."""
    place = change.address.target(target.name) | replies.version_of(found)
    place["require_alias"] = target.is_alias
    source, size = found["_source"], size_of(found)
    can_update = survives_update(source)
    if can_update and not change.dropped:
        return _Operation(change.address, [{"update": place}, {"doc": change.values}], size)
    if not rewrite_danger(target.index):
        kept = {name: value for name, value in source.items() if name not in change.dropped}
        return _Operation(change.address, [{"index": place}, kept | change.values], size, True)
    if not can_update:
        return None
    # An update can drop a field only by a script, and those are refused beside semantic_text.
    body: Json = {"script": {"source": _DROP_SCRIPT, "params": {"names": change.dropped}}}
    if target.index.has_semantic_text:
        body = {"doc": dict.fromkeys(change.dropped)}
    return _Operation(change.address, [{"update": place}, body], size)


def _send(
    engine: Engine, target: Target, part: Sequence[_Operation], refresh: bool = False
) -> Iterator[Written]:
    lines = [operation.lines for operation in part]
    results = replies.bulk(engine, lines, pipeline="_none", refresh=refresh)
    if any(result["status"] == _BAD_REQUEST for result in results):
        _require_updates(engine, target)  # or else the documents are not to blame
    trouble = None
    for operation, result in zip(part, results, strict=True):
        address, error = operation.address, result.get("error")
        is_deleted = replies.error_type(error) == "document_missing_exception"
        if not error:
            yield Written(address, Result.WRITTEN, result.get("_seq_no", -1))
        elif result["status"] == replies.CONFLICT or is_deleted:
            yield Written(address, Result.CONFLICT)
        elif result["status"] in (_BAD_REQUEST, replies.TOO_LARGE):
            yield Written(address, Result.REFUSED, reason=f"refused: {replies.reason(error)}")
        else:
            trouble = result
    if trouble:
        is_blocked = replies.error_type(trouble["error"]) == "cluster_block_exception"
        is_overload = trouble["status"] == replies.TOO_MANY_REQUESTS and not is_blocked
        raise (EngineError if is_overload else IndexTroubleError)(replies.reason(trouble["error"]))


def _require_updates(engine: Engine, target: Target) -> None:
    if refusal := update_refusal(engine, target.name, target.is_alias):
        raise IndexTroubleError(refusal)


def _yield_to_jobs(engine: Engine, target: Target) -> None:
    for problem in by_query_problems(engine, [target.index]).values():
        raise IndexTroubleError(problem.message)
