"""How an enrolment stands, and waiting until it has caught up."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from indexer.engine.client import replies
from indexer.engine.client.dialect import Json
from indexer.engine.rebuild.summaries import TaggedIndex
from indexer.engine.source.changes import read_checkpoints
from indexer.engine.source.safety import user_indices
from indexer.engine.store.enrolment import Enrolment, digest
from indexer.engine.store.progress import Progress, is_watched
from indexer.engine.store.records import FAILED, SAMPLE_RANGE, TermIndex
from indexer.engine.store.state import State

_LISTED_FAILURES = 100
_ECHO_SECONDS = 10
_PHASES = {"analyse": "analysing", "score": "ranking", "tag": "writing", "rewrite": "writing"}
_PHASES |= {"sweep": "sweeping", "retry": "retrying"}


@dataclass(frozen=True)
class Status:
    """pending counts writes not yet examined, and the documents left in background passes."""

    index: str
    state: str
    documents: int
    tagged: int
    pending: int
    failed: int
    cut: int
    rate: float
    seconds_left: int | None
    watcher: bool
    problems: list[str]
    failures: list[Json]
    totals: dict[str, int]


def requests_of(enrolment: Enrolment) -> Json:
    """What the watcher must act on when it changes."""
    return {
        "retag": digest(enrolment.settings_digest, enrolment.retags_asked),
        "rebuild": digest(enrolment.rebuilds_asked, enrolment.curation, enrolment.facet_count),
        "selection": digest(enrolment.query),
        "retry": enrolment.retries_asked,
    }


def read_progress(state: State, enrolment: Enrolment) -> Progress:
    stored = state.get("progress", enrolment.token)
    return Progress(**stored.value) if stored else Progress()


def background_left(progress: Progress) -> int:
    """For each queued pass, an estimate of the documents it has yet to visit."""
    left = 2 * sum(stop - start for start, stop in progress.backlog.values())
    for job in progress.jobs:
        left += sum(stop - start for start, stop in job.get("spans", {}).values())
        if job["kind"] in ("score", "rewrite"):
            left += round(job.get("size", 0) * (1 - job.get("after", 0) / SAMPLE_RANGE))
    return left


def read_status(state: State, source: str) -> Status:
    enrolment = state.enrolment(source)
    progress, index = read_progress(state, enrolment), TaggedIndex(state, enrolment)
    everything = {
        "size": 0,
        "track_total_hits": True,
        "query": {"bool": {"filter": enrolment.filters}},
    }
    documents = replies.search(state.engine, source, everything, ignore_unavailable=True)
    is_tagged = {"exists": {"field": f"{enrolment.names.details}.language"}}
    tagged = index.search(
        everything | {"query": {"bool": {"filter": [*enrolment.filters, is_tagged]}}}
    )
    failed = TermIndex(state.engine, enrolment).search(
        {
            "query": FAILED,
            "size": _LISTED_FAILURES,
            "track_total_hits": True,
            "_source": ["address", "failure"],
            "aggs": {
                "all": {"global": {}, "aggs": {"cut": {"filter": {"term": {"was_cut": True}}}}}
            },
        }
    )
    checkpoints = read_checkpoints(state.engine, enrolment)
    latest = checkpoints.latest if checkpoints else {}
    followed = progress.shards if progress.problems else latest
    lag = sum(
        latest[shard] - progress.cursors.get(shard, -1) for shard in followed if shard in latest
    )
    total, visits = documents["hits"]["total"]["value"], lag + background_left(progress)
    phase = _PHASES.get(progress.jobs[0]["kind"], "rebuilding") if progress.jobs else None
    return Status(
        index=source,
        state="removing"
        if enrolment.removing
        else "paused"
        if enrolment.paused
        else phase or ("tagging" if visits else "idle"),
        documents=total,
        tagged=tagged["hits"]["total"]["value"],
        pending=min(visits, total),
        failed=failed["hits"]["total"]["value"],
        cut=failed["aggregations"]["all"]["cut"]["doc_count"],
        rate=progress.rate,
        seconds_left=round(visits / progress.rate) if progress.rate else None if visits else 0,
        watcher=is_watched(state),
        problems=list(progress.problems.values()),
        failures=[
            {"index": record["address"][0], "id": record["address"][2], "reason": record["failure"]}
            for record in (hit["_source"] for hit in replies.hits(failed))
        ],
        totals=progress.totals,
    )


def wait_until_tagged(
    state: State, source: str, seconds: float, on_tick: Callable[[], None] = lambda: None
) -> bool:
    """Whether every write and request made before this call was dealt with in time."""
    deadline, enrolment = time.monotonic() + seconds, state.enrolment(source)
    checkpoints = read_checkpoints(state.engine, enrolment)
    first_scan = read_progress(state, enrolment).scans + 2  # one may be under way
    while True:
        enrolment = state.enrolment(source)
        progress = read_progress(state, enrolment)
        # A sweep changes no tag.
        has_scanned = progress.scans >= first_scan
        is_done = all(
            job["kind"] == "sweep" for job in progress.jobs
        ) and progress.answered == requests_of(enrolment)
        if is_done and not has_scanned:
            is_done = checkpoints is not None and _has_passed(
                state, enrolment, progress, checkpoints.latest
            )
        if is_done:
            _let_own_writes_pass(state, enrolment, min(deadline, time.monotonic() + _ECHO_SECONDS))
            TaggedIndex(state, enrolment).refresh()
            TermIndex(state.engine, enrolment).refresh()
            return True
        if time.monotonic() >= deadline:
            return False
        on_tick()
        time.sleep(0.25)


def _let_own_writes_pass(state: State, enrolment: Enrolment, deadline: float) -> None:
    """Until the live cursor has passed them, our own last writes count as pending."""
    checkpoints = read_checkpoints(state.engine, enrolment)
    while checkpoints and time.monotonic() < deadline:
        cursors = read_progress(state, enrolment).cursors
        if all(cursors.get(shard, seen) >= seen for shard, seen in checkpoints.latest.items()):
            return
        time.sleep(0.1)


def _has_passed(
    state: State, enrolment: Enrolment, progress: Progress, latest: dict[str, int]
) -> bool:
    """An index that is gone owes nothing, and neither does an old read-only one among others."""
    behind = {
        shard.partition("/")[0]
        for shard, seen in latest.items()
        if progress.settled.get(shard, -1) < seen
    }
    indices = user_indices(state.engine, enrolment.source, *enrolment.prepared) if behind else []
    return not any(
        index.uuid in behind
        and index.name != enrolment.into
        and not (index.is_read_only and index.name in progress.problems)
        for index in indices
    )
