"""A summary of one scope's corpus, as a rebuild stores it."""

from dataclasses import dataclass, field

from indexer.corpus.boilerplate.wordings import Wording

SUMMARY_COLUMNS = ["keyword", "score", "documents", "language", "change", "examples"]


@dataclass(frozen=True)
class SummaryKeyword:
    """A top keyword. Its examples are ids, so that a deleted document leaves no text here."""

    keyword: str
    language: str
    score: float
    documents: int
    examples: list[str]


@dataclass(frozen=True)
class Breakdown:
    """One period or one category, with the documents that each keyword has in it."""

    name: str
    documents: int
    keywords: dict[str, int]


@dataclass(frozen=True)
class Changes:
    """The keywords that moved since the summary before."""

    new: list[str] = field(default_factory=list)
    rose: list[str] = field(default_factory=list)
    fell: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Summary:
    """What a corpus was about at the rebuild that published this generation."""

    time: str
    scope: str
    documents: int
    keywords: list[SummaryKeyword]
    trends: list[Breakdown]
    groups: list[Breakdown]
    generation: int
    changes: Changes
    boilerplate: list[Wording] = field(default_factory=list)

    def rows(self) -> list[list[object]]:
        """The keywords as a table, under SUMMARY_COLUMNS."""
        change = {name: kind for kind, names in vars(self.changes).items() for name in names}
        return [
            [
                keyword.keyword,
                keyword.score,
                keyword.documents,
                keyword.language,
                change.get(keyword.keyword, ""),
                " ".join(keyword.examples),
            ]
            for keyword in self.keywords
        ]
