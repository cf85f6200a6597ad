"""A user's indices as the engine describes them, and how to search them as their owner does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from elasticsearch import NotFoundError

from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.store.addresses import shard_name
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.indices import is_our_index

_BLOCKS = ("write", "read_only", "read_only_allow_delete")
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_SLOWEST_REFRESH = 30
_NO_SHARD_AVAILABLE = 503


@dataclass(frozen=True)
class UserIndex:
    """One concrete index, with its settings under their flat names."""

    name: str
    settings: dict[str, Any]
    mapping: Json
    aliases: Json
    data_stream: str | None = None

    @property
    def uuid(self) -> str:
        return str(self.settings["index.uuid"])

    @property
    def shards(self) -> list[str]:
        count = int(self.settings.get("index.number_of_shards", 1))
        return [shard_name(self.uuid, number) for number in range(count)]

    @property
    def is_closed(self) -> bool:
        return self.is_set("index.verified_before_close")

    @property
    def is_readable(self) -> bool:
        return not self.is_closed and not self.is_set("index.blocks.read")

    @property
    def is_frozen(self) -> bool:
        """Whether a block forbids changing its aliases and mappings, and refreshing it, too."""
        return self.is_set("index.blocks.read_only")

    @property
    def block(self) -> str | None:
        """The setting that keeps it from being written, if any."""
        return next(filter(self.is_set, (f"index.blocks.{block}" for block in _BLOCKS)), None)

    @property
    def has_sequence_numbers(self) -> bool:
        is_unsearchable = self.settings.get("index.seq_no.index_options") == "doc_values_only"
        return not (self.is_set("index.disable_sequence_numbers") or is_unsearchable)

    @property
    def has_vectors(self) -> bool:
        return any(kind.endswith(("_vector", "_vectors")) for kind in self._types)

    @property
    def has_semantic_text(self) -> bool:
        return "semantic_text" in self._types

    @property
    def refresh_seconds(self) -> float:
        """We refresh no more often than its owner chose, but do not wait for ever."""
        interval = self.settings.get("index.refresh_interval", "1s")
        if not (found := re.fullmatch(r"([\d.]+)(ms|s|m|h|d)", interval)):
            return _SLOWEST_REFRESH
        return min(float(found[1]) * _UNITS[found[2]], _SLOWEST_REFRESH)

    def is_set(self, setting: str) -> bool:
        return str(self.settings.get(setting)).lower() == "true"

    @cached_property
    def fields(self) -> dict[str, Json]:
        """Every object, field and multi-field, by its dotted path."""
        return flattened(self.mapping)

    @property
    def _types(self) -> set[str]:
        return {definition.get("type", "object") for definition in self.fields.values()}


def flattened(mapping: Json) -> dict[str, Json]:
    found = {}
    pending = [("", mapping)]
    while pending:
        prefix, parent = pending.pop()
        for name, definition in (parent.get("properties", {}) | parent.get("fields", {})).items():
            found[prefix + name] = definition
            pending.append((f"{prefix}{name}.", definition))
    return found


def user_indices(engine: Engine, *names: str, hidden: bool = False) -> list[UserIndex]:
    """The indices behind these names, open or closed, less our own."""
    found: Json = {}
    for name in names:
        try:
            found |= engine.client.indices.get(
                index=name, flat_settings=True, expand_wildcards="all" if hidden else "open,closed"
            ).body
        except NotFoundError:
            continue
    return [
        UserIndex(name, it["settings"], it["mappings"], it["aliases"], it.get("data_stream"))
        for name, it in sorted(found.items())
        if not is_our_index(name)
    ]


def source_indices(engine: Engine, enrolment: Enrolment) -> list[UserIndex]:
    """The indices whose documents an enrolment tags."""
    found = user_indices(engine, enrolment.source, *enrolment.prepared)
    return [index for index in found if index.name != enrolment.into]


@dataclass(frozen=True)
class View:
    """The documents that a search of one name shows, less those that the filters leave out."""

    engine: Engine
    names: list[str]
    filters: list[Json]

    @classmethod
    def of(
        cls, engine: Engine, name: str, indices: Sequence[UserIndex], filters: list[Json]
    ) -> "View":
        """indices are those behind name. Going through the name makes an alias's filter hold."""
        if all(index.is_readable for index in indices):
            return cls(engine, [name], filters)
        # One closed index fails every search of its alias, so we stand in for the alias.
        others = [index for index in indices if index.is_readable]
        shown = [_shown_by_alias(name, index) for index in others]
        return cls(
            engine, [index.name for index in others], [*filters, {"bool": {"should": shown}}]
        )

    @classmethod
    def of_index(cls, engine: Engine, enrolment: Enrolment, index: UserIndex) -> "View":
        """The enrolled documents of one index: directly if we can, so that no other can fail it."""
        own_names = filter(None, (index.name, index.data_stream))
        is_named = any(fnmatchcase(name, enrolment.source) for name in own_names)
        alias = index.aliases.get(enrolment.source)
        if is_named or index.name in enrolment.prepared:
            return cls(engine, [index.name], enrolment.filters)
        if alias is not None and "search_routing" not in alias:
            return cls(
                engine, [index.name], [*enrolment.filters, _shown_by_alias(enrolment.source, index)]
            )
        return cls(
            engine, [enrolment.source], [*enrolment.filters, {"term": {"_index": index.name}}]
        )

    def query(self, filters: Sequence[Json] = ()) -> Json:
        return {"bool": {"filter": [*self.filters, *filters]}}

    def search(self, body: Json) -> Json:
        """body brings its own query, which must hold our filters."""
        if not self.names:
            return {"hits": {"total": {"value": 0}, "hits": []}}
        return replies.search(self.engine, self.names, body, ignore_unavailable=True)

    def latest(self, filters: Sequence[Json], body: Json, shard: int | None = None) -> list[Json]:
        """Hits without their sources, from copies that have every refreshed write."""
        body = {"query": self.query(filters), "track_total_hits": False, "_source": False, **body}
        return replies.hits(replies.search_latest(self.engine, self.names, body, shard))

    def count(self, filters: Sequence[Json] = (), shard: int | None = None) -> int:
        """Of the shards that are available."""
        if not self.names:
            return 0
        reply = self.engine.client.options(ignore_status=_NO_SHARD_AVAILABLE).count(
            index=self.names,
            query=self.query(filters),
            preference=self.engine.latest_copy(shard),
            ignore_unavailable=True,
        )
        return int(reply.body.get("count", 0))


def _shown_by_alias(alias: str, index: UserIndex) -> Json:
    own_filter = index.aliases.get(alias, {}).get("filter", {"match_all": {}})
    return {"bool": {"filter": [{"term": {"_index": index.name}}, own_filter]}}
