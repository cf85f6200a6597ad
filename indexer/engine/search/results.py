"""What a search returns."""

from dataclasses import dataclass, field

from indexer.engine.client.dialect import Json
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.tags import phrases_in, read_details
from indexer.text.cleaning import CleanText
from indexer.text.document import Document

_LONGEST_TITLE = 300


@dataclass(frozen=True)
class Hit:
    """One document that was found. absent lists the keyphrases that its text never spells."""

    id: str
    index: str
    title: str
    score: float
    keyphrases: list[str]
    absent: list[str]
    language: str | None
    document: Document = field(repr=False)

    @classmethod
    def of(cls, hit: Json, enrolment: Enrolment) -> "Hit":
        source, names = hit.get("_source", {}), enrolment.names
        document = enrolment.document(hit["_id"], source)
        details = read_details(source.get(names.details))
        title = document.passages[0].text.lstrip() if document.passages else hit["_id"]
        return cls(
            id=hit["_id"],
            index=hit["_index"],
            title=" ".join(CleanText(title[:_LONGEST_TITLE]).text.split()),
            score=hit["_score"] or 0.0,
            keyphrases=phrases_in(source.get(names.keyphrases)) if details else [],
            absent=details.absent if details else [],
            language=details.language if details else None,
            document=document,
        )

    def to_json(self) -> Json:
        return {name: value for name, value in vars(self).items() if name != "document"}


@dataclass(frozen=True)
class Results:
    """One page of hits. facets and groups map a value to its number of documents."""

    total: int
    page: int
    hits: list[Hit]
    facets: dict[str, int]
    significant: list[str]
    groups: dict[str, int]

    def to_json(self) -> Json:
        return vars(self) | {"hits": [hit.to_json() for hit in self.hits]}
