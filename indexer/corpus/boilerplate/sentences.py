"""The sentences of several documents, and the runs of words by which they are recognised."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array, find, run_starts, spread
from indexer.corpus.boilerplate.words import Words, mixed
from indexer.text.cleaning import BOUNDARY

KEY_BITS = 48
_SHINGLE_LETTERS = 16
_SHORT_LINE_WORDS = 3
_LEAST_FRAME_WORDS = 4
_BYLINE_LETTERS = 8
_SIGNATURE_LINE_WORDS = 6
_REPEATED_SHARE = 0.7
# Longer than nearly any name, so that a subject that is merely common is not taken for one.
_LONG_STRETCH_LETTERS = 60
_SIGN_OFF_WORDS = 2
_WHOLE, _FRAME, _SIGN_OFF = np.uint64(1), np.uint64(2), np.uint64(3)


class Text(NamedTuple):
    """One cleaned passage. document counts from 0."""

    document: int
    is_title: bool
    text: str


class Runs(NamedTuple):
    """Runs of words, each from first up to stop, with a key for its wording."""

    key: Array
    first: Array
    stop: Array


class Sentences:
    """Sentences and lines as flat arrays: first and stop are positions in words.

    Three kinds of run stand for a sentence: the whole of it; its frame, which is what is left
    without names and numbers; and its shingles, which are a few words long and overlap.
    A fourth stands only for itself: the sign-off, a name that ends a passage's last sentence.
    """

    def __init__(self, texts: Sequence[Text]) -> None:
        self.text = BOUNDARY.join([*(it.text for it in texts), ""]) or BOUNDARY
        self.text_starts = np.cumsum([0] + [len(it.text) + 1 for it in texts])
        self.words = words = Words(self.text)
        self.first, self.stop = words.sentence_bounds[:-1], words.sentence_bounds[1:]
        self.size = self.stop - self.first
        self.of_word = np.repeat(np.arange(len(self.size)), self.size)
        self.passage = np.searchsorted(self.text_starts, words.start[self.first], "right") - 1
        self.document = np.array([it.document for it in texts], int)[self.passage]
        self.letters = self.total(words.letters)
        self.is_short = (self.size <= _SHORT_LINE_WORDS) | (self.letters < _SHINGLE_LETTERS)
        self.is_title = np.array([it.is_title for it in texts], bool)[self.passage]
        self._is_all_names = self.total(~words.is_name_or_number) == 0
        self._opens_passage = np.diff(self.passage, prepend=-1) != 0
        self._ends_passage = np.diff(self.passage, append=-1) != 0
        # A field whose whole value is a name, such as a category, is no line of a text.
        is_alone = self._opens_passage & self._ends_passage
        self._is_value = is_alone & (self.is_short | self._is_all_names) & ~self.is_title
        self._hash_sums = _running_sum(words.hash)
        self.sign_offs = self._sign_offs()
        parts = self._wholes(), self._frames(), self._shingles(), self.sign_offs
        self.runs = Runs(*map(np.concatenate, zip(*parts, strict=True)))
        self.is_sign_off = np.zeros(len(self.runs.key), bool)
        self.is_sign_off[len(self.runs.key) - len(self.sign_offs.key) :] = True

    def total(self, of_words: Array) -> Array:
        """The sum over each sentence's words."""
        sum_type = np.result_type(of_words.dtype, np.uint32)
        return np.add.reduceat(of_words, self.first, dtype=sum_type)

    def whole_keys(self, first: Array, stop: Array) -> Array:
        """The keys that these runs would have if each were a sentence."""
        return _keys(self._hash_sums[stop] - self._hash_sums[first] + _WHOLE)

    def has_key(self, sorted_keys: Array) -> Array:
        """For each run."""
        return np.asarray(find(sorted_keys, self.runs.key) >= 0)

    def repeated_words(self, is_known: Array) -> Array:
        """The words of sentences that the known runs mostly cover, and of long stretches of runs.

        A stretch finds a notice that no full stop parts from the text beside it.
        """
        is_covered = self._covered_words(is_known)
        letters = self.words.letters
        covered = self.total(letters * is_covered)
        # A name or a number is expected to vary, so it counts half against the sentence.
        varying = self.total(letters * (~is_covered & self.words.is_name_or_number))
        is_repeated = covered >= _REPEATED_SHARE * (self.letters - varying / 2)
        is_repeated |= self._signers(is_repeated)

        starts = run_starts(2 * self.of_word + is_covered)
        is_long = np.add.reduceat(letters * is_covered, starts) >= _LONG_STRETCH_LETTERS
        in_stretch = np.repeat(is_long, np.diff(starts, append=len(letters)))
        in_sign_off = self._covered_words(is_known & self.is_sign_off)
        return np.asarray(is_repeated[self.of_word] | in_stretch | in_sign_off)

    def stretches(self, is_chosen: Array) -> tuple[Array, Array]:
        """The first and stop of each unbroken stretch of chosen words within a sentence."""
        first = run_starts(2 * self.of_word + is_chosen)
        stop = first + np.diff(first, append=len(is_chosen))
        return first[is_chosen[first]], stop[is_chosen[first]]

    def _covered_words(self, is_chosen: Array) -> Array:
        first, stop = self.runs.first[is_chosen], self.runs.stop[is_chosen]
        is_covered = np.zeros(len(self.words), bool)
        is_covered[spread(first, stop - first)] = True
        return is_covered

    def _signers(self, is_repeated: Array) -> Array:
        """Lines that are only a name, inside repeated text or at the head of a signature."""
        follows_one = np.roll(is_repeated & ~self._ends_passage, 1)
        precedes_one = np.roll(is_repeated, -1) & ~self._ends_passage
        opens_block = np.roll(is_repeated, -1) | self._ends_passage
        heads_signature = np.roll(opens_block & (self.size <= _SIGNATURE_LINE_WORDS), -1)
        is_placed = precedes_one & (follows_one | (heads_signature & (self.size > 1)))
        return np.asarray(is_placed & self.is_short & self._is_all_names)

    def _wholes(self) -> Runs:
        is_line = ~self._is_value & (self.total(~self.words.is_number) > 0)
        first, stop = self.first[is_line], self.stop[is_line]
        return Runs(self.whole_keys(first, stop), first, stop)

    def _frames(self) -> Runs:
        is_fixed = ~self.words.is_name_or_number
        is_fixed[self.first] = True  # its capital says nothing
        fixed = self.total(is_fixed)
        has_frame = (fixed >= _LEAST_FRAME_WORDS) & (3 * fixed >= self.size)
        # Elsewhere than at a text's edge, a frame as slight as a byline's holds subjects.
        is_byline = (self._opens_passage | self._ends_passage) & ~self.is_title & ~self._is_value
        is_byline &= (fixed > 1) & (4 * fixed >= self.size) & (fixed < self.size)
        has_frame |= is_byline & (self.total(self.words.letters * is_fixed) >= _BYLINE_LETTERS)
        keys = _keys(self.total(self.words.hash * is_fixed) + _FRAME)
        return Runs(keys[has_frame], self.first[has_frame], self.stop[has_frame])

    def _shingles(self) -> Runs:
        letters = _running_sum(self.words.letters)
        stop = np.searchsorted(letters, letters[:-1] + _SHINGLE_LETTERS)
        limit = np.where(self._is_value | self.is_short, 0, self.stop)
        first = np.flatnonzero(stop <= limit[self.of_word])
        stop = stop[first]
        return Runs(_keys(self._hash_sums[stop] - self._hash_sums[first]), first, stop)

    def _sign_offs(self) -> Runs:
        ends_in_name = (self.words.is_name_or_number & ~self.words.is_number)[self.stop - 1]
        stop = self.stop[self._ends_passage & ends_in_name & ~self.is_short & ~self.is_title]
        first = stop - _SIGN_OFF_WORDS
        return Runs(_keys(self._hash_sums[stop] - self._hash_sums[first] + _SIGN_OFF), first, stop)


def _running_sum(values: Array) -> Array:
    return np.concatenate([np.zeros(1, values.dtype), np.cumsum(values)])


def _keys(hashes: Array) -> Array:
    return (mixed(hashes) >> np.uint64(64 - KEY_BITS)).view(np.int64)
