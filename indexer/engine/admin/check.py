"""kpindex check: try every kind of request that we make, in scratch indices."""

import contextlib
import re
import secrets
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from elasticsearch import AuthorizationException

from indexer.engine.admin import preflight
from indexer.engine.admin.knn_probe import native_knn_fault
from indexer.engine.admin.rehearsal import UNMAPPED_FIELD, Rehearsal
from indexer.engine.client.dialect import Engine
from indexer.engine.client.replies import ENGINE_ERRORS, describe
from indexer.engine.source.indices import UserIndex, user_indices
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.state import ENROLMENT, State
from indexer.errors import InputError, KpindexError
from indexer.tagging.options import Options

# Pipelines are left out on purpose: one could send our scratch documents to a real index.
_COPIED_SETTINGS = re.compile(
    r"index\.(analysis\.|similarity\.|mapping\.|sort\.|mode$|knn$|codec$|max_|replication\.type"
    r"|derived_source\.|disable_sequence_numbers|seq_no\.|refresh_interval)"
)
_DEFAULT_FIELDS = ("title", "body")
_PRIVILEGES = "give these credentials the role in docs/existing-cluster.md"


@dataclass(frozen=True)
class Finding:
    """One thing that was tried. detail is a failure's cause and remedy, or a remark."""

    name: str
    result: Literal["pass", "fail", "not tried"]
    detail: str = ""


def run_checks(
    state: State, index: str | None, fields: Sequence[str] | None
) -> Generator[Finding, None, None]:
    """With index, under its mappings and settings. The scratch indices always go again."""
    model, enrolment = None, Enrolment("", tuple(fields or _DEFAULT_FIELDS))
    if index:
        model, enrolment = _example(state, index, fields)
        yield _tried(f"{index} passes setup's checks", lambda: preflight.check(state, enrolment))
    scratch = State(replace(state.engine, prefix=f"{state.engine.prefix}-c{secrets.token_hex(3)}"))
    try:
        if not enrolment.into:
            yield from _rehearse(scratch, enrolment, model, "in place")
        yield from _rehearse(scratch, enrolment, model, "with --into")
        fault = native_knn_fault(scratch, replace(enrolment, token=secrets.token_hex(5)))
        remark = f"neighbours will be found by their terms, without native kNN ({fault})"
        yield Finding("nearest neighbours", "pass", remark if fault else "native kNN works")
    finally:
        _delete_scratch(scratch.engine)


def _example(state: State, name: str, fields: Sequence[str] | None) -> tuple[UserIndex, Enrolment]:
    """The newest index behind the name, and its enrolment or else a likely one."""
    if not (indices := user_indices(state.engine, name)):
        raise InputError(f"there is no index {name}")
    stored = state.get(ENROLMENT, name)
    enrolment = stored.value if stored else Enrolment(name, _DEFAULT_FIELDS)
    texts = preflight.text_fields(indices, enrolment)
    if not stored and not fields and texts:
        fields = [field for field in _DEFAULT_FIELDS if field in texts] or texts[:1]
    newest = max(indices, key=lambda index: int(index.settings.get("index.creation_date", 0)))
    return newest, replace(enrolment, fields=tuple(fields or enrolment.fields))


def _rehearse(
    scratch: State,
    like: Enrolment,
    model: UserIndex | None,
    mode: Literal["in place", "with --into"],
) -> Iterator[Finding]:
    is_copy = mode == "with --into"
    source = f"{scratch.engine.prefix}-{'original' if is_copy else 'documents'}"
    enrolment = Enrolment(
        source,
        like.fields,
        Options("fast", neighbours=5),
        names=like.names,
        into=f"{scratch.engine.prefix}-copy" if is_copy else None,
        date_field=like.date_field,
        group_field=like.group_field,
    )
    rehearsal = Rehearsal(scratch, enrolment)
    stages: dict[str, Callable[[], object]] = {
        "create a scratch index": lambda: _create_like(scratch.engine, source, model),
        "load documents": rehearsal.load,
        "set up and curate": rehearsal.enrol,
        "follow changes": rehearsal.follow,
        "analyse, find neighbours and rebuild": rehearsal.rebuild,
        "write tags, and change nothing else": rehearsal.write,
        "summarise and search": rehearsal.search,
        "sweep a deleted document": rehearsal.sweep,
        "remove, and leave the documents as they were": rehearsal.remove,
    }
    has_failed = False
    for name, stage in stages.items():
        if has_failed:
            yield Finding(f"{mode}: {name}", "not tried")
            continue
        finding = _tried(f"{mode}: {name}", stage)
        has_failed = finding.result == "fail"
        yield finding


def _tried(name: str, stage: Callable[[], object]) -> Finding:
    try:
        stage()
    except AuthorizationException as error:
        return Finding(name, "fail", f"{describe(error)}; {_PRIVILEGES}")
    except KpindexError as error:
        return Finding(name, "fail", describe(error))
    except ENGINE_ERRORS as error:
        remedy = "if the cluster is healthy, it does not support this request: do not enrol here"
        return Finding(name, "fail", f"{describe(error)}; {remedy}")
    return Finding(name, "pass")


def _create_like(engine: Engine, name: str, model: UserIndex | None) -> None:
    mapping = dict(model.mapping) if model else {}
    mapping.pop("_data_stream_timestamp", None)
    unmapped = {UNMAPPED_FIELD: {"type": "object", "enabled": False}}
    mapping["properties"] = mapping.get("properties", {}) | unmapped
    theirs = model.settings if model else {}
    settings = {name: value for name, value in theirs.items() if _COPIED_SETTINGS.match(name)}
    settings |= {"index.hidden": True, "index.number_of_shards": 2, "index.number_of_replicas": 0}
    engine.client.indices.create(index=name, mappings=mapping, settings=settings)


def _delete_scratch(engine: Engine) -> None:
    """By name, as a cluster may forbid deleting by a pattern."""
    with contextlib.suppress(AuthorizationException):  # then none was created either
        for name in engine.client.indices.get(index=f"{engine.prefix}-*", expand_wildcards="all"):
            engine.client.indices.delete(index=name, ignore_unavailable=True)
