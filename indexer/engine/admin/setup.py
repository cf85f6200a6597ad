"""Enrol an index that has passed its checks: wholly, or not at all."""

import contextlib
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace

from elasticsearch import ConflictError

from indexer.engine.admin.copies import create_copy
from indexer.engine.admin.knn_probe import native_knn_fault
from indexer.engine.admin.preflight import Survey, check
from indexer.engine.admin.removal import delete_records, release_index
from indexer.engine.client.replies import ENGINE_ERRORS
from indexer.engine.source.admission import (
    admit,
    new_admission,
    new_alias,
    record_admission,
    set_write_alias,
)
from indexer.engine.source.indices import user_indices
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.fingerprints import with_fingerprints
from indexer.engine.store.models import models_to_pin, store_models, with_models
from indexer.engine.store.progress import Progress
from indexer.engine.store.state import ENROLMENT, NEW, PROGRESS, State
from indexer.engine.store.term_index import TermIndex
from indexer.errors import InputError
from indexer.tagging.model import Model


def enrol(
    state: State,
    enrolment: Enrolment,
    survey: Survey,
    own: Sequence[Model] = (),
    shards: int = 1,
    replicas: int | None = None,
) -> Enrolment:
    """own are the user's models; shards are the term index's. If it fails, it undoes its work."""
    plain_ids = [index.name for index in survey.indices] == [enrolment.source]
    enrolment = replace(enrolment, token=secrets.token_hex(5), plain_ids=plain_ids, setting_up=True)
    enrolment = with_fingerprints(with_models(enrolment, own))
    had_copy = bool(enrolment.into and user_indices(state.engine, enrolment.into))
    try:
        _register(state, enrolment)
        store_models(state.blobs, models_to_pin(enrolment, own))
        if enrolment.options.dense and enrolment.options.wants_generator:
            works = native_knn_fault(state, enrolment) is None
            enrolment = state.change(enrolment.source, lambda now: replace(now, native_knn=works))
        TermIndex(state.engine, enrolment).create(shards)
        if replicas is not None:
            set_replicas(state, enrolment, replicas)
        state.put(
            PROGRESS, enrolment.token, Progress(enrolment.requests), NEW, owner=enrolment.token
        )
        _admit_targets(state, enrolment, survey)
        return state.change(enrolment.source, lambda now: replace(now, setting_up=False))
    except BaseException:
        with contextlib.suppress(*ENGINE_ERRORS):  # then the record is left, for remove to find
            _undo(state, enrolment, survey, had_copy)
        raise


def reconfigure(
    state: State,
    source: str,
    configured: Callable[[Enrolment], Enrolment],
    survey: Survey,
    own: Sequence[Model],
) -> Enrolment:
    """Change an enrolment's settings, and make again any index of ours that someone deleted."""
    engine, enrolment = state.engine, state.enrolment(source)
    if own:
        store_models(state.blobs, models_to_pin(enrolment, own))
    records = TermIndex(engine, enrolment)
    needed = [records.name, *([enrolment.into] if enrolment.into else [])]
    is_damaged = not all(engine.client.indices.exists(index=name) for name in needed)
    if is_damaged:
        records.create(shards=1)
        _admit_targets(state, enrolment, survey)

    def changed(now: Enrolment) -> Enrolment:
        now = replace(configured(now), retags_asked=now.retags_asked + is_damaged)
        return with_models(now, own) if own else now

    return state.change(source, changed)


def retag(state: State, source: str, own: Sequence[Model]) -> None:
    """Ask for every document to be tagged again, with this release's models or the user's own."""
    store_models(state.blobs, models_to_pin(state.enrolment(source), own))

    def asked(now: Enrolment) -> Enrolment:
        now = replace(now, retags_asked=now.retags_asked + 1, retries_asked=now.retries_asked + 1)
        return with_models(now, own)

    state.change(source, asked)


def set_replicas(state: State, enrolment: Enrolment, replicas: int) -> None:
    ours = [state.index, state.blobs.index, TermIndex(state.engine, enrolment).name]
    settings = {"auto_expand_replicas": False, "number_of_replicas": replicas}
    state.engine.client.indices.put_settings(index=ours, settings=settings)


def prepare(state: State, source: str, name: str) -> None:
    """Tag an index before an alias is swapped over to it."""
    enrolment = state.enrolment(source)
    if enrolment.into:
        raise InputError("a copy follows a swap by itself, so there is nothing to prepare")
    survey = check(state, replace(enrolment, source=name))
    if [index.name for index in survey.indices] != [name]:
        raise InputError(f"{name} is not one concrete index")
    _admit_targets(state, enrolment, survey)
    state.change(source, lambda now: replace(now, prepared=(name,)))


def _register(state: State, enrolment: Enrolment) -> None:
    """This comes first, so that remove can find all the rest even if we are killed."""
    state.create()
    try:
        state.put(ENROLMENT, enrolment.source, enrolment, NEW, owner=enrolment.token)
    except ConflictError:
        raise InputError(
            f"another setup of {enrolment.source} came first; run this again"
        ) from None


def _admit_targets(state: State, enrolment: Enrolment, survey: Survey) -> None:
    engine, indices, admissions = state.engine, survey.indices, survey.admissions
    if enrolment.into:
        if not user_indices(engine, enrolment.into):
            create_copy(engine, enrolment, survey.indices[-1])
        indices = user_indices(engine, enrolment.into)
        admissions = {copy.uuid: new_admission(engine, enrolment, copy) for copy in indices}
    names = [index.name for index in indices if index.uuid in admissions]
    for index in indices:
        if index.uuid in admissions and index.uuid not in enrolment.admitted:
            # The checks came before the enrolment had the token that its aliases carry.
            admitted = replace(admissions[index.uuid], alias=new_alias(engine, enrolment, index))
            enrolment = record_admission(state, enrolment.source, index.uuid, admitted)
    # Mappings cannot be taken back, so they wait until every alias is in place.
    for index in user_indices(engine, *names):
        set_write_alias(engine, enrolment, index, enrolment.admitted[index.uuid].alias)
    for index in user_indices(engine, *names):
        admit(engine, enrolment, index)


def _undo(state: State, enrolment: Enrolment, survey: Survey, had_copy: bool) -> None:
    engine = state.engine
    stored = state.get(ENROLMENT, enrolment.source)
    if stored and stored.value.token != enrolment.token:
        return  # the other setup's, and we have made nothing
    if enrolment.into and not had_copy:
        engine.client.indices.delete(index=enrolment.into, ignore_unavailable=True)
    names = [enrolment.into] if enrolment.into else [index.name for index in survey.indices]
    for index in user_indices(engine, *names):
        release_index(engine, enrolment, index)
    delete_records(state, enrolment)
