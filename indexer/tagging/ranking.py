"""Scored phrases of a batch, as they pass from one stage to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from indexer.arrays import Array, best_first


@dataclass(frozen=True)
class Ranking:
    """row is the phrase's candidate, or -1 if it is absent and named in absent_labels."""

    document: Array
    key: Array
    row: Array
    score: Array
    evidence: Mapping[str, Array] = field(default_factory=dict)
    absent_labels: Mapping[tuple[int, int], str] = field(default_factory=dict)

    def take(self, at: Array) -> "Ranking":
        evidence = {name: values[at] for name, values in self.evidence.items()}
        columns = self.document[at], self.key[at], self.row[at], self.score[at]
        return Ranking(*columns, evidence, self.absent_labels)

    def best(self, limit: int) -> "Ranking":
        return self.take(best_first(self.document, self.score, limit))
