"""An enrolment: which documents are tagged, how, and where the tags go."""

from dataclasses import dataclass, field
from typing import NamedTuple

from indexer.engine.client.dialect import Json
from indexer.engine.store.addresses import Address
from indexer.engine.store.digests import digest
from indexer.tagging.options import Options
from indexer.text.document import Document


class FieldNames(NamedTuple):
    """The three fields that we write in a document."""

    keyphrases: str = "keyphrases"
    facets: str = "keyword_facets"
    details: str = "kpindex"


@dataclass(frozen=True)
class Fingerprints:
    """For each stage, a value that changes only when a setting that the stage reads does."""

    analysis: str = ""
    ranking: str = ""
    output: str = ""


@dataclass(frozen=True)
class AdmittedIndex:
    """An index that we may write tags to, and what we have found out about it.

    alias is the one that we write through; an index in a data stream can have none.
    hides_details: its mapping would make the details' usual keys searchable.
    refused_writes is the engine's count of them when the index was admitted.
    """

    name: str
    alias: str | None
    hides_details: bool = False
    was_shrunk: bool = False
    has_external_versions: bool = False
    refused_writes: int = 0


@dataclass(frozen=True)
class Requests:
    """What people have asked for. The watcher acts when one of these values changes."""

    analysis: str
    ranking: str
    output: str
    rebuild: str
    selection: str
    retry: int
    audit: int = 0


@dataclass(frozen=True)
class Enrolment:
    """The settings for one source: an index, alias, pattern or data stream, which also names it."""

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

    # The rest is set by us. token tells this enrolment from an earlier one of the same source.
    token: str = ""
    setting_up: bool = False
    removing: bool = False
    fingerprints: Fingerprints = field(default_factory=Fingerprints)
    own_models: tuple[str, ...] = ()
    prepared: tuple[str, ...] = ()
    admitted: dict[str, AdmittedIndex] = field(default_factory=dict)  # by uuid
    has_unlisted_indices: bool = False  # made by format 1, which knew them only by their aliases
    plain_ids: bool = True
    native_knn: bool = False
    snapshot: str | None = None
    boilerplate: str | None = None
    curation: str | None = None
    rebuilds_asked: int = 0
    retags_asked: int = 0
    retries_asked: int = 0
    audits_asked: int = 0

    @property
    def is_active(self) -> bool:
        return not (self.setting_up or self.removing)

    @property
    def destination(self) -> str:
        return self.into or self.source

    @property
    def filters(self) -> list[Json]:
        return [self.query] if self.query else []

    @property
    def read_fields(self) -> list[str]:
        """All that tagging reads of a document."""
        return [name for name in (*self.fields, self.labels_field, self.scope_field) if name]

    @property
    def requests(self) -> Requests:
        return Requests(
            analysis=digest(self.fingerprints.analysis, self.retags_asked),
            ranking=digest(self.fingerprints.ranking, self.retags_asked),
            output=digest(self.fingerprints.output, self.retags_asked),
            rebuild=digest(self.rebuilds_asked, self.curation, self.facet_count),
            selection=digest(self.query),
            retry=self.retries_asked,
            audit=self.audits_asked,
        )

    @property
    def stamp(self) -> str:
        """Tags made under another stamp may be out of date."""
        return digest(self.token, self.fingerprints, self.snapshot, self.boilerplate)

    def document(self, id: str, source: Json) -> Document:
        return Document.from_record(id, source, self.fields, self.labels_field, self.scope_field)

    def fingerprint(self, document: Document) -> str:
        """Two documents with the same fingerprint have the same analysis."""
        passages = [tuple(passage) for passage in document.passages]
        return digest(self.fingerprints.analysis, passages, document.labels, document.scope)

    def copy_target(self, address: Address, index: str | None = None) -> Json:
        """Names a document's copy. Under an alias ids may repeat, so they take their index."""
        id = address.id if self.plain_ids else f"{address.index}/{address.id}"
        return address._replace(id=id).target(index or self.into)
