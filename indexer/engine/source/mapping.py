"""Our three fields in a user's mapping, and the claim that says which enrolment writes them."""

from dataclasses import asdict, dataclass
from typing import Any

import mappings
from indexer.engine.client.dialect import Json
from indexer.engine.source.fields import exact_field
from indexer.engine.source.indices import UserIndex
from indexer.engine.store.enrolment import FieldNames

_MARK = "kpindex"
# Field aliases in the details. They give the exact values one name in indices that differ.
EXACT_KEYPHRASES, EXACT_FACETS = "exact_keyphrases", "exact_facets"


@dataclass(frozen=True)
class Claim:
    """Kept in a field's meta. It names the index, as a mapping is copied to clones and backups."""

    prefix: str
    enrolment: str
    index: str


def tag_mappings(names: FieldNames) -> Json:
    """Our fields as a new index gets them. Of the details, nothing can be searched for."""
    return dict(zip(names, mappings.load("tags").values(), strict=True))


def claim_on(index: UserIndex, name: str) -> Claim | None:
    meta = _meta(index, name)
    if meta.get("index") != index.uuid:
        return None
    return Claim(meta["prefix"], meta["enrolment"], meta["index"])


def foreign_field(index: UserIndex, names: FieldNames) -> str | None:
    """One of our names that the index has for a field of its owner's."""
    for name in names:
        if name in index.mapping.get("runtime", {}):
            return name
        if name in index.fields and _MARK not in _meta(index, name):
            is_adoptable = name == names.details or _can_hold_phrases(index.fields[name])
            if not (is_adoptable and has_copied_mapping(index, names)):
                return name
    return None


def has_copied_mapping(index: UserIndex, names: FieldNames) -> bool:
    """Whether the engine mapped our fields by itself, from a tagged document that was copied in."""
    fingerprint = index.fields.get(f"{names.details}.fingerprint")
    if fingerprint is None or _MARK in fingerprint.get("meta", {}):
        return False
    return f"{names.details}.format" in index.fields


def wanted_mappings(
    index: UserIndex, names: FieldNames, claim: Claim | None, with_aliases: bool = False
) -> Json:
    """Our fields as they should be in this index, given what can no longer be changed there."""
    wanted = tag_mappings(names)
    details = wanted[names.details]["properties"]
    parents = {
        names.keyphrases: wanted,
        names.facets: wanted,
        f"{names.details}.digest": details,
    }
    for path, parent in parents.items():
        name = path.rpartition(".")[2]
        ours, existing = parent[name], index.fields.get(path, parent[name])
        parent[name] = existing | {"meta": ours["meta"] | (asdict(claim) if claim else {})}
        if "fields" in ours:
            parent[name]["fields"] = ours["fields"] | existing.get("fields", {})
    if _MARK in index.fields.get(f"{names.details}.fingerprint", {}).get("meta", {}):
        # Format 1 mapped these two as keywords. That is for good, but they can index nothing.
        for name in "fingerprint", "language":
            details[name] = index.fields[f"{names.details}.{name}"] | {"ignore_above": 1}
    if with_aliases:
        for alias, name in (EXACT_KEYPHRASES, names.keyphrases), (EXACT_FACETS, names.facets):
            details[alias] = {"type": "alias", "path": exact_field([index], name)}
    return wanted


def is_mapped(index: UserIndex, wanted: Json) -> bool:
    return contains(index.mapping.get("properties", {}), wanted)


def contains(whole: Any, part: Any) -> bool:
    """Whether merging part into whole, as the engine merges objects, would change nothing."""
    if not isinstance(part, dict):
        return bool(whole == part)
    return isinstance(whole, dict) and all(contains(whole.get(k), v) for k, v in part.items())


def _meta(index: UserIndex, name: str) -> dict[str, str]:
    """An object can have no meta, so for the details one of its fields has it."""
    paths = name, f"{name}.digest", f"{name}.fingerprint"
    return next(filter(None, (index.fields.get(path, {}).get("meta") for path in paths)), {})


def _can_hold_phrases(definition: Json) -> bool:
    kinds = [part.get("type") for part in (definition, *definition.get("fields", {}).values())]
    return "keyword" in kinds
