"""An enrolment: which documents are tagged, how, and where the tags go."""

import hashlib
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from indexer.tagging.options import Options
from indexer.text.document import Document

Json = dict[str, Any]


def digest(*parts: object, length: int = 20) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:length]


class Address(NamedTuple):
    """A document's place. Tasks carry these, never text."""

    index: str  # type: ignore[assignment]  # hides tuple.index
    uuid: str
    id: str
    routing: str | None = None

    @classmethod
    def of_hit(cls, hit: Json, uuid: str) -> "Address":
        return cls(hit["_index"], uuid, hit["_id"], hit.get("_routing"))

    @property
    def record_id(self) -> str:
        return digest(self.uuid, self.id, self.routing, length=24)

    def target(self, index: str | None = None) -> Json:
        """As bulk and mget name a document."""
        routing = {"routing": self.routing} if self.routing else {}
        return {"_index": index or self.index, "_id": self.id, **routing}


class FieldNames(NamedTuple):
    keyphrases: str = "keyphrases"
    facets: str = "keyword_facets"
    details: str = "kpindex"


@dataclass(frozen=True)
class Enrolment:
    """source is an index, alias, pattern or data stream, and is also the enrolment's name."""

    source: str
    fields: tuple[str, ...]
    options: Options = field(default_factory=Options)
    models: dict[str, str] = field(default_factory=dict)
    names: FieldNames = field(default_factory=FieldNames)
    query: Json | None = None
    into: str | None = None
    labels_field: str | None = None
    scope_field: str | None = None
    date_field: str | None = None
    group_field: str | None = None
    facet_count: int = 500
    schedule: str = "1h"
    kept_summaries: int = 30
    settle: float = 0
    max_rate: float | None = None
    paused: bool = False
    removing: bool = False
    # Set by us.
    token: str = ""
    own_models: tuple[str, ...] = ()
    prepared: tuple[str, ...] = ()
    plain_ids: bool = True
    native_knn: bool = False
    snapshot: str | None = None
    curation: str | None = None
    rebuilds_asked: int = 0
    retags_asked: int = 0
    retries_asked: int = 0

    def to_json(self) -> Json:
        return asdict(self) | {"names": list(self.names)}

    @classmethod
    def from_json(cls, stored: Json) -> "Enrolment":
        typed: Json = {name: tuple(stored[name]) for name in ("fields", "own_models", "prepared")}
        typed |= {"options": Options(**stored["options"]), "names": FieldNames(*stored["names"])}
        return cls(**stored | typed)

    @property
    def destination(self) -> str:
        return self.into or self.source

    @property
    def filters(self) -> list[Json]:
        return [self.query] if self.query else []

    @cached_property
    def settings_digest(self) -> str:
        read = self.fields, self.labels_field, self.scope_field
        return digest(read, sorted(asdict(self.options).items()), sorted(self.models.items()))

    @property
    def stamp(self) -> str:
        """Tags made under another stamp may be out of date."""
        return f"{self.token}:{self.settings_digest}:{self.snapshot}"

    def document(self, id: str, source: Json) -> Document:
        return Document.from_record(id, source, self.fields, self.labels_field, self.scope_field)

    def fingerprint(self, document: Document) -> str:
        passages = [tuple(passage) for passage in document.passages]
        return digest(self.settings_digest, passages, document.labels, document.scope)

    def term_index(self, prefix: str) -> str:
        """An alias, so that a late write cannot create the index again."""
        return f"{prefix}-terms-{self.token}"

    def write_alias(self, prefix: str, uuid: str) -> str:
        """Goes with its index, so a write through it can neither revive nor reach a namesake."""
        return f"{self.alias_family(prefix)}{self.token}-{digest(uuid, length=8)}"

    def alias_family(self, prefix: str) -> str:
        """Shared by all enrolments that write the same field."""
        return f"{prefix}-write-{digest(self.names.keyphrases, length=6)}-"
