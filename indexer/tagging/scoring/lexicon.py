"""How often phrases and words were labels in the training documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from indexer.arrays import Array, KeyIndex, sum_by_key, take_or_zero
from indexer.text.keys import KEY_BITS

_SHORT_KEY_BITS = 32


class PhraseCount(IntEnum):
    """The columns of Lexicon.phrases, in their stored order. Each counts training documents."""

    SEEN = 0  # that spell the phrase
    CHOSEN = 1  # that spell it and have it as a label
    ASSIGNED = 2  # that have it as a label, spelled or not


class WordCount(IntEnum):
    """The columns of Lexicon.words, in their stored order. Each counts tokens of a stem."""

    TOKENS = 0
    BEGINS = 1  # where the text spells one of its labels
    ENDS = 2
    INSIDE = 3
    PRECEDES = 4
    FOLLOWS = 5


def short_keys(keys: Array) -> Array:
    """Fewer bits are enough for a table that only supplies evidence."""
    return keys >> (KEY_BITS - _SHORT_KEY_BITS)


@dataclass(frozen=True)
class Counts:
    """A table with a row of counts for each short key. lookup() needs the keys sorted."""

    keys: Array
    counts: Array

    @classmethod
    def empty(cls, columns: int) -> "Counts":
        return cls(np.zeros(0, np.int64), np.zeros((0, columns), np.int32))

    @classmethod
    def total(cls, parts: Sequence["Counts"]) -> "Counts":
        keys = np.concatenate([part.keys for part in parts])
        counts = np.concatenate([part.counts for part in parts], dtype=np.int32)
        return cls(*sum_by_key(keys, counts))

    def where(self, is_kept: Array) -> "Counts":
        return Counts(self.keys[is_kept], self.counts[is_kept])

    def lookup(self, keys: Array) -> Array:
        """The counts of whole term keys, with a row for each column of the table."""
        found = take_or_zero(self.counts, self._index.find(short_keys(keys)))
        return np.ascontiguousarray(found.T, np.float32)

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)


@dataclass(frozen=True)
class Lexicon:
    """What training saw of each phrase (by PhraseCount) and of each stem (by WordCount)."""

    phrases: Counts
    words: Counts

    @classmethod
    def empty(cls) -> "Lexicon":
        return cls(Counts.empty(len(PhraseCount)), Counts.empty(len(WordCount)))

    @classmethod
    def total(cls, parts: Sequence["Lexicon"]) -> "Lexicon":
        return cls(Counts.total([p.phrases for p in parts]), Counts.total([p.words for p in parts]))

    def pruned(self) -> "Lexicon":
        seen = self.phrases.counts[:, PhraseCount.SEEN]
        assigned = self.phrases.counts[:, PhraseCount.ASSIGNED]
        is_telling = (seen >= 8) | (assigned >= 2) | ((assigned >= 1) & (seen >= 1))
        is_frequent = self.words.counts[:, WordCount.TOKENS] >= 5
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
        return cls(
            phrases=Counts(stored["phrases.keys"].astype(np.int64), stored["phrases.counts"]),
            words=Counts(stored["words.keys"].astype(np.int64), stored["words.counts"]),
        )
