"""How often phrases and words were keywords in the training documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexer.arrays import Array, KeyIndex, sum_by_key, take_or_zero
from indexer.text.keys import KEY_BITS

SEEN, CHOSEN, ASSIGNED = range(3)
TOKENS, BEGINS, ENDS, INSIDE, PRECEDES, FOLLOWS = range(6)


def short_keys(keys: Array) -> Array:
    """32 bits are enough for a table that only supplies evidence."""
    return keys >> (KEY_BITS - 32)


@dataclass(frozen=True)
class Counts:
    keys: Array
    counts: Array

    @classmethod
    def total(cls, parts: Sequence["Counts"]) -> "Counts":
        keys = np.concatenate([part.keys for part in parts])
        return cls(*sum_by_key(keys, np.concatenate([part.counts for part in parts], dtype="i4")))

    def where(self, is_kept: Array) -> "Counts":
        return Counts(self.keys[is_kept], self.counts[is_kept])

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    def lookup(self, keys: Array) -> Array:
        """One row for each column of the table."""
        found = take_or_zero(self.counts, self._index.find(short_keys(keys)))
        return np.ascontiguousarray(found.T, np.float32)


@dataclass(frozen=True)
class Lexicon:
    """phrases counts documents in which a phrase was SEEN, was seen and CHOSEN, or was ASSIGNED
    whether seen or not. words counts a stem's TOKENS, and their places in and around keywords."""

    phrases: Counts
    words: Counts

    @classmethod
    def empty(cls) -> "Lexicon":
        return cls(*(Counts(np.zeros(0, np.int64), np.zeros((0, n), np.int32)) for n in (3, 6)))

    @classmethod
    def total(cls, parts: Sequence["Lexicon"]) -> "Lexicon":
        return cls(Counts.total([p.phrases for p in parts]), Counts.total([p.words for p in parts]))

    def pruned(self) -> "Lexicon":
        seen, _, assigned = self.phrases.counts.T
        is_telling = (seen >= 8) | (assigned >= 2) | ((assigned >= 1) & (seen >= 1))
        is_frequent = self.words.counts[:, TOKENS] >= 5
        return Lexicon(self.phrases.where(is_telling), self.words.where(is_frequent))

    def to_arrays(self) -> dict[str, Array]:
        return {
            "phrases.keys": self.phrases.keys.astype(np.uint32),
            "phrases.counts": np.minimum(self.phrases.counts, 2**16 - 1).astype(np.uint16),
            "words.keys": self.words.keys.astype(np.uint32),
            "words.counts": self.words.counts.astype(np.int32),
        }

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Array]) -> "Lexicon":
        names = "phrases", "words"
        return cls(
            *(Counts(stored[f"{n}.keys"].astype("i8"), stored[f"{n}.counts"]) for n in names)
        )
