"""What a task did, as it tells the watcher."""

from dataclasses import dataclass, field
from typing import NamedTuple

from indexer.engine.store.addresses import Sighting


class OwnWrite(NamedTuple):
    """One of our writes, which the watcher then need not look at."""

    uuid: str
    id: str
    seq_no: int


class HeldBack(NamedTuple):
    """Documents of one index that must be visited again: those above the _seq_no after."""

    after: int
    reason: str


@dataclass
class Outcome:
    """Counts of documents, our writes, and by uuid the indices that were in trouble."""

    analysed: int = 0
    ranked: int = 0
    conflicts: int = 0
    failures: int = 0
    swept: int = 0
    written: list[OwnWrite] = field(default_factory=list)
    held: dict[str, HeldBack] = field(default_factory=dict)

    def hold(self, sighting: Sighting, reason: str) -> None:
        """Pass over a document for its index's sake, so that other indices need not wait."""
        uuid = sighting.address.uuid
        after = -1 if sighting.seq_no is None else sighting.seq_no - 1
        if uuid not in self.held or after < self.held[uuid].after:
            self.held[uuid] = HeldBack(after, reason)
