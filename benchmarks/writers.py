"""Users' writers for the fault run. Each keeps its own history, to compare the index with."""

import random
import threading
import time
from collections import Counter
from typing import Any

from benchmarks import synthetic
from indexer import exact_json
from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine

Operation = list[dict[str, Any]]
_OPERATIONS_A_REQUEST = 5
_SPELLED = exact_json.loads('{"price":19.90,"mass":1e3}')


class Writer(threading.Thread):
    """Owns its ids, so it knows what each must hold. It repeats a write until it is taken.

    Whoever holds its lock has it standing still, with every write so far acknowledged.
    """

    def __init__(
        self, engine: Engine, index: str, number: int, ids: int, operations: int, pace: float
    ) -> None:
        super().__init__(daemon=True)
        self._engine, self._index, self._chance = engine, index, random.Random(number)
        self._ids = [f"{number}-{n}" for n in range(ids)]
        self._operations, self._pace = operations, pace
        self.expected: dict[str, dict[str, Any]] = {}
        self.refused: Counter[str] = Counter()
        self.done = 0
        self.lock, self.may_stop = threading.Lock(), threading.Event()

    def run(self) -> None:
        while self.done < self._operations or not self.may_stop.is_set():
            with self.lock:
                ids = self._chance.sample(self._ids, _OPERATIONS_A_REQUEST)
                waiting = [self._next(id) for id in ids]
                while waiting := self._send(waiting):
                    time.sleep(0.5)
            self.done += _OPERATIONS_A_REQUEST
            time.sleep(_OPERATIONS_A_REQUEST * self._pace)

    def _next(self, id: str) -> Operation:
        target, seed = {"_index": self._index, "_id": id}, self._chance.randrange(10**9)
        kind = self._chance.choice(["index", "text", "other", "delete"])
        if kind == "delete" and id in self.expected:
            del self.expected[id]
            return [{"delete": target}]
        # The writer's own update would respell a price, so a document with one is always replaced.
        if kind == "index" or id not in self.expected or "price" in self.expected[id]:
            self.expected[id] = synthetic.english(seed) | (_SPELLED if seed % 4 == 0 else {})
            return [{"index": target}, self.expected[id]]
        change = {"body": synthetic.english(seed)["body"]} if kind == "text" else {"year": seed}
        self.expected[id] = self.expected[id] | change
        return [{"update": target}, {"doc": change}]

    def _send(self, operations: list[Operation]) -> list[Operation]:
        """Returns those that were refused. Nobody else writes these ids, so a conflict is ours."""
        try:
            results = replies.bulk(self._engine, operations, require_alias=True)
        except replies.ENGINE_ERRORS:
            self.refused["by the fault"] += len(operations)
            return operations
        failed = [(op, it) for op, it in zip(operations, results, strict=True) if "error" in it]
        for _, result in failed:
            self.refused["by us" if result["status"] == replies.CONFLICT else "by the fault"] += 1
        return [operation for operation, _ in failed]
