"""Safety checks on an index: the ways in which writing to it could do harm, and the remedies."""

from elasticsearch import ApiError

from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine
from indexer.engine.source.indices import UserIndex, flattened
from indexer.engine.source.mapping import foreign_field, wanted_mappings
from indexer.engine.store.enrolment import Enrolment, FieldNames
from indexer.engine.store.problems import Problem, Trouble

INTO = "keep a tagged copy instead, with --into OTHER_INDEX"
RENAME = "give ours other names, with --keyphrases-field, --facets-field and --details-field"
# Every other mode keeps a document in columns, and puts _source together when it is read.
_MODES_WITH_SOURCE = ("standard", "lookup")
_FIELD_LIMIT = "index.mapping.total_fields.limit"
_DEFAULT_FIELD_LIMIT = 1000
_SPARE_FIELD_SHARE, _LEAST_SPARE_FIELDS = 0.05, 10
_NO_SUCH_ID = "kpindex-probe-7f3c9a1e"


def reading_problem(index: UserIndex, enrolment: Enrolment) -> Problem | None:
    """Why one of the source's indices cannot be followed at all."""
    if index.is_closed:
        return _closed(index)
    if not index.is_readable:
        return Problem(Trouble.UNREADABLE, f"{index.name} cannot be read; lift index.blocks.read")
    if index.mapping.get("_source", {}).get("enabled") is False:
        return _unsafe(
            index, "has _source disabled, so its text cannot be read; reindex with it on"
        )
    if name := foreign_field(index, enrolment.names):
        return _unsafe(index, f"already has a field {name} that is not ours; {RENAME}")
    return None


def writing_problem(index: UserIndex, enrolment: Enrolment) -> Problem | None:
    """Why tags must not, or for now cannot, be written to this index."""
    if index.is_closed:
        return _closed(index)
    admitted = enrolment.admitted.get(index.uuid)
    if admitted and admitted.has_external_versions:
        return external_versions(index)
    if cause := update_danger(index):
        return _unsafe(index, f"{cause}; {INTO}")
    if cause := _mapping_obstacle(index, enrolment.names):
        return _unsafe(index, cause)
    if index.block:
        message = f"{index.name} is read-only, so it cannot be tagged; lift {index.block}"
        return Problem(Trouble.BLOCKED, message)
    return None


def update_danger(index: UserIndex) -> str | None:
    """Why changing a document here might change more than was meant."""
    source = index.mapping.get("_source", {})
    if source.get("excludes") or source.get("includes"):
        return "filters _source, so an update would destroy fields"
    source_modes = source.get("mode"), index.settings.get("index.mapping.source.mode")
    if (
        any(mode and mode.lower() != "stored" for mode in source_modes)
        or index.settings.get("index.mode", "standard").lower() not in _MODES_WITH_SOURCE
        or index.is_set("index.derived_source.enabled")
    ):
        return "rebuilds _source from other data, which an update may alter"
    if not index.has_sequence_numbers:
        return "has sequence numbers disabled, so no update is safe"
    return None


def rewrite_danger(index: UserIndex) -> str | None:
    """Why a document must not be indexed again whole here, even if we have seen all of it."""
    if index.settings.get("index.final_pipeline", "_none") != "_none":
        return "would run the final pipeline again"
    if index.has_semantic_text:
        return "would run the inference for semantic_text again"
    return None


def update_refusal(engine: Engine, name: str, is_alias: bool = False) -> str | None:
    """Why the engine refuses to update documents under this name. Asks it about a missing one.

    Both engines refuse any update from a user who is shown only some fields or documents. So an
    answer of None also proves that reading through this name gives whole documents.
    """
    target = {"_index": name, "_id": _NO_SUCH_ID, "routing": _NO_SUCH_ID, "require_alias": is_alias}
    try:
        (result,) = replies.bulk(engine, [[{"update": target}, {"doc": {}}]])
    except ApiError as error:
        if error.status_code == replies.TOO_MANY_REQUESTS:
            raise
        return replies.describe(error)
    if replies.error_type(result.get("error")) == "document_missing_exception":
        return None
    return replies.reason(result.get("error"))


def external_versions(index: UserIndex) -> Problem:
    cause = "is written with external versions, and an update of ours would take the next one"
    return _unsafe(index, f"{cause}; {INTO}")


def _mapping_obstacle(index: UserIndex, names: FieldNames) -> str | None:
    if str(index.mapping.get("subobjects", True)).lower() != "true":
        return f"allows no objects (subobjects), and our details are one; {INTO}"
    added = flattened({"properties": wanted_mappings(index, names, None)}).keys() - index.fields
    limit = int(index.settings.get(_FIELD_LIMIT, _DEFAULT_FIELD_LIMIT))
    used = len(index.fields) + len(index.mapping.get("runtime", {})) + len(added)
    # Once our fields are there, the room is its owner's to use up.
    spare = max(_LEAST_SPARE_FIELDS, round(_SPARE_FIELD_SHARE * limit)) * (names.facets in added)
    if added and used + spare > limit:
        return (
            f"is too near its limit of {limit:,} fields to spare {len(added)} for us; "
            f"raise {_FIELD_LIMIT} to {used + 2 * spare:,} or more"
        )
    return None


def _closed(index: UserIndex) -> Problem:
    message = f"{index.name} is closed; open it, or take it out of the enrolled alias or pattern"
    return Problem(Trouble.UNREADABLE, message)


def _unsafe(index: UserIndex, cause: str) -> Problem:
    return Problem(Trouble.UNSAFE, f"{index.name} {cause}")
