"""The watcher's background jobs. Each is a value that also says how far it has got."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from indexer.corpus.statistics import SAMPLE_SIZE
from indexer.engine.client.dialect import Json
from indexer.engine.store.addresses import Span
from indexer.engine.store.records import SAMPLE_RANGE
from indexer.engine.store.snapshot import CorpusSize

_DOCUMENTS_A_SLICE = 12_500


class Step(StrEnum):
    """What one task does."""

    ANALYSE = "analyse"
    SCORE = "score"
    WRITE = "write"
    SWEEP = "sweep"
    CLEAR_FAILURE = "clear failure"
    LEARN = "learn"
    ADOPT = "adopt"
    COUNT = "count"
    MERGE = "merge"
    TALLY = "tally"
    PUBLISH = "publish"
    SUMMARISE = "summarise"

    @property
    def reads_text(self) -> bool:
        return self in (Step.ANALYSE, Step.SCORE, Step.WRITE)


# They come before a rebuild, and before a backfill that brings most of the corpus.
BOILERPLATE_STEPS = (Step.LEARN, Step.ADOPT)
# Up to its publication. Rewriting the documents and summarising follow.
REBUILD_STEPS = (Step.COUNT, Step.MERGE, Step.SCORE, Step.TALLY, Step.PUBLISH)


@dataclass(frozen=True)
class Plan:
    """What all the steps of one rebuild share.

    Its blobs' names start with name. previous and boilerplate name the blobs that it will replace.
    """

    name: str
    previous: str | None
    curation: str | None
    sizes: dict[str, CorpusSize]
    ranks_all: bool = False
    rewrites_all: bool = False
    follows_deletes: bool = False
    boilerplate: str | None = None
    learning_parts: int = 1

    @property
    def draft(self) -> str:
        return f"{self.name}-draft"

    @property
    def sampled(self) -> int:
        return sum(min(size.documents, SAMPLE_SIZE) for size in self.sizes.values())

    @property
    def slices(self) -> int:
        return max(1, math.ceil(self.sampled / _DOCUMENTS_A_SLICE))

    @property
    def samples_all(self) -> bool:
        return all(size.documents <= SAMPLE_SIZE for size in self.sizes.values())

    def sample(self, language: str, part: int = 0, parts: int = 1) -> list[Json]:
        """Filters for the term records of one slice of a language's sample."""
        limit = int(SAMPLE_RANGE * min(1, SAMPLE_SIZE / self.sizes[language].documents))
        span = {"gte": limit * part // parts, "lt": limit * (part + 1) // parts}
        return [{"term": {"language": language}}, {"range": {"sample": span}}]


@dataclass(frozen=True)
class Affected:
    """The documents that a step may change: whole languages, concept keys and pools.

    ranked_since adds those that were ranked at that generation or later, or are not ranked.
    """

    languages: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    pools: tuple[str, ...] = ()
    ranked_since: int | None = None


@dataclass(frozen=True)
class Measurement:
    """The corpus as a rebuild finds it when its turn comes."""

    plan: Plan
    is_outgrown: bool
    has_surplus_records: bool


@dataclass(frozen=True, kw_only=True)
class _Job:
    """What all jobs share. A job's number tells it from every other, also once it has advanced."""

    number: int = 0

    @property
    def visits_left(self) -> float:
        """About how many documents it has yet to visit."""
        return 0

    @property
    def is_upkeep(self) -> bool:
        """Upkeep gives way to any other job, and nobody waits for it."""
        return False


@dataclass(frozen=True, kw_only=True)
class SourcePass(_Job):
    """A pass over each shard's span of writes; with no spans, a scan of every document.

    density is how many documents there are for each sequence number.
    """

    spans: dict[str, Span] | None
    density: float = 1

    @property
    def visits_left(self) -> float:
        return self.density * sum(span.length for span in (self.spans or {}).values())


@dataclass(frozen=True, kw_only=True)
class Analyse(SourcePass):
    """A backfill's first pass, which stores each document's analysis."""

    kind: Literal["analyse"] = "analyse"


@dataclass(frozen=True, kw_only=True)
class Tag(SourcePass):
    """A backfill's last pass, which writes the tags."""

    kind: Literal["tag"] = "tag"


@dataclass(frozen=True, kw_only=True)
class Audit(SourcePass):
    """Compares the next budget documents with our records and their tags, and repairs them."""

    kind: Literal["audit"] = "audit"
    budget: int

    @property
    def is_upkeep(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class Rebuild(_Job):
    """Measures the corpus, and is then replaced by the steps of a rebuild, or by nothing.

    With only_learns it stops once the boilerplate is known, and with has_learnt it starts there.
    """

    kind: Literal["rebuild"] = "rebuild"
    only_if_outgrown: bool = False
    ranks_all: bool = False
    rewrites_all: bool = False
    only_learns: bool = False
    has_learnt: bool = False
    is_swept: bool = False
    expected_visits: float = 0
    measurement: Measurement | None = None

    @property
    def visits_left(self) -> float:
        return self.expected_visits


@dataclass(frozen=True, kw_only=True)
class RebuildStep(_Job):
    """A step that works on a rebuild's slices or scopes. Switching blobs fills in affected."""

    kind: Literal["rebuild step"] = "rebuild step"
    step: Step
    plan: Plan
    affected: Affected = Affected()


@dataclass(frozen=True, kw_only=True)
class RecordPass(_Job):
    """A pass over about size term records in the order of their hash, from after on."""

    after: int = -1
    size: int = 0

    @property
    def visits_left(self) -> float:
        return self.size * (1 - max(self.after, 0) / SAMPLE_RANGE)


@dataclass(frozen=True, kw_only=True)
class Revise(RecordPass):
    """Reads the documents of tenants with new boilerplate, and analyses those that it changes."""

    kind: Literal["revise"] = "revise"
    affected: Affected


@dataclass(frozen=True, kw_only=True)
class Score(RecordPass):
    """Ranks the sample's documents that a rebuild's new statistics make due."""

    kind: Literal["score"] = "score"
    plan: Plan


@dataclass(frozen=True, kw_only=True)
class Rewrite(RecordPass):
    """Writes the tags that a rebuild has changed."""

    kind: Literal["rewrite"] = "rewrite"
    affected: Affected
    ends_backfill: bool = False


@dataclass(frozen=True, kw_only=True)
class Retry(RecordPass):
    """Tries the failed documents again."""

    kind: Literal["retry"] = "retry"


@dataclass(frozen=True, kw_only=True)
class Sweep(RecordPass):
    """Drops the records of documents that are gone.

    With a budget it stops after that many records. With a plan it covers only that plan's sample.
    """

    kind: Literal["sweep"] = "sweep"
    budget: int | None = None
    plan: Plan | None = None
    ends_scan: bool = False
    started: float = 0

    @property
    def is_upkeep(self) -> bool:
        return self.budget is not None


Job = Annotated[
    Analyse | Tag | Audit | Rebuild | RebuildStep | Revise | Score | Rewrite | Retry | Sweep,
    Field(discriminator="kind"),
]
