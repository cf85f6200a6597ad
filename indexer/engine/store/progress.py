"""How far the watcher has got with an enrolment."""

from dataclasses import dataclass, field

from indexer.engine.store.addresses import Span
from indexer.engine.store.enrolment import Requests
from indexer.engine.store.jobs import Job
from indexer.engine.store.problems import Problem


@dataclass(frozen=True)
class Held:
    """An index's writes above the _seq_no after, which we passed over while it was in trouble."""

    after: int
    reason: str
    since: float


@dataclass(frozen=True)
class Progress:
    """Every write up to a shard's cursor is tagged, or else it is in backlog, held or a job."""

    # The requests that have been turned into jobs.
    answered: Requests

    # By shard. settled is where a cursor stood when nothing was left to do for the writes before
    # it. A cursor holds only as long as its shard keeps the history that is noted here.
    cursors: dict[str, int] = field(default_factory=dict)
    settled: dict[str, int] = field(default_factory=dict)
    histories: dict[str, str] = field(default_factory=dict)
    backlog: dict[str, Span] = field(default_factory=dict)
    held: dict[str, Held] = field(default_factory=dict)  # by the index's uuid

    jobs: tuple[Job, ...] = ()
    jobs_made: int = 0
    rests_until: dict[str, float] = field(default_factory=dict)

    # swept is the sign of deletions as the last sweep began, and sweep_after where it has got to.
    swept: str = ""
    sweep_after: int | None = None
    unaudited: dict[str, Span] = field(default_factory=dict)
    scans: int = 0
    rebuilt_at: float = 0
    rebuilt_from: str = ""
    swept_by_last_rebuild: int = 0
    applied_curation: str | None = None

    # For status: what only the watcher can know.
    problems: tuple[Problem, ...] = ()
    rate: float = 0
    totals: dict[str, int] = field(default_factory=dict)

    @property
    def awaited_jobs(self) -> list[Job]:
        return [job for job in self.jobs if not job.is_upkeep]
