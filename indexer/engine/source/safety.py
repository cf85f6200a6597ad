"""What we know of a user's index, and the ways in which writing to it could do harm."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from elasticsearch import NotFoundError

from indexer import exact_json
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.store.enrolment import Enrolment

INTO = "keep a tagged copy instead, with --into OTHER_INDEX"
RENAME = "give ours other names, with --keyphrases-field, --facets-field and --details-field"
DOCUMENT_FORMAT = 1
_BLOCKS = ("write", "read_only", "read_only_allow_delete")
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_SLOWEST_REFRESH = 30


@dataclass(frozen=True)
class UserIndex:
    name: str
    settings: dict[str, Any]
    mapping: Json
    aliases: Json
    in_data_stream: bool

    @property
    def uuid(self) -> str:
        return str(self.settings["index.uuid"])

    @property
    def shards(self) -> int:
        return int(self.settings.get("index.number_of_shards", 1))

    @property
    def is_read_only(self) -> bool:
        return any(self.is_set(f"index.blocks.{block}") for block in _BLOCKS)

    @property
    def has_sequence_numbers(self) -> bool:
        is_unsearchable = self.settings.get("index.seq_no.index_options") == "doc_values_only"
        return not (self.is_set("index.disable_sequence_numbers") or is_unsearchable)

    @property
    def refresh_seconds(self) -> float:
        """We refresh no more often than its owner chose, but do not wait for ever."""
        found = re.fullmatch(
            r"([\d.]+)(ms|s|m|h|d)", self.settings.get("index.refresh_interval", "1s")
        )
        return (
            min(float(found[1]) * _UNITS[found[2]], _SLOWEST_REFRESH) if found else _SLOWEST_REFRESH
        )

    def is_set(self, setting: str) -> bool:
        return str(self.settings.get(setting)).lower() == "true"

    def field(self, path: str) -> Json | None:
        found = dict(self.fields())
        return found.get(path)

    def fields(self) -> Iterator[tuple[str, Json]]:
        pending = [("", self.mapping)]
        while pending:
            prefix, parent = pending.pop()
            for name, definition in parent.get("properties", {}).items():
                yield prefix + name, definition
                pending.append((f"{prefix}{name}.", definition))


def user_indices(engine: Engine, *names: str) -> list[UserIndex]:
    """The open indices behind names, less our own."""
    found: Json = {}
    for name in names:
        try:
            found |= engine.client.indices.get(index=name, flat_settings=True).body
        except NotFoundError:
            continue
    return [
        UserIndex(
            name, index["settings"], index["mappings"], index["aliases"], "data_stream" in index
        )
        for name, index in sorted(found.items())
        if not re.match(rf"{engine.prefix}-(state|blobs|terms-\w+)-v\d+$", name)
    ]


def index_hazard(index: UserIndex, enrolment: Enrolment, prefix: str) -> str | None:
    """Why this index must not be tagged as the enrolment asks, with the remedy."""
    source = index.mapping.get("_source", {})
    if source.get("enabled") is False:
        return f"{index.name} has _source disabled, so its text cannot be read; reindex with it on"
    if taken := _taken_field(index, enrolment):
        return (
            f"{index.name} already has a field {taken} that is not ours; {RENAME}. If a reindex "
            "copied it, create the index with the mappings from kpindex template"
        )
    if enrolment.into:
        return None
    modes = source.get("mode"), index.settings.get("index.mapping.source.mode")
    if source.get("excludes") or source.get("includes"):
        return f"{index.name} filters _source, so an update would destroy fields; {INTO}"
    if (
        "synthetic" in map(str.lower, map(str, modes))
        or index.settings.get("index.mode") in ("time_series", "logsdb")
        or index.is_set("index.derived_source.enabled")
    ):
        return f"{index.name} rebuilds _source from other data, which an update may alter; {INTO}"
    if not index.has_sequence_numbers:
        return f"{index.name} has sequence numbers disabled, so no update is safe; {INTO}"
    ours = enrolment.alias_family(prefix)
    if any(
        a.startswith(ours) and not a.startswith(f"{ours}{enrolment.token}-") for a in index.aliases
    ):
        return f"another enrolment writes the same fields in {index.name}; remove it, or {RENAME}"
    return None


def _taken_field(index: UserIndex, enrolment: Enrolment) -> str | None:
    keyphrases, facets, details = enrolment.names
    marks = {keyphrases: keyphrases, facets: facets, details: f"{details}.fingerprint"}
    defined = dict(index.fields()) | index.mapping.get("runtime", {})
    for name, marked in marks.items():
        if name in defined and "kpindex" not in defined.get(marked, {}).get("meta", {}):
            return name
    return None


def document_hazard(found: Json, enrolment: Enrolment) -> str | None:
    """Why this document must be left alone. found is a hit with its _source and versions."""
    source, details = found["_source"], found["_source"].get(enrolment.names.details)
    if not (isinstance(details, dict) and "fingerprint" in details):
        for name in enrolment.names:
            if source.get(name) not in (None, [], {}):
                return f"it holds a value in {name} that is not ours; {RENAME}"
    elif details.get("format") != DOCUMENT_FORMAT:
        return "its tags have a newer format; upgrade keyphrase-indexer"
    if enrolment.into:
        return None
    if found["_version"] > found["_seq_no"] + 1:
        return f"its writer seems to use external versions, which an update would disturb; {INTO}"
    if exact_json.holds_long_decimal(source):
        return f"it holds a decimal that an update would round; {INTO}"
    return None
