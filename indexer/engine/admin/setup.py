"""Check an index, then enrol it. Nothing changes until every check has passed."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from indexer import exact_json
from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.rebuild.schedule import next_rebuild
from indexer.engine.source.changes import add_hidden_alias, admit, tag_mappings
from indexer.engine.source.fields import exact_field
from indexer.engine.source.safety import UserIndex, document_hazard, index_hazard, user_indices
from indexer.engine.source.sampling import sample_hits
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.models import with_models
from indexer.engine.store.progress import Progress
from indexer.engine.store.records import TermIndex
from indexer.engine.store.state import NEW, State
from indexer.engine.sync.writing import copy_alias
from indexer.errors import InputError, UnsafeIndexError
from indexer.tagging.model import Model
from indexer.text.document import Document, values_at

_SAMPLE = 200
_COPIED_SETTINGS = re.compile(
    r"index\.(analysis\.|similarity\.|mapping\.(total|nested|depth|ignore_malformed)|knn$|max_\w+_diff|number_of_shards)"
)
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
    indices: list[UserIndex]
    documents: int
    sample: list[Document]
    source_bytes: float
    left_alone: list[str]


def check(state: State, enrolment: Enrolment) -> Survey:
    """Raises with the cause and the remedy. Only reads."""
    engine, source = state.engine, enrolment.source
    _check_settings(enrolment)
    writing = ["maintenance"] if enrolment.into else ["index", "manage"]
    needs = {source: ["read", "view_index_metadata", *writing], f"{engine.prefix}-*": ["all"]}
    if missing := engine.missing_privileges(
        needs | ({enrolment.into: ["all"]} if enrolment.into else {})
    ):
        raise UnsafeIndexError(
            f"these privileges are missing: {', '.join(missing)}; see docs/existing-cluster.md"
        )
    indices = user_indices(engine, source)
    if not indices:
        raise InputError(
            f"there is no index {source}: create it, or load files with kpindex ingest"
        )
    for index in indices:
        if hazard := index_hazard(index, enrolment, engine.prefix):
            raise UnsafeIndexError(hazard)
    if not enrolment.into and all(index.is_read_only for index in indices):
        raise UnsafeIndexError(f"{source} is read-only; lift the block, or use --into OTHER_INDEX")
    if enrolment.into:
        _check_copy(engine, enrolment)
    if all(index.has_sequence_numbers for index in indices):
        hits = sample_hits(engine, source, enrolment.query, _SAMPLE)
    else:
        body = {"query": {"bool": {"filter": enrolment.filters}}, "size": _SAMPLE}
        hits = replies.hits(replies.search(engine, source, body))
    _check_fields(enrolment, indices, [hit["_source"] for hit in hits])
    hazards = {hit["_id"]: found for hit in hits if (found := document_hazard(hit, enrolment))}
    for id, hazard in hazards.items():
        if "decimal" not in hazard:
            raise UnsafeIndexError(f"document {id} cannot be tagged: {hazard}")
    return Survey(
        indices,
        replies.count(engine, source, enrolment.query),
        [enrolment.document(hit["_id"], hit["_source"]) for hit in hits],
        sum(len(exact_json.dumps(hit["_source"])) for hit in hits) / max(len(hits), 1),
        list(hazards),
    )


def _check_settings(enrolment: Enrolment) -> None:
    next_rebuild(enrolment.schedule, 0)
    read = [*enrolment.fields, enrolment.labels_field, enrolment.scope_field]
    read += [enrolment.date_field, enrolment.group_field]
    roots = {field.partition(".")[0] for field in read if field}
    for name in enrolment.names:
        if not re.fullmatch(r"[^\W_]\w*", name) or enrolment.names.count(name) > 1:
            raise InputError(f"our three fields need distinct plain names, and {name!r} is not one")
        if name in roots:
            raise InputError(f"{name} would be both read and written; give our field another name")
    if enrolment.options.neighbours == "all":
        raise InputError("--neighbours all is for files; on an index give a number")


def _check_copy(engine: Engine, enrolment: Enrolment) -> None:
    assert enrolment.into
    if not re.fullmatch(r"[^\sA-Z*,\\/?\"<>|#:_+-][^\sA-Z*,\\/?\"<>|#:]*", enrolment.into):
        raise InputError(f"--into takes the name of one new index, not {enrolment.into!r}")
    for index in user_indices(engine, enrolment.into):
        if index.mapping.get("_meta", {}).get("kpindex_copy_of") != enrolment.source:
            raise UnsafeIndexError(
                f"{enrolment.into} exists and is not our copy; choose a new name"
            )


def _check_fields(enrolment: Enrolment, indices: Sequence[UserIndex], sources: list[Json]) -> None:
    mapped = {path: found for index in indices for path, found in index.fields()}
    texts = [
        path
        for path, found in mapped.items()
        if found.get("type") in _TEXT_TYPES and path.partition(".")[0] not in enrolment.names
    ]
    counted = [enrolment.scope_field, enrolment.date_field, enrolment.group_field]
    for field in filter(None, [*enrolment.fields, enrolment.labels_field, *counted]):
        values = [value for source in sources for value in values_at(source, field)]
        is_text = field in texts or any(isinstance(value, str) for value in values)
        is_known = is_text if field in enrolment.fields else field in mapped or values
        # An index that is still empty may get its fields by dynamic mapping.
        if not is_known and (sources or (texts and field in enrolment.fields) or field in mapped):
            raise InputError(
                f"{enrolment.source} has no usable field {field}; "
                f"its text fields are {', '.join(texts[:15]) or 'none'}"
            )
        if field in counted:
            exact_field(indices, field)


def enrol(
    state: State, enrolment: Enrolment, survey: Survey, own: Sequence[Model], shards: int
) -> Enrolment:
    """own are the user's models; shards are the term index's."""
    engine = state.engine
    state.create()
    plain_ids = [index.name for index in survey.indices] == [enrolment.source]
    enrolment = replace(enrolment, token=secrets.token_hex(5), plain_ids=plain_ids)
    enrolment = with_models(state, enrolment, own)
    is_dense = enrolment.options.dense and enrolment.options.wants_generator
    enrolment = replace(enrolment, native_knn=TermIndex(engine, enrolment).create(shards, is_dense))
    if enrolment.into:
        _create_copy(engine, enrolment, survey.indices[-1])
    state.put("progress", enrolment.token, asdict(Progress()), NEW, owner=enrolment.token)
    # Before anything is added to the user's index, so that remove can always undo it.
    state.put("enrolment", enrolment.source, enrolment.to_json(), NEW, owner=enrolment.token)
    for index in survey.indices:
        if not index.is_read_only:
            admit(engine, enrolment, index)
    return enrolment


def set_replicas(state: State, enrolment: Enrolment, replicas: int) -> None:
    ours = [state.index, state.blob_index, enrolment.term_index(state.engine.prefix)]
    settings = {"auto_expand_replicas": False, "number_of_replicas": replicas}
    state.engine.client.indices.put_settings(index=ours, settings=settings)


def _create_copy(engine: Engine, enrolment: Enrolment, model: UserIndex) -> None:
    assert enrolment.into
    if not engine.client.indices.exists(index=enrolment.into):
        mapping = {
            name: value
            for name, value in model.mapping.items()
            if name in ("dynamic_templates", "date_detection", "runtime", "_routing")
        }
        mapping["dynamic"] = str(model.mapping.get("dynamic")).lower() != "false"
        mapping["properties"] = model.mapping.get("properties", {}) | tag_mappings(enrolment.names)
        mapping["_meta"] = {"kpindex_copy_of": enrolment.source}
        settings = {
            name: value for name, value in model.settings.items() if _COPIED_SETTINGS.match(name)
        }
        settings["index.auto_expand_replicas"] = "0-1"
        engine.client.indices.create(
            index=enrolment.into, mappings=mapping, settings=engine.usable(settings)
        )
    add_hidden_alias(engine, enrolment.into, copy_alias(engine, enrolment))


def prepare(state: State, source: str, name: str) -> None:
    """Tag an index before an alias is swapped over to it."""
    enrolment = state.enrolment(source)
    if enrolment.into:
        raise InputError("a copy follows a swap by itself, so there is nothing to prepare")
    survey = check(state, replace(enrolment, source=name))
    if [index.name for index in survey.indices] != [name]:
        raise InputError(f"{name} is not one concrete index")
    admit(state.engine, enrolment, survey.indices[0])
    state.change(source, lambda now: replace(now, prepared=(name,)))
