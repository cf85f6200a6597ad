"""The tasks in flight for one enrolment: sent, watched, and sent again when they are lost."""

import logging
import os
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from celery import states

from indexer.engine.client.dialect import Json
from indexer.engine.store.enrolment import Enrolment
from workers.app import ANALYSE_QUEUE, BACKGROUND, LIVE, RANK_QUEUE, app, heartbeat_key

log = logging.getLogger("kpindex.watcher")

DOCUMENT_STEPS = ("analyse", "score", "write")
_TASK_SECONDS = int(os.environ.get("KPINDEX_TASK_SECONDS") or 120)
_REBUILD_TASK_SECONDS = 1800
_SILENT_SECONDS = 15
_ATTEMPTS = 3
_LONGEST_PAUSE = 15
_SUMMARY_REFUSALS = 8


@dataclass(eq=False)
class Batch:
    """commit runs once this batch and all before it in its lane are done."""

    commit: Callable[[], None]
    open_tickets: int = 0


@dataclass(eq=False)
class Ticket:
    """Items on their way through one task after another."""

    batch: Batch
    steps: tuple[str, ...]
    items: list[Any]
    context: Json
    is_live: bool
    attempts: int = 0
    refusals: int = 0
    not_before: float = 0
    task_id: str | None = None
    has_started: bool = False
    heard_at: float = 0


class Window:
    def __init__(
        self, on_reply: Callable[[Ticket, Json], bool], give_up: Callable[[Any, str], None]
    ):
        """on_reply says whether the reply still holds; if not, the task runs again."""
        self.tickets: list[Ticket] = []
        self.trouble: str | None = None
        self._on_reply, self._give_up = on_reply, give_up

    def add(self, ticket: Ticket) -> None:
        ticket.batch.open_tickets += 1
        self.tickets.append(ticket)

    def close(self, ticket: Ticket) -> None:
        ticket.batch.open_tickets -= 1
        self.tickets.remove(ticket)

    def size(self, is_live: bool) -> int:
        return sum(ticket.is_live == is_live for ticket in self.tickets)

    @property
    def is_under_pressure(self) -> bool:
        return any(ticket.refusals for ticket in self.tickets)

    def send(self, enrolment: Enrolment) -> None:
        for ticket in self.tickets:
            if ticket.task_id or time.monotonic() < ticket.not_before:
                continue
            task_id, step = str(uuid.uuid4()), ticket.steps[0]
            with app.producer_or_acquire() as producer:
                app.send_task(
                    f"kpindex.{step}",
                    (enrolment.source, enrolment.token, ticket.items, ticket.context),
                    task_id=task_id,
                    queue=_queue_of(ticket),
                    priority=LIVE if ticket.is_live else BACKGROUND,
                    time_limit=_TASK_SECONDS if step in DOCUMENT_STEPS else _REBUILD_TASK_SECONDS,
                    argsrepr=f"{len(ticket.items)} items",
                    producer=producer,
                    retry=False,
                )
            ticket.task_id, ticket.has_started, ticket.heard_at = task_id, False, time.monotonic()

    def collect(self) -> None:
        sent = {ticket.task_id: ticket for ticket in self.tickets if ticket.task_id}
        if not sent:
            return
        redis, now = app.backend.client, time.monotonic()
        keys = [app.backend.get_key_for_task(task_id) for task_id in sent]
        found = redis.mget(*keys, *map(heartbeat_key, sent))
        for at, ticket in enumerate(sent.values()):
            meta = app.backend.decode(found[at]) if found[at] else {}
            if meta.get("status") in states.READY_STATES:
                redis.delete(keys[at], heartbeat_key(ticket.task_id or ""))
                self._settle(ticket, meta)
            elif found[len(keys) + at]:
                ticket.has_started, ticket.heard_at = True, now
            elif now - ticket.heard_at > _SILENT_SECONDS:
                if ticket.has_started:
                    self._fail(ticket, "its worker died")
                elif _waiting(_queue_of(ticket), ticket.is_live):
                    ticket.heard_at = now
                else:
                    ticket.task_id = None

    def _settle(self, ticket: Ticket, meta: Json) -> None:
        reply = meta["result"]
        if meta["status"] != states.SUCCESS:
            detail = " ".join(map(str, reply.get("exc_message") or ()))
            self._fail(ticket, f"{reply.get('exc_type')}: {detail}")
            return
        ticket.task_id = None
        if "retry" in reply:
            self._postpone(ticket, reply["retry"])
            return
        ticket.refusals, self.trouble = 0, None
        if not self._on_reply(ticket, reply):
            ticket.context = ticket.context | {"settles": False}
        elif len(ticket.steps) > 1:
            ticket.steps = ticket.steps[1:]
        else:
            self.close(ticket)

    def _postpone(self, ticket: Ticket, reason: str) -> None:
        if reason != self.trouble:
            log.warning("task postponed", extra={"task": ticket.steps[0], "reason": reason})
        ticket.refusals += 1
        ticket.not_before = time.monotonic() + min(
            2 ** (min(ticket.refusals, 9) - 2), _LONGEST_PAUSE
        )
        ticket.task_id, self.trouble = None, reason
        if ticket.steps == ("summarise",) and ticket.refusals > _SUMMARY_REFUSALS:
            self.close(ticket)  # tagging must not wait for a summary; the next rebuild makes one

    def _fail(self, ticket: Ticket, reason: str) -> None:
        """Halve the batch until the document at fault is alone, then give up on that one."""
        log.warning(
            "task failed",
            extra={"task": ticket.steps[0], "items": len(ticket.items), "reason": reason},
        )
        if ticket.steps[0] not in DOCUMENT_STEPS:
            self._postpone(ticket, reason)
            return
        ticket.task_id = None
        if len(ticket.items) > 1:
            middle = len(ticket.items) // 2
            self.add(replace(ticket, items=ticket.items[middle:]))
            ticket.items = ticket.items[:middle]
        elif ticket.attempts + 1 < _ATTEMPTS:
            ticket.attempts += 1
        else:
            self._give_up(ticket.items[0], reason)
            self.close(ticket)


def _queue_of(ticket: Ticket) -> str:
    return ANALYSE_QUEUE if ticket.steps[0] == "analyse" else RANK_QUEUE


def _waiting(queue: str, is_live: bool) -> bool:
    """Whether the queue holds anything. Kombu keeps a list for each priority."""
    return bool(app.backend.client.llen(queue if is_live else f"{queue}\x06\x16{BACKGROUND}"))
