"""The steps that learn an index's boilerplate from samples of its text, and put it in force."""

import math
import zlib
from collections.abc import Iterator
from dataclasses import replace

from indexer.corpus.boilerplate.learning import LEAST_DOCUMENTS, NO_KEYS, learn
from indexer.corpus.boilerplate.sample import SAMPLED_DOCUMENTS, Sample
from indexer.corpus.boilerplate.wordings import wordings
from indexer.engine.source.sampling import sample_documents
from indexer.engine.source.tagged import TaggedIndex, counts_of
from indexer.engine.store.boilerplate import (
    Boilerplate,
    ScopeBoilerplate,
    load_boilerplate,
    store_boilerplate,
)
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.jobs import Affected, Plan
from indexer.engine.store.records import pool_name
from indexer.engine.store.state import State
from indexer.text.document import Document

_MOST_TENANTS = 10_000
_DOCUMENTS_A_TASK = 5000
_MOST_TASKS = 256
_MOST_POOLS = 20_000


def learning_parts(enrolment: Enrolment, documents: int) -> int:
    """How many tasks share the tenants."""
    needed = math.ceil(documents / _DOCUMENTS_A_TASK) if enrolment.scope_field else 1
    return max(1, min(needed, _MOST_TASKS))


def learn_part(state: State, enrolment: Enrolment, plan: Plan, part: int) -> None:
    """Store what this part's tenants repeat."""
    source = TaggedIndex(state.engine, replace(enrolment, into=None))
    earlier = load_boilerplate(state.blobs, enrolment.boilerplate).keys
    scopes = {}
    for scope, size in _scope_sizes(source).items():
        is_ours = zlib.crc32(scope.encode(errors="replace")) % plan.learning_parts == part
        if is_ours and size >= LEAST_DOCUMENTS:
            sample = Sample(_shuffled_documents(source, scope), size)
            if len(keys := learn(sample, earlier.get(scope, NO_KEYS))):
                scopes[scope] = ScopeBoilerplate(keys.tolist(), wordings(sample, keys))
    store_boilerplate(state.blobs, _part_name(plan, part), Boilerplate(scopes), enrolment.token)


def adopt(state: State, enrolment: Enrolment, plan: Plan) -> Affected:
    """Switch the enrolment to what was learnt, and say which records may now be out of date."""
    previous, name = load_boilerplate(state.blobs, plan.boilerplate), f"{plan.name}-boilerplate"

    def switched(now: Enrolment) -> Enrolment:
        return replace(now, boilerplate=name) if now.boilerplate == plan.boilerplate else now

    if enrolment.boilerplate == plan.boilerplate:
        scopes: dict[str, ScopeBoilerplate] = {}
        for part in range(plan.learning_parts):
            scopes |= load_boilerplate(state.blobs, _part_name(plan, part)).scopes
        if scopes == previous.scopes:
            return Affected()
        revision = previous.revision + bool(Boilerplate(scopes).changed_scopes(previous))
        store_boilerplate(state.blobs, name, Boilerplate(scopes, revision), enrolment.token)
        state.change(enrolment.source, switched)

    changed = load_boilerplate(state.blobs, name).changed_scopes(previous)
    pools = tuple(pool_name(language, scope) for language in plan.sizes for scope in changed)
    return Affected(tuple(plan.sizes)) if len(pools) > _MOST_POOLS else Affected(pools=pools)


def _scope_sizes(source: TaggedIndex) -> dict[str, int]:
    """The documents of the largest tenants, and under "" those that have none."""
    sizes = {"": source.view.count(source.filters(""))}
    if field := source.enrolment.scope_field:
        counted = {"tenants": source.counts(_MOST_TENANTS, field=source.exact(field))}
        reply = source.view.search({"size": 0, "query": source.view.query(), "aggs": counted})
        sizes |= counts_of(reply.get("aggregations", {}).get("tenants"))
    return sizes


def _shuffled_documents(source: TaggedIndex, scope: str) -> Iterator[Document]:
    view, enrolment = replace(source.view, filters=source.filters(scope)), source.enrolment
    for found in sample_documents(view, SAMPLED_DOCUMENTS, enrolment.read_fields):
        document = enrolment.document(found["_id"], found.get("_source", {}))
        if document.scope == scope:
            yield document


def _part_name(plan: Plan, part: int) -> str:
    return f"{plan.name}-learnt-{part}"
