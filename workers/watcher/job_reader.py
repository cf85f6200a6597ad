"""Background jobs as streams of batches. A job is plain JSON, and records how far it has got."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from indexer.engine.client.dialect import Json
from indexer.engine.rebuild import steps as rebuild
from indexer.engine.source import changes as source
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.records import FAILED, TermIndex
from indexer.engine.store.state import State
from indexer.engine.sync.corpus import load_snapshot
from workers.watcher.source_monitor import Observer

_SWEPT_A_TASK = 1000


@dataclass(frozen=True)
class Work:
    """commit records, in the job, that this work and all before it is done."""

    steps: tuple[str, ...]
    items: list[Any]
    context: Json
    commit: Callable[[], None] = lambda: None


def tagging_steps(enrolment: Enrolment) -> tuple[str, ...]:
    """Only the generator is worth a task of its own, on the queue that GPU workers serve."""
    return ("analyse", "write") if enrolment.options.wants_generator else ("write",)


def batch_size(enrolment: Enrolment) -> int:
    size = 128 if enrolment.options.method in (None, "full", "neighbours") else 250
    return max(1, min(size, int(enrolment.max_rate or size)))


class JobReader:
    def __init__(self, state: State, enrolment: Enrolment, observer: Observer) -> None:
        self._state, self._enrolment, self._observer = state, enrolment, observer
        self._records = TermIndex(state.engine, enrolment)
        self._size = batch_size(enrolment)

    def read(self, job: Json) -> Iterator[Work]:
        kind = job["kind"]
        if kind in ("analyse", "tag"):
            steps: tuple[str, ...] = ("analyse",) if kind == "analyse" else ("write",)
            return self._shards(job, steps) if "spans" in job else self._scan(steps)
        self._records.refresh()
        if kind == "sweep":
            return self._term_records(job, [], ("sweep",), {}, _SWEPT_A_TASK)
        if kind == "retry":
            steps = ("forgive", *tagging_steps(self._enrolment))
            return self._term_records(job, [FAILED], steps, {}, self._size)
        if kind == "rewrite":
            affected = [
                {"terms": {"language": job["languages"]}},
                {"terms": {"phrases": job["keys"]}},
            ]
            return self._term_records(
                job, [{"bool": {"should": affected}}], ("write",), {}, self._size
            )
        plan = rebuild.Plan(**job["plan"])
        if kind == "score":
            due = rebuild.unranked_sample(plan, load_snapshot(self._state, plan.draft))
            return self._term_records(job, [due], ("score",), {"draft": plan.draft}, self._size)
        parts = plan.slices if kind in ("count", "tally") else 1
        if kind == "summarise":
            parts = rebuild.summary_parts(load_snapshot(self._state, plan.name))
        return (Work((kind,), [part], job["plan"]) for part in range(parts))

    def _shards(self, job: Json, steps: tuple[str, ...]) -> Iterator[Work]:
        for shard, span in job["spans"].items():
            after, stop = span
            while after < stop and shard in self._observer.shards:
                index = self._observer.index_of(shard)
                engine, size = self._state.engine, self._size
                found = source.changes(engine, self._enrolment, index, shard, (after, stop), size)
                after = found[-1][1] if len(found) == size else stop
                yield Work(steps, found, {}, partial(span.__setitem__, 0, after))

    def _scan(self, steps: tuple[str, ...]) -> Iterator[Work]:
        for index in list(self._observer.indices.values()):
            addresses = source.every_address(self._state.engine, self._enrolment, index)
            while batch := list(islice(addresses, self._size)):
                yield Work(steps, [(address, None) for address in batch], {})

    def _term_records(
        self, job: Json, filters: list[Json], steps: tuple[str, ...], context: Json, size: int
    ) -> Iterator[Work]:
        after = job.get("after", -1)
        while page := self._records.page(filters, after, size, ["address", "seq_no"]):
            after = page[-1]["sample"]
            items = [(record["address"], record["seq_no"]) for record in page]
            yield Work(steps, items, context, partial(job.update, after=after))
