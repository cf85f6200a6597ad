"""Decide which background jobs an enrolment needs, and in what order."""

import secrets
import time

from indexer.engine.admin.status import requests_of
from indexer.engine.client import replies
from indexer.engine.client.dialect import Json
from indexer.engine.rebuild.schedule import next_rebuild
from indexer.engine.rebuild.steps import Plan
from indexer.engine.store.enrolment import Enrolment, digest
from indexer.engine.store.progress import Progress
from indexer.engine.store.records import TermIndex
from indexer.engine.store.state import State
from indexer.engine.sync.corpus import load_snapshot
from workers.watcher.source_monitor import Observer

_REBUILD_STEPS = ("count", "merge", "score", "tally", "publish")
# After each of these, the least rest in seconds, and the rest as a multiple of the time it took.
_RESTS = {"sweep": (5, 20), "scan": (5, 4), "growth": (0.5, 20)}


class Planner:
    """Jobs of the kinds "rebuild" and "grow" are placeholders, expanded when their turn comes."""

    def __init__(self, state: State, observer: Observer, progress: Progress) -> None:
        self._state, self._observer, self._progress = state, observer, progress
        self._rests_until = dict.fromkeys(_RESTS, 0.0)

    def plan(self, enrolment: Enrolment) -> None:
        progress, observer = self._progress, self._observer
        self._answer_requests(enrolment)
        if progress.backlog and not self._has("analyse", "tag"):
            self._backfill(progress.backlog, {"kind": "grow"})
            progress.backlog = {}
        if not progress.jobs and observer.must_scan and self._is_rested("scan"):
            self._backfill(None, {"kind": "grow"})
            progress.jobs.append({"kind": "sweep", "ends_scan": True, "started": time.time()})
        # A new index comes first, since it can reuse the records of the one that it replaces.
        is_free = not progress.jobs and set(observer.shards) <= progress.cursors.keys()
        if is_free and observer.deletions != progress.swept and self._is_rested("sweep"):
            progress.jobs.append({"kind": "sweep", "started": time.time()})
            progress.swept = observer.deletions
        is_due = time.time() >= next_rebuild(enrolment.schedule, progress.rebuilt_at)
        if is_due and progress.rebuilt_at and not progress.jobs:
            if observer.must_scan or self._contents() != progress.rebuilt_from:
                progress.jobs.append({"kind": "rebuild"})
            progress.rebuilt_at = time.time()
        if not progress.jobs and progress.cursors != progress.settled and self._is_rested("growth"):
            progress.jobs.append({"kind": "grow"})
        while progress.jobs and progress.jobs[0]["kind"] in ("rebuild", "grow"):
            progress.jobs[:1] = self._expand(progress.jobs[0], enrolment)

    def finish(self, job: Json) -> None:
        jobs = self._progress.jobs
        at = next(at for at, queued in enumerate(jobs) if queued is job)
        del jobs[at]
        if job["kind"] == "publish":
            self._follow_publication(job["plan"], job["affected"], at)
        if "started" in job:
            self._rest("scan" if job.get("ends_scan") else "sweep", time.time() - job["started"])
            self._progress.scans += bool(job.get("ends_scan"))

    def _follow_publication(self, plan: Json, affected: Json, at: int) -> None:
        jobs, sizes = self._progress.jobs, plan["sizes"]
        size = sum(sizes[code][0] for code in affected["languages"]) or len(affected["keys"])
        if jobs[at:] and jobs[at]["kind"] == "tag":
            if set(affected["languages"]) == set(sizes):
                del jobs[at]  # the rewrite takes in every document that was analysed
            else:
                at += 1
        rewrite = [{"kind": "rewrite", "size": size, **affected}] if size else []
        jobs[at:at] = [*rewrite, {"kind": "summarise", "plan": plan}]

    def _answer_requests(self, enrolment: Enrolment) -> None:
        progress, asked = self._progress, requests_of(enrolment)
        new = {name for name, value in asked.items() if progress.answered.get(name, value) != value}
        if "retag" in new:
            spans = {shard: [-1, cursor] for shard, cursor in progress.cursors.items()}
            self._backfill(
                None if self._observer.must_scan else spans, {"kind": "rebuild", "ranks_all": True}
            )
        elif "selection" in new:
            for shard, cursor in progress.cursors.items():
                progress.backlog[shard] = [-1, cursor]
        if "rebuild" in new and not any(job == {"kind": "rebuild"} for job in progress.jobs):
            # It overtakes a long backfill's writing, but follows what it depends on.
            before = ("analyse", "grow", "rebuild", "rewrite", "summarise", *_REBUILD_STEPS)
            at = max(
                (at + 1 for at, job in enumerate(progress.jobs) if job["kind"] in before), default=0
            )
            progress.jobs.insert(at, {"kind": "rebuild"})
        if "retry" in new:
            progress.jobs.append({"kind": "retry"})
        progress.answered = asked

    def _backfill(self, spans: dict[str, list[int]] | None, between: Json) -> None:
        """Statistics come before writing, so the first documents are tagged as well as the last."""

        def job(kind: str) -> Json:
            copied = {shard: list(span) for shard, span in (spans or {}).items()}
            return {"kind": kind} | ({} if spans is None else {"spans": copied})

        self._progress.jobs += [job("analyse"), between, job("tag")]

    def _expand(self, job: Json, enrolment: Enrolment) -> list[Json]:
        progress, started = self._progress, time.time()
        enrolment = self._state.enrolment(enrolment.source)
        records = TermIndex(self._state.engine, enrolment)
        records.refresh()
        sizes = records.sizes()
        self._rest("growth", time.time() - started)
        snapshot = load_snapshot(self._state, enrolment.snapshot)
        if job["kind"] == "grow" and not snapshot.is_outgrown(sizes):
            if len(progress.jobs) == 1 and not progress.backlog:
                progress.settled = dict(progress.cursors)
            return []
        if not job.get("is_swept") and self._may_hold_deleted(enrolment, sizes):
            progress.swept = self._observer.deletions
            return [{"kind": "sweep"}, job | {"kind": "rebuild", "is_swept": True}]
        progress.rebuilt_at, progress.rebuilt_from = time.time(), self._contents()
        name = f"{enrolment.token}-{secrets.token_hex(4)}"
        plan = Plan(
            name, enrolment.snapshot, enrolment.curation, sizes, job.get("ranks_all", False)
        )
        return [
            {"kind": step, "plan": plan.to_json(), "size": plan.sampled} for step in _REBUILD_STEPS
        ]

    def _may_hold_deleted(self, enrolment: Enrolment, sizes: dict[str, tuple[int, int]]) -> bool:
        if self._observer.deletions != self._progress.swept or not self._observer.indices:
            return True
        documents = replies.count(self._state.engine, enrolment.source, enrolment.query)
        return sum(size for size, _ in sizes.values()) > documents

    def _contents(self) -> str:
        totals = self._progress.totals
        return digest(
            sorted(self._progress.cursors.items()), totals.get("analysed"), totals.get("swept")
        )

    def _has(self, *kinds: str) -> bool:
        return any(job["kind"] in kinds for job in self._progress.jobs)

    def _is_rested(self, activity: str) -> bool:
        return time.monotonic() >= self._rests_until[activity]

    def _rest(self, activity: str, took: float) -> None:
        least, factor = _RESTS[activity]
        self._rests_until[activity] = time.monotonic() + max(least, factor * took)
