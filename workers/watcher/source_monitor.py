"""The state of an enrolment's source: which indices can be followed, and how far."""

import time
from collections import deque

from elasticsearch import ApiError

from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine
from indexer.engine.source.changes import admit, read_checkpoints
from indexer.engine.source.safety import UserIndex, index_hazard, user_indices
from indexer.engine.store.enrolment import Enrolment, digest

_INSPECT_SECONDS = 10


class Observer:
    """visible gives, for each shard, a _seq_no up to which search shows every settled write."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.indices: dict[str, UserIndex] = {}
        self.problems: dict[str, str] = {}
        self.visible: dict[str, int] = {}
        self.latest: dict[str, int] = {}
        self.must_scan = False
        self.deletions = ""
        self._all: list[UserIndex] = []
        self._history: deque[tuple[float, dict[str, int], int]] = deque()
        self._refreshed_at: dict[str, float] = {}
        self._inspected_at = float("-inf")
        self._listed: set[str] = set()

    @property
    def shards(self) -> list[str]:
        return [f"{uuid}/{n}" for uuid, index in self.indices.items() for n in range(index.shards)]

    def index_of(self, shard: str) -> UserIndex:
        return self.indices[shard.partition("/")[0]]

    def observe(self, enrolment: Enrolment, suspects_change: bool) -> None:
        now = time.monotonic()
        checkpoints = read_checkpoints(self._engine, enrolment)
        listed = set(checkpoints.durable) if checkpoints else set()
        patience = 1 if suspects_change else _INSPECT_SECONDS
        if listed != self._listed or now - self._inspected_at > patience:
            self._inspect(enrolment)
            self._listed, self._inspected_at = listed, now
        self.must_scan = not checkpoints or not all(
            i.has_sequence_numbers for i in self.indices.values()
        )
        if not checkpoints or self.must_scan:
            self.visible, self.latest = {}, {}
            return
        shards = [shard for shard in self.shards if shard in listed]
        self.latest = {shard: checkpoints.latest[shard] for shard in shards}
        durable = {shard: checkpoints.durable[shard] for shard in shards}
        self._history.append((now, durable, checkpoints.deletes))
        while len(self._history) > 1 and now - self._history[1][0] >= enrolment.settle:
            self._history.popleft()
        followed = set(self.shards)
        self.visible = {shard: seen for shard, seen in self.visible.items() if shard in followed}
        observed_at, durable, deletes = self._history[0]
        if now - observed_at >= enrolment.settle:
            self._reveal(durable, now)
        if all(
            self.visible.get(shard) == seen for shard, seen in durable.items() if shard in followed
        ):
            # An update can take a document out of a filter, as a delete does.
            filters = [index.aliases.get(enrolment.source, {}).get("filter") for index in self._all]
            moves = sorted(self.visible.items()) if enrolment.query or any(filters) else ()
            uuids = [index.uuid for index in self._all]
            self.deletions = digest(uuids, deletes, filters, enrolment.query, moves)

    def _reveal(self, durable: dict[str, int], now: float) -> None:
        """A checkpoint runs ahead of search until the next refresh."""
        for uuid, index in self.indices.items():
            own = {shard: seen for shard, seen in durable.items() if shard.startswith(uuid)}
            is_due = now - self._refreshed_at.get(uuid, float("-inf")) >= index.refresh_seconds
            if is_due and not own.items() <= self.visible.items():
                replies.complete(self._engine.client.indices.refresh(index=index.name))
                self._refreshed_at[uuid] = now
                self.visible |= own

    def _inspect(self, enrolment: Enrolment) -> None:
        found = user_indices(self._engine, enrolment.source, *enrolment.prepared)
        self._all = [index for index in found if index.name != enrolment.into]
        problems = {} if self._all else {enrolment.source: f"{enrolment.source} does not exist"}
        # A lone read-only index is waited for; among others it must not hold them up.
        skips_read_only = not enrolment.into and not all(i.is_read_only for i in self._all)
        for index in self._all:
            problem = index_hazard(index, enrolment, self._engine.prefix)
            if skips_read_only and index.is_read_only:
                problem = f"{index.name} is read-only, and is left as it is"
            try:
                if not problem:
                    admit(self._engine, enrolment, index)
            except ApiError as error:
                if error.status_code not in (400, 403, 404):
                    raise
                problem = f"{index.name} refused our mappings: {replies.describe(error)}"
            if problem:
                problems[index.name] = problem
        self.problems = problems
        self.indices = {index.uuid: index for index in self._all if index.name not in problems}
