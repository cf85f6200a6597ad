"""What tagging returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from indexer.text.batch import Span


@dataclass(slots=True)
class Keyphrase:
    """One phrase of a document.

    Its score is a probability, except under tfidf (xi) and neighbours (r).
    """

    text: str
    score: float
    present: bool
    spans: Sequence[Span] = ()
    evidence: Mapping[str, float] | None = None


@dataclass(slots=True)
class TaggedDocument:
    """A document's phrases, best first.

    If was_cut, only its first two million characters were read.
    """

    id: str
    language: str
    details: list[Keyphrase]
    was_cut: bool = False
    acronyms: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def keyphrases(self) -> list[str]:
        return [phrase.text for phrase in self.details]

    def to_json(self) -> dict[str, Any]:
        details = [
            {
                "text": phrase.text,
                "score": phrase.score,
                "present": phrase.present,
                "spans": [
                    {"field": field, "item": item, "start": start, "end": end}
                    for field, item, start, end in phrase.spans
                ],
            }
            for phrase in self.details
        ]
        result = {"id": self.id, "keyphrases": self.keyphrases, "language": self.language}
        return result | {"details": details} | ({"cut": True} if self.was_cut else {})
