"""The Celery task that does every kind of step, and decides who is to blame when one fails.

A reply with a problem blames the servers or this worker. An exception blames the documents.
"""

import os
import socket
import sys
import threading
from functools import cache
from typing import Any

from celery import current_task, signals
from elasticsearch import ApiError, SerializationError

from indexer.engine.client.dialect import Json, connect
from indexer.engine.client.replies import ENGINE_ERRORS, TOO_LARGE, describe
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.problems import Problem, Trouble
from indexer.engine.store.state import ENROLMENT, State
from indexer.engine.sync.corpus import IndexCorpus
from indexer.engine.sync.self_test import run_self_test
from indexer.engine.tasks import Reply, perform
from indexer.errors import FormatError
from workers.app import TASK_NAME, app, connection
from workers.heartbeats import PROVEN_HEALTHY, Heartbeat, queue_key, task_key
from workers.messages import ASSIGNMENT, REPLY, Assignment


class BrokenWorkerError(Exception):
    """This process cannot tag even a good document."""


@cache
def _state() -> State:
    return State(connect(connection))


@signals.worker_ready.connect
def _announce_queues(**_: Any) -> None:
    Heartbeat(map(queue_key, app.amqp.queues.consume_from))


@app.task(name=TASK_NAME)
def run(message: Json, version: int) -> Json:
    heartbeat = Heartbeat([task_key(current_task.request.id)])
    try:
        reply = _attempt(ASSIGNMENT.load(message, version), heartbeat)
    except (BrokenWorkerError, FormatError, ImportError, OSError) as error:
        reply = _broken(error.__cause__ if isinstance(error, BrokenWorkerError) else error)
    except ENGINE_ERRORS as error:
        is_too_large = isinstance(error, ApiError) and error.status_code == TOO_LARGE
        if is_too_large or isinstance(error, SerializationError):
            raise RuntimeError(describe(error)) from None
        reply = Reply(problem=Problem(Trouble.SERVER, describe(error)))
    finally:
        heartbeat.stop()
    return REPLY.dump(reply)


def _attempt(assignment: Assignment, heartbeat: Heartbeat) -> Reply:
    stored = _state().get(ENROLMENT, assignment.source)
    enrolment = stored.value if stored and stored.value.token == assignment.token else None
    if not enrolment or not enrolment.is_active or enrolment.paused:
        return Reply(problem=Problem(Trouble.WAITING, "the enrolment is paused or removed"))
    if assignment.is_suspect:
        _prove_healthy(enrolment)
        heartbeat.announce(PROVEN_HEALTHY)
    try:
        return perform(_state(), enrolment, assignment.task)
    except ENGINE_ERRORS:
        raise
    except Exception:
        _prove_healthy(enrolment)
        raise


def _prove_healthy(enrolment: Enrolment) -> None:
    try:
        run_self_test(IndexCorpus(_state(), enrolment))
    except ENGINE_ERRORS:
        raise
    except Exception as error:
        raise BrokenWorkerError from error


def _broken(cause: BaseException | None) -> Reply:
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_initialized():
        # A CUDA error lasts as long as its process, so Celery must start another after our reply.
        threading.Timer(1, os._exit, [1]).start()
    message = (
        f"a worker on {socket.gethostname()} cannot tag ({type(cause).__name__}: "
        f"{describe(cause or Exception())[:300]}); mend it or stop it. No document is to blame"
    )
    return Reply(problem=Problem(Trouble.BROKEN_WORKER, message))
