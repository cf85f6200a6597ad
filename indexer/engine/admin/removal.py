"""Take our values and indices away again. Interrupted, it can simply be run again."""

from dataclasses import replace

from indexer import exact_json
from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.source.changes import add_hidden_alias
from indexer.engine.source.safety import UserIndex, user_indices
from indexer.engine.store.enrolment import Address, Enrolment
from indexer.engine.store.models import OWNER, blob_name
from indexer.engine.store.state import State, delete_index, version_of
from indexer.errors import EngineError, UnsafeIndexError

_PAGE = 500
_PASSES = 10
_STRIP = "for (name in params.names) { ctx._source.remove(name) }"


def remove(state: State, source: str, keep_tags: bool) -> tuple[int, list[str]]:
    """How many documents were restored, and the indices that keep our mappings."""
    engine, client = state.engine, state.engine.client
    enrolment = state.change(source, lambda now: replace(now, removing=True))
    ours = f"{enrolment.alias_family(engine.prefix)}{enrolment.token}-"
    # Those that have left an alias since are still known by our write alias.
    aliased = client.options(ignore_status=404).indices.get_alias(
        name=f"{ours}*", expand_wildcards="all"
    )
    names = [
        name
        for name, found in aliased.body.items()
        if isinstance(found, dict) and found.get("aliases")
    ]
    indices = user_indices(engine, enrolment.destination, *enrolment.prepared, *names)
    restored = 0
    delete_index(engine, enrolment.term_index(engine.prefix))
    for index in indices:
        is_ours = any(alias.startswith(ours) for alias in index.aliases)
        if enrolment.into and not keep_tags and is_ours:
            client.indices.delete(index=index.name)
            continue
        is_tagged = not enrolment.into and (is_ours or index.in_data_stream)
        alias = None if index.in_data_stream else f"{ours}removal-{index.uuid.lower()}"
        if is_ours and alias:
            # Swapping the alias shuts out any task that is still running.
            old = [a for a in index.aliases if a.startswith(ours) and a != alias]
            add_hidden_alias(engine, index.name, alias, replacing=old)
        if is_tagged and not keep_tags:
            restored += _strip(engine, enrolment, index, alias)
        if is_ours and alias:
            client.indices.delete_alias(index=index.name, name=alias)
    _forget(state, enrolment)
    return restored, [] if enrolment.into else [
        i.name for i in indices if i.field(enrolment.names.details)
    ]


def _strip(engine: Engine, enrolment: Enrolment, index: UserIndex, alias: str | None) -> int:
    """Writes conditionally, and goes round again for documents that changed meanwhile."""
    is_tagged = {"exists": {"field": f"{enrolment.names.details}.language"}}
    restored = 0
    for _ in range(_PASSES):
        engine.client.indices.refresh(index=index.name)
        if not replies.count(engine, index.name, is_tagged):
            return restored
        if index.mapping.get("_source", {}).keys() & {"excludes", "includes"}:
            raise UnsafeIndexError(f"{index.name} now filters _source; remove with --keep-tags")
        for shard in range(index.shards):
            after = -1
            while hits := _page(engine, index, shard, is_tagged, after):
                operations = [_without_tags(hit, enrolment, index, alias) for hit in hits]
                results = replies.bulk(
                    engine, operations, pipeline="_none", require_alias=bool(alias)
                )
                replies.raise_unless(results, 404, 409)
                restored += sum("error" not in result for result in results)
                after = hits[-1]["_seq_no"]
    raise EngineError(
        f"a writer keeps putting our fields back in {index.name}; stop it, then remove again"
    )


def _page(engine: Engine, index: UserIndex, shard: int, query: Json, after: int) -> list[Json]:
    filters = [query, {"range": {"_seq_no": {"gt": after}}}]
    body = {
        "query": {"bool": {"filter": filters}},
        "sort": "_seq_no",
        "size": _PAGE,
        "seq_no_primary_term": True,
    }
    return replies.hits(replies.search(engine, index.name, body, preference=f"_shards:{shard}"))


def _without_tags(
    hit: Json, enrolment: Enrolment, index: UserIndex, alias: str | None
) -> list[Json]:
    target = Address.of_hit(hit, index.uuid).target(alias) | version_of(hit)
    if _needs_script(index):
        if exact_json.holds_long_decimal(hit["_source"]):
            raise UnsafeIndexError(
                f"document {hit['_id']} holds a decimal that an update would round; write it "
                "again without our fields, or remove with --keep-tags"
            )
        return [
            {"update": target},
            {"script": {"source": _STRIP, "params": {"names": list(enrolment.names)}}},
        ]
    source = {name: value for name, value in hit["_source"].items() if name not in enrolment.names}
    return [{"index": target}, source]


def _needs_script(index: UserIndex) -> bool:
    """Indexing the source again would rerun a final pipeline, or lose vectors kept outside it."""
    has_vectors = any(
        found.get("type", "").endswith(("_vector", "_vectors", "semantic_text"))
        for _, found in index.fields()
    )
    return (
        has_vectors
        or index.in_data_stream
        or index.settings.get("index.final_pipeline", "_none") != "_none"
    )


def _forget(state: State, enrolment: Enrolment) -> None:
    for owner in enrolment.token, f"{enrolment.token}-curation":
        state.delete_blobs(owner)
    others = [other for other in state.enrolments() if other.token != enrolment.token]
    state.delete_blobs(OWNER, [blob_name(id) for other in others for id in other.models.values()])
    state.delete_where(state.index, {"term": {"owner": enrolment.token}})
    if not others:
        delete_index(state.engine, state.blob_index)
        delete_index(state.engine, state.index)
