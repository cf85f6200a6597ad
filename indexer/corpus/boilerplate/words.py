"""Cut text of any language into hashed words and sentences, with no dictionary."""

import unicodedata
import zlib
from enum import IntEnum
from functools import cache

import numpy as np

from indexer.arrays import Array
from indexer.text.cleaning import BOUNDARY

_SENTENCE_ENDS = f"!?|。؟।{BOUNDARY}"
# In these scripts a character says as much as several letters do.
_LETTERS_A_CHARACTER = {"CJK": 3, "KATAKANA": 2, "HIRAGANA": 2, "HANGUL": 2}
_UNSPACED_SCRIPTS = ("CJK", "KATAKANA", "HIRAGANA", "THAI", "LAO", "KHMER", "MYANMAR")
_LETTERS_A_NUMBER = 2
_LETTERS_SHIFT = np.uint64(48)
_ODD = np.uint64(0x9E3779B97F4A7C15)


class _Character(IntEnum):
    """What a character does. Those from UNSPACED on make words."""

    GAP = 0
    FULL_STOP = 1
    SENTENCE_END = 2
    UNSPACED = 3  # a word by itself
    LETTER = 4
    CAPITAL = 5
    DIGIT = 6


class Words:
    """The words of a text that ends in BOUNDARY. All numbers have one hash, and case has none.

    letters is each word's length. Sentence n is the words from sentence_bounds[n] up to the next.
    """

    def __init__(self, text: str) -> None:
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.intp)
        kind, value = _look_up(codes)
        is_in_word, is_spaced = kind >= _Character.UNSPACED, kind > _Character.UNSPACED
        joins_next = is_spaced & np.roll(is_spaced, -1)
        self.start = np.flatnonzero(is_in_word & ~np.roll(joins_next, 1))
        self.end = np.flatnonzero(is_in_word & ~joins_next) + 1

        sums = np.add.reduceat(value, self.start)
        first, last = kind[self.start], kind[self.end - 1]
        self.is_number = (first == _Character.DIGIT) | (last == _Character.DIGIT)
        sums[self.is_number] = np.uint64(_LETTERS_A_NUMBER) << _LETTERS_SHIFT
        self.letters = (sums >> _LETTERS_SHIFT).astype(np.int64)
        self.hash = mixed(sums)
        self.is_unspaced = first == _Character.UNSPACED
        self.is_name_or_number = self.is_number | (first == _Character.CAPITAL)

        is_full_stop = (kind == _Character.FULL_STOP) & ~np.roll(is_spaced, -1)
        ends = np.flatnonzero(is_full_stop | (kind == _Character.SENTENCE_END))
        self.sentence_bounds = np.union1d([0], np.searchsorted(self.start, ends))

    def __len__(self) -> int:
        return len(self.start)


def mixed(hashes: Array) -> Array:
    """Hashes whose sums say nothing about the sums of the originals."""
    product = (hashes ^ (hashes >> np.uint64(31))) * _ODD
    return np.asarray((product ^ (product >> np.uint64(29))) * _ODD)


def _look_up(codes: Array) -> tuple[Array, Array]:
    uses = np.bincount(codes)
    kinds, values = np.zeros(len(uses), np.uint8), np.zeros(len(uses), np.uint64)
    for code in np.flatnonzero(uses).tolist():
        kinds[code], values[code] = _describe(chr(code))
    return kinds.take(codes), values.take(codes)


@cache
def _describe(character: str) -> tuple[_Character, int]:
    """Its kind, and a value whose sum over a word holds the word's length above its hash."""
    if character == ".":
        return _Character.FULL_STOP, 0
    if character in _SENTENCE_ENDS:
        return _Character.SENTENCE_END, 0
    if not character.isalnum() and not unicodedata.category(character).startswith("M"):
        return _Character.GAP, 0
    script = unicodedata.name(character, "").replace("-", " ").partition(" ")[0]
    kind = _Character.CAPITAL if character.isupper() else _Character.LETTER
    if character.isdigit():
        kind = _Character.DIGIT
    elif script in _UNSPACED_SCRIPTS:
        kind = _Character.UNSPACED
    # A checksum is linear, so its square keeps different words' sums apart.
    checksum = zlib.crc32(character.lower().encode()) ** 2 >> 16 & 0xFFFFFFFF
    return kind, _LETTERS_A_CHARACTER.get(script, 1) << int(_LETTERS_SHIFT) | checksum
