"""All that setup checks before it changes anything."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from indexer.engine.client.dialect import Engine, Json
from indexer.engine.rebuild.schedule import next_rebuild
from indexer.engine.source.admission import alias_pattern, new_admission
from indexer.engine.source.by_query import by_query_problems
from indexer.engine.source.fields import exact_field
from indexer.engine.source.indices import UserIndex, source_indices, user_indices
from indexer.engine.source.inspection import Inspection, is_copy_of
from indexer.engine.source.ownership import rival_problem, shared_field
from indexer.engine.source.safety import (
    INTO,
    RENAME,
    reading_problem,
    update_refusal,
    writing_problem,
)
from indexer.engine.source.sampling import sample_documents
from indexer.engine.store.enrolment import AdmittedIndex, Enrolment
from indexer.engine.store.problems import Problem, Trouble
from indexer.engine.store.state import State
from indexer.engine.sync.documents import document_failure
from indexer.errors import InputError, UnsafeIndexError
from indexer.text.document import Document, values_at

_SAMPLE = 200
_SAMPLE_CHARACTERS = 4_000_000
_READING = ["read", "view_index_metadata"]
_TEXT_TYPES = (
    "text",
    "keyword",
    "match_only_text",
    "wildcard",
    "search_as_you_type",
    "semantic_text",
)


@dataclass(frozen=True)
class Survey:
    """What the checks found. admissions are the indices, by uuid, that can be written at once.

    waiting are those that are closed or read-only for now.
    """

    indices: list[UserIndex]
    admissions: dict[str, AdmittedIndex]
    waiting: list[Problem]
    documents: int
    sample: list[Document]


def check(state: State, enrolment: Enrolment) -> Survey:
    """Raises with the cause and the remedy. Changes nothing."""
    engine = state.engine
    _check_settings(engine, enrolment)
    indices = [it for it in user_indices(engine, enrolment.source) if it.name != enrolment.into]
    if not indices:
        raise InputError(
            f"there is no index {enrolment.source}: create it, or load files with kpindex ingest"
        )
    _check_privileges(engine, enrolment, indices)
    if enrolment.into:
        _check_copy(engine, enrolment)
    else:
        _check_overlap(state, enrolment, indices)
        by_query_problems(engine, indices)  # raises if we may not see the running jobs

    admissions: dict[str, AdmittedIndex] = {}
    waiting = []
    for index in indices:
        problem = reading_problem(index, enrolment)
        if not enrolment.into and not problem:
            admitted = enrolment.admitted.get(index.uuid) or new_admission(engine, enrolment, index)
            problem = _writing_problem(engine, enrolment, index, admitted)
            admissions |= {} if problem else {index.uuid: admitted}
        if problem and problem.trouble == Trouble.UNSAFE:
            raise UnsafeIndexError(problem.message)
        waiting += [problem] if problem else []
    if len(waiting) == len(indices) and not enrolment.token:
        raise UnsafeIndexError(waiting[0].message)

    view = Inspection(indices, [], {}).whole_view(engine, replace(enrolment, prepared=()))
    counted = [name for name in (enrolment.date_field, enrolment.group_field) if name]
    fields = [*enrolment.read_fields, *counted, *enrolment.names]
    sources, sample, room = [], [], _SAMPLE_CHARACTERS
    for found in sample_documents(view, _SAMPLE, fields):
        _check_document(found, enrolment, indices)
        sources.append(found.get("_source", {}))
        sample.append(enrolment.document(found["_id"], sources[-1]))
        room -= sum(len(passage.text) for passage in sample[-1].passages)
        if room < 0:
            break
    _check_fields(enrolment, indices, sources)
    return Survey(indices, admissions, waiting, view.count(), sample)


def _check_settings(engine: Engine, enrolment: Enrolment) -> None:
    if engine.is_serverless:
        raise UnsafeIndexError(
            "Elasticsearch Serverless cannot be enrolled, as it does not show an index's identity, "
            "shards or running jobs; kpindex tag --index can still read from it"
        )
    next_rebuild(enrolment.schedule, 0)
    read = [*enrolment.read_fields, enrolment.date_field, enrolment.group_field]
    roots = {field.partition(".")[0] for field in read if field}
    for name in enrolment.names:
        if not re.fullmatch(r"[^\W_]\w*", name) or enrolment.names.count(name) > 1:
            raise InputError(f"our three fields need distinct plain names, and {name!r} is not one")
        if name in roots:
            raise InputError(f"{name} would be both read and written; give our field another name")
    if enrolment.options.neighbours == "all":
        raise InputError("--neighbours all is for files; on an index give a number")


def _check_privileges(engine: Engine, enrolment: Enrolment, indices: Sequence[UserIndex]) -> None:
    """We go to each index by its own name too, so privileges on an alias are not enough."""
    on_source = [
        *_READING,
        *(["monitor", "maintenance"] if enrolment.into else ["index", "manage"]),
    ]
    names = [*enrolment.source.split(","), *(it.data_stream or it.name for it in indices)]
    if enrolment.into:
        ours = [enrolment.into, alias_pattern(engine, enrolment.into)]
    else:
        ours = []
        names += [alias_pattern(engine, it.name) for it in indices if not it.data_stream]
    needs = dict.fromkeys(names, on_source) | {
        name: ["all"] for name in [*ours, f"{engine.prefix}-*"]
    }
    if missing := engine.missing_privileges(needs, cluster=[] if enrolment.into else ["monitor"]):
        raise UnsafeIndexError(
            f"these privileges are missing: {', '.join(missing[:20])}; see docs/existing-cluster.md"
        )


def _check_copy(engine: Engine, enrolment: Enrolment) -> None:
    assert enrolment.into
    if not re.fullmatch(r"[^\sA-Z*,\\/?\"<>|#:_+-][^\sA-Z*,\\/?\"<>|#:]*", enrolment.into):
        raise InputError(f"--into takes the name of one new index, not {enrolment.into!r}")
    for index in user_indices(engine, enrolment.into):
        if not is_copy_of(index, enrolment):
            raise UnsafeIndexError(
                f"{enrolment.into} exists and is not our copy; choose a new name"
            )
        if problem := rival_problem(engine, enrolment, index):
            raise UnsafeIndexError(problem.message)


def _check_overlap(state: State, enrolment: Enrolment, indices: Sequence[UserIndex]) -> None:
    """An enrolment that has yet to claim an index will do so as soon as a watcher runs."""
    uuids = {index.uuid for index in indices}
    for other in state.enrolments():
        shared = set(other.names) & set(enrolment.names)
        if shared and other.token != enrolment.token and not other.into:
            for index in source_indices(state.engine, other):
                if index.uuid in uuids and index.uuid not in enrolment.admitted:
                    problem = shared_field(index, min(shared), state.engine.prefix)
                    raise UnsafeIndexError(problem.message)


def _writing_problem(
    engine: Engine, enrolment: Enrolment, index: UserIndex, admitted: AdmittedIndex
) -> Problem | None:
    knowing = replace(enrolment, admitted={index.uuid: admitted})
    if problem := rival_problem(engine, enrolment, index) or writing_problem(index, knowing):
        return problem
    if refusal := update_refusal(engine, index.name):
        message = (
            f"{index.name} refuses updates ({refusal}). Use credentials that see all its fields "
            f"and documents and may write them, or {INTO}"
        )
        return Problem(Trouble.UNSAFE, message)
    return None


def _check_document(found: Json, enrolment: Enrolment, indices: Sequence[UserIndex]) -> None:
    """Once an index is enrolled, such documents are listed one by one."""
    if enrolment.token:
        return
    failure, source = document_failure(found, enrolment), found.get("_source", {})
    is_mapped = any(enrolment.names.details in index.fields for index in indices)
    for name in enrolment.names:
        if source.get(name) and not source.get(enrolment.names.details) and not is_mapped:
            failure = f"it holds a value in {name} that is not ours; {RENAME}"
    if failure:
        raise UnsafeIndexError(f"document {found['_id']} cannot be tagged: {failure}")


def _check_fields(enrolment: Enrolment, indices: Sequence[UserIndex], sources: list[Json]) -> None:
    mapped = {path for index in indices for path in index.fields}
    texts = text_fields(indices, enrolment)
    counted = [enrolment.scope_field, enrolment.date_field, enrolment.group_field]
    for field in filter(None, [*enrolment.fields, enrolment.labels_field, *counted]):
        values = [value for source in sources for value in values_at(source, field)]
        if field in enrolment.fields:
            is_usable = field in texts or any(isinstance(value, str) for value in values)
            may_come = not texts
        else:
            is_usable, may_come = field in mapped or bool(values), True
        # An index that is still empty may get its fields by dynamic mapping.
        if not is_usable and (sources or field in mapped or not may_come):
            raise InputError(
                f"{enrolment.source} has no usable field {field}; "
                f"its text fields are {', '.join(texts[:15]) or 'none'}"
            )
        if field in counted:
            exact_field(indices, field)


def text_fields(indices: Sequence[UserIndex], enrolment: Enrolment) -> list[str]:
    """Those that a document can hold: neither multi-fields nor our own."""
    found = {path: definition for index in indices for path, definition in index.fields.items()}
    return [
        path
        for path, definition in found.items()
        if definition.get("type") in _TEXT_TYPES
        and "fields" not in found.get(path.rpartition(".")[0], {})
        and path.partition(".")[0] not in enrolment.names
    ]
