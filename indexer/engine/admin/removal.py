"""Take our values and indices away again: checks first, and our records last.

Wherever it is interrupted, it can be run again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from indexer.engine.client.dialect import Engine
from indexer.engine.client.reading import read_whole
from indexer.engine.source.admission import (
    list_format_1_indices,
    put_mappings,
    renew_alias,
    set_write_alias,
)
from indexer.engine.source.by_query import by_query_problems
from indexer.engine.source.changes import read_changes
from indexer.engine.source.indices import UserIndex, View, user_indices
from indexer.engine.source.inspection import is_copy_of
from indexer.engine.source.mapping import claim_on, foreign_field, wanted_mappings
from indexer.engine.source.numbers import survives_update
from indexer.engine.source.ownership import own_claim, rival_problem
from indexer.engine.source.safety import rewrite_danger, update_danger, update_refusal
from indexer.engine.store.addresses import BEYOND_EVERY_WRITE, Address, Span
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.indices import delete_index, delete_where
from indexer.engine.store.models import delete_unpinned_models
from indexer.engine.store.rules import rules_owner
from indexer.engine.store.state import ENROLMENT, State
from indexer.engine.store.tags import has_tags
from indexer.engine.store.term_index import TermIndex
from indexer.engine.sync.stripping import strip, strippings
from indexer.engine.sync.targets import IndexTroubleError, Target
from indexer.engine.sync.writing import Result
from indexer.errors import EngineError, UnsafeIndexError

_PAGE = 500
_PASSES = 10
_OR_KEEP = "or leave the tags in place with --keep-tags"


@dataclass(frozen=True)
class Removal:
    """How many documents lost our values, and the indices that keep our mappings."""

    restored: int
    mapped: list[str]


def remove(state: State, source: str, keep_tags: bool) -> Removal:
    engine = state.engine
    enrolment = list_format_1_indices(state, state.enrolment(source))
    indices = _written_indices(engine, enrolment)
    mapped = [index for index in indices if enrolment.names.details in index.fields]
    # An enrolment that was never completed has written no tag.
    strips = not (keep_tags or enrolment.into or enrolment.setting_up)
    tagged = [index for index in mapped if strips and _check_removable(engine, enrolment, index)]

    enrolment = state.change(source, lambda now: replace(now, removing=True))
    restored = 0
    for index in indices:
        if enrolment.into and not keep_tags:
            engine.client.indices.delete(index=index.name, ignore_unavailable=True)
            continue
        if strips and index in mapped and (index in tagged or not index.block):
            enrolment = renew_alias(state, enrolment, index)
            restored += _strip_index(engine, enrolment, index)
        for fresh in user_indices(engine, index.name):
            release_index(engine, enrolment, fresh)
    delete_records(state, enrolment)
    return Removal(restored, [] if enrolment.into else [index.name for index in mapped])


def release_index(engine: Engine, enrolment: Enrolment, index: UserIndex) -> None:
    """Take off our alias and our claim. Where a block forbids that, both are harmless."""
    if index.is_frozen or index.is_set("index.blocks.read_only_allow_delete"):
        return
    set_write_alias(engine, enrolment, index, None)
    if claim_on(index, enrolment.names.keyphrases) == own_claim(engine, enrolment, index):
        put_mappings(engine, index, wanted_mappings(index, enrolment.names, None))


def delete_records(state: State, enrolment: Enrolment) -> None:
    """The enrolment's own record goes last, since it is how a second run finds the rest."""
    engine = state.engine
    TermIndex(engine, enrolment).drop()
    others = [other for other in state.enrolments() if other.token != enrolment.token]
    if not others:
        delete_index(engine, state.blobs.index)
        delete_index(engine, state.index)
        return
    state.blobs.delete(enrolment.token)
    state.blobs.delete(rules_owner(enrolment))
    delete_unpinned_models(state.blobs, others)
    ours, is_enrolment = {"term": {"owner": enrolment.token}}, {"term": {"kind": ENROLMENT.name}}
    delete_where(engine, state.index, {"bool": {"filter": ours, "must_not": is_enrolment}})
    delete_where(engine, state.index, ours)


def _written_indices(engine: Engine, enrolment: Enrolment) -> list[UserIndex]:
    """Those that are enrolled now, and those that were when we wrote to them. Never a backup."""
    enrolled = user_indices(engine, enrolment.destination, *enrolment.prepared)
    earlier = user_indices(engine, *(admitted.name for admitted in enrolment.admitted.values()))
    found = {
        it.uuid: it for it in (*enrolled, *(i for i in earlier if i.uuid in enrolment.admitted))
    }
    return [
        index
        for index in found.values()
        if not foreign_field(index, enrolment.names)
        and not rival_problem(engine, enrolment, index)
        and (not enrolment.into or is_copy_of(index, enrolment))
    ]


def _check_removable(engine: Engine, enrolment: Enrolment, index: UserIndex) -> bool:
    """Whether the index holds values of ours. Raises if they cannot safely be taken out."""

    def refuse(cause: str, remedy: str) -> UnsafeIndexError:
        return UnsafeIndexError(f"nothing was removed: {index.name} {cause}; {remedy}, {_OR_KEEP}")

    if index.is_closed:
        raise refuse("is closed", "open it")
    if not index.is_readable:
        raise refuse("cannot be read", "lift the block index.blocks.read")
    pages = (strippings(engine, enrolment, page) for page in _pages(engine, enrolment, index))
    changes = (change for page in pages for change in page)
    if not (first := next(changes, None)):
        return False
    if index.block:
        raise refuse("is read-only", f"lift the block {index.block}")
    if by_query_problems(engine, [index]):
        raise refuse("has a by-query job running", "wait for it to end")
    if danger := update_danger(index):
        raise refuse(danger, "reindex it without our fields")
    if refusal := update_refusal(engine, index.name):
        raise refuse(f"refuses updates ({refusal})", "use credentials that see and may write all")
    if danger := rewrite_danger(index):
        targets = [change.address.target() for change in (first, *changes)]
        for found in read_whole(engine, targets, index.has_vectors):
            if not survives_update(found.get("_source")):
                cause = f"holds {found['_id']}, in which an update would respell a number"
                raise refuse(
                    f"{cause}, and indexing it {danger}", "write it again without our fields"
                )
    return True


def _pages(engine: Engine, enrolment: Enrolment, index: UserIndex) -> Iterator[list[Address]]:
    """The documents that may hold a value of ours."""
    if not index.has_sequence_numbers:  # we never wrote to it
        return
    names = enrolment.names
    lists = [{"exists": {"field": name}} for name in (names.keyphrases, names.facets)]
    filters = [{"bool": {"should": [has_tags(names), *lists]}}]
    view = View(engine, [index.name], [])
    if not index.is_frozen:
        engine.client.indices.refresh(index=index.name)
    for shard in index.shards:
        span = Span(-1, BEYOND_EVERY_WRITE)
        while span.length:
            changes = read_changes(view, shard, span, _PAGE, filters)
            yield [sighting.address for sighting in changes.sightings]
            span = span._replace(after=changes.reached)


def _strip_index(engine: Engine, enrolment: Enrolment, index: UserIndex) -> int:
    """Goes round again until no document is left, as some change meanwhile."""
    target = Target(index, enrolment.admitted[index.uuid].alias or index.name)
    restored = 0
    for _ in range(_PASSES):
        results = []
        try:
            for page in _pages(engine, enrolment, index):
                for written in strip(engine, enrolment, target, page):
                    if written.result is Result.REFUSED:
                        raise IndexTroubleError(f"{written.address.id}: {written.reason}")
                    results.append(written.result)
        except IndexTroubleError as trouble:
            raise EngineError(f"{index.name}: {trouble}; then run remove again") from trouble
        if not results:
            return restored
        restored += results.count(Result.WRITTEN)
    raise EngineError(
        f"a writer keeps putting our fields back in {index.name}; stop it, then remove again"
    )
