"""Token records: what is known of each token, packed into bytes that NumPy reads at once."""

import struct
import zlib
from collections.abc import Callable
from enum import IntEnum
from functools import cache

import numpy as np

from indexer.arrays import Array, find
from indexer.text.keys import stem_hash
from indexer.text.roles import Role


class Kind(IntEnum):
    """What part a token can play in a phrase. The order matters: higher is more like a word."""

    BLANK = 0
    SENTENCE_END = 1
    PUNCTUATION = 2
    STOP = 3
    CONNECTOR = 4  # "of"
    JOINT = 5  # "'s", "-based"
    NUMBER = 6
    PREFIX = 7
    SUFFIX = 8
    WEAK = 9  # in a phrase, but never a whole one
    WORD = 10


class Shape(IntEnum):
    """A token's capitals or script."""

    LOWER = 0
    CAPITALISED = 1
    UPPER = 2
    MIXED = 3
    OPENING_BRACKET = 4
    KATAKANA = 5


class WordClass(IntEnum):
    """The parts of speech that tell where a noun phrase begins and ends."""

    OTHER = 0
    ADJECTIVE = 1
    NOUN = 2
    NAME = 3


# width runs to the next token's start, so offsets are its running sum.
TOKEN = np.dtype(
    [
        ("head", "<u8"),
        ("tail", "<u8"),
        ("tail_shift", "<u8"),
        ("word", "<u4"),
        ("width", "<i4"),
        ("length", "<u2"),
        ("ending", "<u2"),
        ("kind", "u1"),
        ("shape", "u1"),
        ("word_class", "u1"),
        ("role", "u1"),
    ],
    align=True,
)
_pack = struct.Struct("<QQQIiHHBBBB").pack
ENDINGS = 4096
LONGEST_WORD = 48
_CACHE_SIZE = 300_000


class RecordCache(dict[str, bytes]):
    """Bounded, and several times as fast as lru_cache under map()."""

    def __init__(self, compute: Callable[[str], bytes]) -> None:
        self._compute = compute

    def __missing__(self, text: str) -> bytes:
        records = self._compute(text)
        if len(self) >= _CACHE_SIZE:
            self.clear()
        if len(text) <= LONGEST_WORD:
            self[text] = records
        return records


def pack_token(
    text: str,
    kind: Kind,
    stems: tuple[str, str] = ("", ""),
    shape: Shape = Shape.LOWER,
    word_class: WordClass = WordClass.OTHER,
    gap: int = 0,
    role: int = Role.NOUN,
) -> bytes:
    tail, shift = stem_hash(stems[1])
    head = tail if stems[0] == stems[1] else stem_hash(stems[0])[0]
    lower = text.lower().encode()
    word, ending = zlib.crc32(lower), zlib.crc32(lower[-3:]) % ENDINGS
    width, length = len(text) + gap, min(len(text), 0xFFFF)
    return _pack(head, tail, shift, word, width, length, ending, kind, shape, word_class, role)


class WordSet:
    """Spellings in lower case, for matching the "word" column of many records at once."""

    def __init__(self, spellings: frozenset[str]) -> None:
        self._words = np.unique(np.array([zlib.crc32(s.encode()) for s in spellings], np.uint32))
        # Most words are ruled out by their lowest bits, which is far quicker than a search.
        self._may_hold = np.zeros(2**16, bool)
        self._may_hold[self._words.astype(np.uint16)] = True

    def holds(self, words: Array) -> Array:
        is_held = self._may_hold[words.astype(np.uint16)]
        is_held[is_held] = find(self._words, words[is_held]) >= 0
        return np.asarray(is_held)


word_set = cache(WordSet)
