"""Tasks carry an enrolment's name and addresses, never text. Each may run twice."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import cache
from typing import Any

from celery import current_task
from elasticsearch import ApiError
from redis import RedisError

from indexer.engine.client.dialect import Json, connect
from indexer.engine.client.replies import ENGINE_ERRORS, describe
from indexer.engine.rebuild import steps as rebuild
from indexer.engine.rebuild.summaries import summarise
from indexer.engine.store.enrolment import Address, Enrolment
from indexer.engine.store.state import State
from indexer.engine.sync.corpus import IndexCorpus, load_snapshot
from indexer.engine.sync.documents import Stage, forgive, reconcile
from indexer.engine.sync.sweep import sweep
from indexer.errors import FormatError
from workers.app import app, connection, heartbeat_key

Body = Callable[[Enrolment, list[Any], Json], Json | None]
_BEAT_SECONDS, _BEAT_LIFE_SECONDS = 3, 12


@cache
def _state() -> State:
    return State(connect(connection))


@contextlib.contextmanager
def _heartbeat(task_id: str) -> Iterator[None]:
    """Lets the watcher tell a long task from one whose machine died."""
    done = threading.Event()
    redis = app.backend.client

    def beat() -> None:
        while not done.is_set():
            with contextlib.suppress(RedisError):
                redis.set(heartbeat_key(task_id), 1, ex=_BEAT_LIFE_SECONDS)
            done.wait(_BEAT_SECONDS)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _register(name: str, body: Body) -> None:
    """A reply with "retry" blames the surroundings; an exception blames the items."""

    @app.task(name=f"kpindex.{name}")
    def run(source: str, token: str, items: list[Any], context: Json) -> Json:
        with _heartbeat(current_task.request.id):
            try:
                stored = _state().get("enrolment", source)
                enrolment = stored and Enrolment.from_json(stored.value)
                if (
                    not enrolment
                    or enrolment.token != token
                    or enrolment.removing
                    or enrolment.paused
                ):
                    return {"retry": "the enrolment is paused or removed"}
                return {"stamp": enrolment.stamp, **(body(enrolment, items, context) or {})}
            except (*ENGINE_ERRORS, FormatError) as error:
                if isinstance(error, ApiError) and error.status_code == 413:
                    raise RuntimeError(describe(error)) from None
                return {"retry": describe(error)}


def _addressed(items: list[Any]) -> list[tuple[Address, Any]]:
    return [(Address(*address), seq_no) for address, seq_no in items]


def _reconciling(stage: Stage) -> Body:
    def body(enrolment: Enrolment, items: list[Any], context: Json) -> Json:
        corpus, seen_at = (
            IndexCorpus(_state(), enrolment, context.get("draft")),
            dict(_addressed(items)),
        )
        return asdict(
            reconcile(corpus, list(seen_at), stage, seen_at if context.get("settles") else None)
        )

    return body


def _rebuilding(step: Callable[[State, Enrolment, rebuild.Plan, int], Json | None]) -> Body:
    return lambda enrolment, items, context: step(
        _state(), enrolment, rebuild.Plan(**context), items[0]
    )


def _sweep(enrolment: Enrolment, items: list[Any], _: Json) -> Json:
    return {"swept": sweep(IndexCorpus(_state(), enrolment), _addressed(items))}


def _forgive(enrolment: Enrolment, items: list[Any], _: Json) -> None:
    forgive(IndexCorpus(_state(), enrolment), [address for address, _ in _addressed(items)])


def _summarise(state: State, enrolment: Enrolment, plan: rebuild.Plan, part: int) -> None:
    summarise(state, enrolment, part, rebuild.summary_parts(load_snapshot(state, plan.name)))
    if part == 0:
        rebuild.tidy(state, enrolment, plan)


_register("analyse", _reconciling("analyse"))
_register("score", _reconciling("score"))
_register("write", _reconciling("write"))
_register("sweep", _sweep)
_register("forgive", _forgive)
_register("count", _rebuilding(rebuild.count_slice))
_register("merge", _rebuilding(rebuild.merge_counts))
_register("tally", _rebuilding(rebuild.tally_slice))
_register("publish", _rebuilding(rebuild.publish))
_register("summarise", _rebuilding(_summarise))
