"""Tell from the engine's own figures whether a writer gives its documents external versions."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from indexer.engine.client.dialect import Engine, Json
from indexer.engine.source.indices import UserIndex, View
from indexer.engine.store.addresses import number_of

_PAGE, _PAGES_A_SHARD = 1000, 10
# An index that has yet to get any mapping does not know the field to sort by.
IN_ORDER_OF_WRITING = {
    "sort": {"_seq_no": {"order": "asc", "unmapped_type": "long"}},
    "version": True,
    "seq_no_primary_term": True,
}
# A version as large as this is a time, which gives away its own document wherever it is.
_LEAST_TIMESTAMP = 10**8


@dataclass(frozen=True)
class VersionSurvey:
    """What the oldest documents of an index's shards show."""

    was_shrunk: bool
    has_external_versions: bool


def is_external(document: Json) -> bool:
    """Each internal version costs a sequence number, so it cannot run ahead of them."""
    return bool(document["_version"] > document["_seq_no"] + 1)


def exceed_their_writes(hits: Iterable[Json]) -> bool:
    """The same for documents together: distinct ones of one shard, in order of _seq_no.

    It does not hold for a shard that was shrunk from several, each with its own numbers.
    """
    versions = 0
    for hit in hits:
        if hit["_version"] < _LEAST_TIMESTAMP:
            versions += hit["_version"]
            if versions > hit["_seq_no"] + 1:
                return True
    return False


def survey_versions(engine: Engine, index: UserIndex) -> VersionSurvey:
    view = View(engine, [index.name], [])
    was_shrunk = "index.routing.allocation.initial_recovery._id" in index.settings
    is_excessive = False
    for shard in index.shards:
        hits = _oldest(view, number_of(shard))
        was_shrunk |= any(a["_seq_no"] == b["_seq_no"] for a, b in pairwise(hits))
        is_excessive |= exceed_their_writes(hits)
    return VersionSurvey(was_shrunk, is_excessive and not was_shrunk)


def _oldest(view: View, shard: int) -> list[Json]:
    """A document that is written again meanwhile is counted once."""
    found: dict[tuple[str, str | None], Json] = {}
    body = {"size": _PAGE, **IN_ORDER_OF_WRITING}
    after = -1
    for _ in range(_PAGES_A_SHARD):
        hits = view.latest([{"range": {"_seq_no": {"gt": after}}}], body, shard)
        for hit in hits:
            found.setdefault((hit["_id"], hit.get("_routing")), hit)
        if len(hits) < _PAGE:
            break
        after = hits[-1]["_seq_no"]
    return list(found.values())
