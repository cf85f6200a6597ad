"""What a rebuild publishes at one stroke: statistics, display forms, keywords and curation."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from indexer import exact_json
from indexer.corpus.keywords import Keyword
from indexer.corpus.statistics import SAMPLE_SIZE
from indexer.engine.store import upgrades
from indexer.engine.store.blobs import Blobs
from indexer.formats import Format


class CorpusSize(NamedTuple):
    """How many documents one language has, and how many of them people labelled."""

    documents: int
    labelled: int


@dataclass(frozen=True)
class LanguagePart:
    """One language's statistics, by the name of their blob.

    A document is due to be ranked again if that was last done before the generation ranked_at.
    ranked_sizes is how large the corpus was at that generation.
    """

    statistics: str
    ranked_at: int
    ranked_sizes: CorpusSize

    def is_outgrown(self, size: CorpusSize) -> bool:
        """Doubling keeps the cost for each document constant; a full sample ends it."""
        pairs = zip(size, self.ranked_sizes, strict=True)
        return any(now >= max(2 * then, 1) and then < SAMPLE_SIZE for now, then in pairs)


@dataclass(frozen=True)
class ScopePart:
    """One tenant's display forms (by concept key), corpus keywords and facets."""

    display_forms: dict[str, str] = field(default_factory=dict)
    keywords: list[Keyword] = field(default_factory=list)
    facets: list[str] = field(default_factory=list)

    @cached_property
    def facet_set(self) -> frozenset[str]:
        return frozenset(self.facets)


@dataclass(frozen=True)
class Snapshot:
    """What ranking needs to know of the corpus. curation names the blob of its rules.

    boilerplate_revision is that of the boilerplate which its statistics leave out.
    """

    generation: int = 0
    languages: dict[str, LanguagePart] = field(default_factory=dict)
    scopes: dict[str, ScopePart] = field(default_factory=dict)
    curation: str | None = None
    boilerplate_revision: int = 0

    def scope(self, name: str) -> ScopePart:
        return self.scopes.get(name) or ScopePart()

    def ranked_at(self, language: str) -> int:
        return self.languages[language].ranked_at if language in self.languages else 0

    def is_outgrown(self, sizes: Mapping[str, CorpusSize]) -> bool:
        return any(
            code not in self.languages or self.languages[code].is_outgrown(size)
            for code, size in sizes.items()
        )


_FORMAT = Format("a snapshot", upgrades.BLOB_VERSION, Snapshot, upgrades.SNAPSHOT)


def store_snapshot(blobs: Blobs, name: str, snapshot: Snapshot, owner: str) -> None:
    blobs.put(name, exact_json.dumps(_FORMAT.dump(snapshot)), owner)


@lru_cache(8)  # a blob never changes
def load_snapshot(blobs: Blobs, name: str | None) -> Snapshot:
    if not name:
        return Snapshot()
    blob = blobs.get(name)
    return _FORMAT.load(json.loads(blob.data), blob.version)
