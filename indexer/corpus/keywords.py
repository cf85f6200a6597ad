"""Corpus keywords: sums of documents' scores, with one label for all spellings of a phrase."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from indexer.text.batch import phrase_keys
from indexer.text.keys import concept_key

_CLEAR_LEAD = 1.5
_UNAMBIGUOUS_SHARE = 0.8
_USES_A_DEFINITION = 5
_MOST_COMPARED_BY_STEM = 30_000


@dataclass(frozen=True, slots=True)
class Keyword:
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


def choose_display_forms(
    tally: Tally, previous: Mapping[str, str], by_stem: bool = False
) -> dict[str, str]:
    """A label for each label key: the spelling with most score, kept until clearly overtaken.

    "topic model" shares one with "topic modeling", "personalized" with "personalization", and an
    acronym with its long form. Two nouns do so only if by_stem: "organ" is not "organization".
    """
    key_of = {name: concept_key(name[1], name[0]) for name in tally.scores}
    leader = _same_stems(tally, key_of, by_stem)
    for short, long in _unambiguous_acronyms(tally, key_of).items():
        leader[short] = leader.get(long, long)
    groups: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for name, score in tally.scores.items():
        spellings = groups[leader.get(key_of[name], key_of[name])]
        spellings[name[1]] = spellings.get(name[1], 0) + score / (1 + 4 * _is_derived(name[1]))
    labels = {}
    for key, spellings in groups.items():
        if previous.get(key) in spellings:
            spellings[previous[key]] *= _CLEAR_LEAD
        labels[key] = max(sorted(spellings), key=spellings.__getitem__)
    return labels | {key: labels[head] for key, head in leader.items() if head in labels}


def _same_stems(
    tally: Tally, key_of: Mapping[tuple[str, str], str], words_too: bool
) -> dict[str, str]:
    names = sorted((n for n in tally.scores if n[0] == "en"), key=lambda n: (-tally.scores[n], n))
    names = sorted(names[:_MOST_COMPARED_BY_STEM], key=lambda name: _is_derived(name[1]))
    stems = phrase_keys([spelling for _, spelling in names], "en").tolist()
    first_with_stem: dict[int, str] = {}
    leader: dict[str, str] = {}
    for name, stem in zip(names, stems, strict=True):
        key = key_of[name]
        first = first_with_stem.setdefault(stem, leader.get(key, key))
        if words_too or " " in name[1] or _is_derived(name[1]):
            leader.setdefault(key, first)
    return leader


def _is_derived(spelling: str) -> bool:
    """A verb, which stands for the noun with the same stem."""
    return len(spelling) > 6 and spelling.endswith(("ed", "ize"))


def _unambiguous_acronyms(tally: Tally, key_of: Mapping[tuple[str, str], str]) -> dict[str, str]:
    """Those with one meaning, defined often enough to account for their uses."""
    meanings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (short, long), count in tally.definitions.items():
        meanings[concept_key(short, "en")][concept_key(long, "en")] += count
    uses: Counter[str] = Counter()
    known, plain_words = set(key_of.values()), set()
    for name, count in tally.documents.items():
        uses[key_of[name]] += count
        if name[1].islower():  # "CAT" must not take "cat" with it
            plain_words.add(key_of[name])
    joined = {}
    for short, counts in meanings.items():
        long, count = counts.most_common(1)[0]
        is_clear = count > _UNAMBIGUOUS_SHARE * counts.total() and short not in plain_words
        if is_clear and count * _USES_A_DEFINITION >= uses[short] and long in known:
            joined[short] = long
    return joined


def ranked_keywords(tally: Tally, label_of: Mapping[tuple[str, str], str | None]) -> list[Keyword]:
    """Best first. label_of gives each (language, spelling) its label, or None to drop it."""
    scores: defaultdict[tuple[str, str], float] = defaultdict(float)
    documents: Counter[tuple[str, str]] = Counter()
    for name, score in tally.scores.items():
        if label := label_of[name]:
            scores[name[0], label] += score
            documents[name[0], label] += tally.documents[name]
    order = sorted(scores, key=lambda name: (-round(scores[name], 9), name))
    return [Keyword(name[1], scores[name], documents[name], name[0]) for name in order]
