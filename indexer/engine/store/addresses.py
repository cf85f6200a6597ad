"""Where a document is. Tasks and records carry addresses, never text."""

from typing import NamedTuple

from indexer.engine.client.dialect import Json
from indexer.engine.store.digests import digest

BEYOND_EVERY_WRITE = 2**62  # as a _seq_no


class Address(NamedTuple):
    """A document's place. The uuid tells its index from a later one of the same name."""

    index: str  # type: ignore[assignment]  # hides tuple.index
    uuid: str
    id: str
    routing: str | None = None

    @classmethod
    def of_hit(cls, hit: Json, uuid: str) -> "Address":
        return cls(hit["_index"], uuid, hit["_id"], hit.get("_routing"))

    @property
    def record_id(self) -> str:
        return digest(self.uuid, self.id, self.routing, length=24)

    def target(self, index: str | None = None) -> Json:
        """As bulk and multi-get requests name a document."""
        routing = {"routing": self.routing} if self.routing else {}
        return {"_index": index or self.index, "_id": self.id, **routing}


class Sighting(NamedTuple):
    """A document, and the _seq_no at which it was seen, if that is known."""

    address: Address
    seq_no: int | None = None


class Span(NamedTuple):
    """The writes to one shard whose _seq_no is above after, and at most last."""

    after: int
    last: int

    @property
    def length(self) -> int:
        return max(0, self.last - self.after)


def shard_name(uuid: str, number: int) -> str:
    return f"{uuid}/{number}"


def uuid_of(shard: str) -> str:
    return shard.partition("/")[0]


def number_of(shard: str) -> int:
    return int(shard.partition("/")[2])
