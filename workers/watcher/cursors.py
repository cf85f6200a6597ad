"""Pure changes to an enrolment's cursors, and to the record of what they have passed over."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeVar

from indexer.engine.store.addresses import Span, uuid_of
from indexer.engine.store.progress import Held, Progress
from indexer.engine.sync.outcome import HeldBack

Value = TypeVar("Value")


def moved(progress: Progress, shard: str, seq_no: int) -> Progress:
    return replace(progress, cursors=progress.cursors | {shard: seq_no})


def with_backlog(progress: Progress, spans: Mapping[str, Span]) -> Progress:
    """Leave these writes to a backfill."""
    backlog = dict(progress.backlog)
    for shard, span in spans.items():
        if span.length:
            old = backlog.get(shard, span)
            backlog[shard] = Span(min(old.after, span.after), max(old.last, span.last))
    return replace(progress, backlog=backlog)


def with_held(progress: Progress, held: Mapping[str, HeldBack], now: float) -> Progress:
    """Note writes that were passed over for their index's sake."""
    noted = dict(progress.held)
    for uuid, back in held.items():
        after = min(back.after, noted[uuid].after) if uuid in noted else back.after
        noted[uuid] = Held(after, back.reason, now)
    return replace(progress, held=noted)


def with_totals(progress: Progress, counts: Mapping[str, int]) -> Progress:
    added = {name: progress.totals.get(name, 0) + count for name, count in counts.items()}
    return replace(progress, totals=progress.totals | added)


def without_shards(progress: Progress, shards: Collection[str]) -> Progress:
    """Forget shards that are gone, or whose history has changed and which must start afresh."""

    def others(by_shard: dict[str, Value]) -> dict[str, Value]:
        return {shard: value for shard, value in by_shard.items() if shard not in shards}

    cursors = others(progress.cursors)
    uuids = set(map(uuid_of, cursors))
    return replace(
        progress,
        cursors=cursors,
        settled=others(progress.settled),
        histories=others(progress.histories),
        backlog=others(progress.backlog),
        unaudited=others(progress.unaudited),
        held={uuid: held for uuid, held in progress.held.items() if uuid in uuids},
        swept="",
    )
