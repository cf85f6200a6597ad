"""Corpus keywords: sums of documents' scores over all the spellings of a phrase."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from indexer.corpus.display_forms import choose_display_forms

__all__ = ["Keyword", "Tally", "choose_display_forms", "ranked_keywords"]


@dataclass(frozen=True, slots=True)
class Keyword:
    """A corpus keyword, with the sum of its scores and the documents that have it as a tag."""

    keyword: str
    score: float
    documents: int
    language: str


@dataclass
class Tally:
    """Partial sums for one scope, by language and spelling. Tallies add up."""

    scores: defaultdict[tuple[str, str], float] = field(default_factory=lambda: defaultdict(float))
    documents: Counter[tuple[str, str]] = field(default_factory=Counter)
    definitions: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(
        self,
        language: str,
        phrases: Iterable[tuple[str, float, bool]],
        acronyms: Mapping[str, str],
    ) -> None:
        """One document's (spelling, score, whether it is among its tags), and definitions."""
        for spelling, score, is_tag in phrases:
            self.scores[language, spelling] += score
            if is_tag:
                self.documents[language, spelling] += 1
        self.definitions.update(acronyms.items())

    def update(self, other: "Tally") -> None:
        for spelling, score in other.scores.items():
            self.scores[spelling] += score
        self.documents.update(other.documents)
        self.definitions.update(other.definitions)

    def to_json(self, limit: int) -> dict[str, Any]:
        """With the best limit spellings only: most of the rest occur once."""
        best = heapq.nlargest(limit, self.scores.items(), key=itemgetter(1))
        return {
            "phrases": [[*name, score, self.documents[name]] for name, score in best],
            "definitions": [[*pair, count] for pair, count in self.definitions.items()],
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Tally":
        return cls(
            defaultdict(float, {(row[0], row[1]): row[2] for row in stored["phrases"]}),
            Counter({(row[0], row[1]): row[3] for row in stored["phrases"] if row[3]}),
            Counter({(row[0], row[1]): row[2] for row in stored["definitions"]}),
        )


def ranked_keywords(tally: Tally, form_of: Mapping[tuple[str, str], str | None]) -> list[Keyword]:
    """Best first. form_of gives each (language, spelling) its display form, or None to drop it."""
    scores: defaultdict[tuple[str, str], float] = defaultdict(float)
    documents: Counter[tuple[str, str]] = Counter()
    for name, score in tally.scores.items():
        if form := form_of[name]:
            scores[name[0], form] += score
            documents[name[0], form] += tally.documents[name]
    order = sorted(scores, key=lambda name: (-round(scores[name], 9), name))
    return [Keyword(name[1], scores[name], documents[name], name[0]) for name in order]
