"""Make an index ready for tags: our mappings with our claim, and the alias that we write through.

The alias goes with its index, so a late write can neither revive it nor reach a namesake.
"""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from elasticsearch import AuthorizationException

from indexer.engine.client.dialect import Engine, Json
from indexer.engine.source.checkpoints import read_checkpoints
from indexer.engine.source.indices import UserIndex, user_indices
from indexer.engine.source.mapping import has_copied_mapping, is_mapped, wanted_mappings
from indexer.engine.source.ownership import own_claim
from indexer.engine.source.versions import survey_versions
from indexer.engine.store.digests import digest
from indexer.engine.store.enrolment import AdmittedIndex, Enrolment
from indexer.engine.store.state import State

_LONGEST_NAME = 170  # bytes of an index's name, so that its alias's stays within 255


def alias_pattern(engine: Engine, index: str) -> str:
    """The names that our aliases on this index can have.

    They begin with the index's name, so that a role's limits on the index, such as field-level
    security, hold for them too. The tilde keeps them out of patterns such as "name-*".
    """
    name = index.encode()[:_LONGEST_NAME].decode(errors="ignore")
    return f"{name}~{engine.prefix}-*"


def new_admission(engine: Engine, enrolment: Enrolment, index: UserIndex) -> AdmittedIndex:
    """What there is to know of an index before it is admitted. Only reads."""
    hides_details = has_copied_mapping(index, enrolment.names)
    admitted = AdmittedIndex(index.name, new_alias(engine, enrolment, index), hides_details)
    if enrolment.into or not index.is_readable or not index.has_sequence_numbers:
        return admitted
    versions = survey_versions(engine, index)
    checkpoints = read_checkpoints(engine, [index.name]) or {}
    return replace(
        admitted,
        was_shrunk=versions.was_shrunk,
        has_external_versions=versions.has_external_versions,
        refused_writes=sum(checkpoint.refused_writes for checkpoint in checkpoints.values()),
    )


def record_admission(state: State, source: str, uuid: str, admitted: AdmittedIndex) -> Enrolment:
    """This comes before any change to the index, so that remove knows of every such index."""
    return state.change(source, lambda now: replace(now, admitted=now.admitted | {uuid: admitted}))


def admit(
    engine: Engine, enrolment: Enrolment, index: UserIndex, with_aliases: bool = False
) -> None:
    """Add what is missing to an index that the enrolment lists. with_aliases: of our fields."""
    set_write_alias(engine, enrolment, index, enrolment.admitted[index.uuid].alias)
    claim = own_claim(engine, enrolment, index)
    put_mappings(engine, index, wanted_mappings(index, enrolment.names, claim, with_aliases))


def put_mappings(engine: Engine, index: UserIndex, wanted: Json) -> None:
    if not is_mapped(index, wanted):
        engine.client.indices.put_mapping(index=index.name, properties=wanted)


def set_write_alias(
    engine: Engine, enrolment: Enrolment, index: UserIndex, alias: str | None
) -> None:
    """Any other alias of this enrolment goes: an older one, or one copied from another index."""
    ours = [name for name in index.aliases if f"-{enrolment.token}-" in name]
    actions: list[Json] = [
        {"remove": {"index": index.name, "alias": name}} for name in ours if name != alias
    ]
    if alias and alias not in ours:
        actions.append({"add": {"index": index.name, "alias": alias, "is_hidden": True}})
    if actions:
        engine.client.indices.update_aliases(actions=actions)


def behind_alias(engine: Engine, alias: str) -> UserIndex | None:
    """None unless the alias leads to exactly one index."""
    try:
        found = user_indices(engine, alias)
    except AuthorizationException:  # it leads to an index that is none of our business, too
        return None
    return found[0] if len(found) == 1 else None


def renew_alias(state: State, enrolment: Enrolment, index: UserIndex) -> Enrolment:
    """A new alias shuts out running tasks, and leaves the old one to any backup that has it."""
    known = enrolment.admitted.get(index.uuid) or AdmittedIndex(index.name, None)
    renewed = replace(known, alias=new_alias(state.engine, enrolment, index))
    enrolment = record_admission(state, enrolment.source, index.uuid, renewed)
    set_write_alias(state.engine, enrolment, index, renewed.alias)
    return enrolment


def forget_deleted(state: State, enrolment: Enrolment, present: Sequence[UserIndex]) -> Enrolment:
    """Keep the list of admitted indices from growing for ever."""
    uuids = {index.uuid for index in present}
    others = {uuid: it.name for uuid, it in enrolment.admitted.items() if uuid not in uuids}
    uuids = {index.uuid for index in user_indices(state.engine, *others.values())}
    if not (deleted := others.keys() - uuids):
        return enrolment

    def without_them(now: Enrolment) -> Enrolment:
        return replace(now, admitted={k: v for k, v in now.admitted.items() if k not in deleted})

    return state.change(enrolment.source, without_them)


def list_format_1_indices(state: State, enrolment: Enrolment) -> Enrolment:
    """Format 1 knew the indices that it had written only by its aliases on them."""
    if not enrolment.has_unlisted_indices:
        return enrolment
    engine = state.engine
    pattern = f"{engine.prefix}-write-*-{enrolment.token}-*"
    for index in user_indices(engine, pattern, hidden=True):
        # A backup has the alias too, but the alias's name ends in a sign of its own index.
        signs = digest(index.uuid, length=8), index.uuid.lower()
        is_ours = index.name == enrolment.into or any(a.endswith(signs) for a in index.aliases)
        if is_ours and index.uuid not in enrolment.admitted:
            admitted = new_admission(engine, enrolment, index)
            enrolment = record_admission(state, enrolment.source, index.uuid, admitted)
            if not index.block:
                set_write_alias(engine, enrolment, index, admitted.alias)
    return state.change(enrolment.source, lambda now: replace(now, has_unlisted_indices=False))


def new_alias(engine: Engine, enrolment: Enrolment, index: UserIndex) -> str | None:
    if index.data_stream:
        return None
    start = alias_pattern(engine, index.name).removesuffix("*")
    return f"{start}{enrolment.token}-{secrets.token_hex(3)}"
