"""What a rebuild publishes at one stroke: statistics, labels, corpus keywords and curation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property

from indexer import exact_json
from indexer.corpus.keywords import Keyword, Tally
from indexer.corpus.statistics import SAMPLE_SIZE
from indexer.tagging.output.postprocessing import PostProcessor
from indexer.text.keys import concept_key

_MOST_LABELS = 50_000
_LEAST_DOCUMENTS = 2
_STAYING_POWER = 1.5
_LISTED_KEYWORDS = 5000


@dataclass(frozen=True)
class LanguagePart:
    """Documents are due to be ranked again if ranked before generation ranked_at, at which
    there were ranked_sizes documents and labelled documents."""

    statistics: str
    ranked_at: int
    ranked_sizes: Sequence[int]

    def is_outgrown(self, sizes: Sequence[int]) -> bool:
        """Doubling keeps the cost for each document constant; a full sample ends it."""
        pairs = zip(sizes, self.ranked_sizes, strict=True)
        return any(now >= max(2 * then, 1) and then < SAMPLE_SIZE for now, then in pairs)


@dataclass(frozen=True)
class ScopePart:
    labels: dict[str, str] = field(default_factory=dict)
    keywords: Sequence[Keyword] = ()
    facets: Sequence[str] = ()

    @cached_property
    def facet_set(self) -> frozenset[str]:
        return frozenset(self.facets)

    @classmethod
    def of(
        cls, tally: Tally, previous: "ScopePart", postprocessor: PostProcessor, size: int
    ) -> "ScopePart":
        """A facet enters among a language's best size, and leaves only when well outside them."""
        labels = postprocessor.display_forms(tally, previous.labels)
        by_language = defaultdict(list)
        for keyword in postprocessor.keywords(tally, labels):
            by_language[keyword.language].append(keyword)
        facets = [
            keyword.keyword
            for keywords in by_language.values()
            for rank, keyword in enumerate(k for k in keywords if k.documents >= _LEAST_DOCUMENTS)
            if rank < size * (_STAYING_POWER if keyword.keyword in previous.facet_set else 1)
        ]
        uses: defaultdict[str, int] = defaultdict(int)
        for (language, spelling), count in tally.documents.items():
            uses[labels[concept_key(spelling, language)]] += count
        common = {label for label, count in uses.items() if count >= _LEAST_DOCUMENTS}
        kept = {*sorted(common, key=lambda label: (-uses[label], label))[:_MOST_LABELS], *facets}
        listed = [k for keywords in by_language.values() for k in keywords[:_LISTED_KEYWORDS]]
        return cls(
            {key: label for key, label in labels.items() if label in kept},
            sorted(listed, key=lambda keyword: -keyword.score),
            list(dict.fromkeys(facets)),
        )


@dataclass(frozen=True)
class Snapshot:
    generation: int = 0
    languages: dict[str, LanguagePart] = field(default_factory=dict)
    scopes: dict[str, ScopePart] = field(default_factory=dict)
    curation: str | None = None

    def scope(self, name: str) -> ScopePart:
        return self.scopes.get(name) or ScopePart()

    def ranked_at(self, language: str) -> int:
        return self.languages[language].ranked_at if language in self.languages else 0

    def is_outgrown(self, sizes: dict[str, tuple[int, int]]) -> bool:
        parts = self.languages
        return any(
            code not in parts or parts[code].is_outgrown(size) for code, size in sizes.items()
        )

    def to_bytes(self) -> bytes:
        return exact_json.dumps(asdict(self))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Snapshot":
        stored = exact_json.loads(data)
        scopes = {
            name: ScopePart(
                part["labels"], [Keyword(**k) for k in part["keywords"]], part["facets"]
            )
            for name, part in stored["scopes"].items()
        }
        languages = {code: LanguagePart(**part) for code, part in stored["languages"].items()}
        return cls(stored["generation"], languages, scopes, stored["curation"])


def changed_keys(*sides: tuple[Snapshot, PostProcessor]) -> Iterator[str]:
    """The label keys whose label, or whose being a facet, differs between two snapshots."""
    for language in {code for snapshot, _ in sides for code in snapshot.languages}:
        curations = [postprocessor.curation(language) for _, postprocessor in sides]
        curated = {key for curation in curations for key in (*curation.labels, *curation.blocked)}
        for scope in {name for snapshot, _ in sides for name in snapshot.scopes}:
            parts = [(snapshot.scope(scope), postprocessor) for snapshot, postprocessor in sides]
            for key in curated.union(*(part.labels for part, _ in parts)):
                labels = [
                    (postprocessor.display_form(key, language, part.labels), part)
                    for part, postprocessor in parts
                ]
                if len({(label, label in part.facet_set) for label, part in labels}) > 1:
                    yield key
