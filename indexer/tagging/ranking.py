"""Scored phrases of a batch, as they pass from one stage to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from indexer.arrays import Array, best_first
from indexer.text.candidates import Candidates, identities


@dataclass(frozen=True)
class Ranking:
    """Phrases and their scores, as arrays with one entry for each phrase.

    row is a phrase's row in the batch's Candidates, or -1 if the text does not spell it. Such an
    absent phrase has its text in absent_spellings, under its identity.
    """

    document: Array
    key: Array
    row: Array
    score: Array
    evidence: Mapping[str, Array] = field(default_factory=dict)
    absent_spellings: Mapping[int, str] = field(default_factory=dict)

    @classmethod
    def of_candidates(cls, candidates: Candidates, scores: Array) -> "Ranking":
        return cls(candidates.document, candidates.key, np.arange(len(candidates)), scores)

    @classmethod
    def with_ties_settled(cls, candidates: Candidates, scores: Array) -> "Ranking":
        """For scores that often tie: whole phrases will win, then earlier, then longer ones."""
        times_alone = candidates.total(candidates.stands_alone)
        position = candidates.first[candidates.runs]
        size = candidates.size[candidates.runs]
        order = np.lexsort((-size, position, -times_alone))
        return cls.of_candidates(candidates, scores).take(order)

    def __len__(self) -> int:
        return len(self.key)

    @property
    def identity(self) -> Array:
        return identities(self.document, self.key)

    @property
    def is_absent(self) -> Array:
        return self.row < 0

    def take(self, at: Array) -> "Ranking":
        return Ranking(
            document=self.document[at],
            key=self.key[at],
            row=self.row[at],
            score=self.score[at],
            evidence={name: values[at] for name, values in self.evidence.items()},
            absent_spellings=self.absent_spellings,
        )

    def best(self, limit: int) -> "Ranking":
        """Each document's best phrases, document by document. Earlier entries win ties."""
        return self.take(best_first(self.document, self.score, limit))
