"""Every phrase of a batch that could be a keyphrase, with all its occurrences."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from indexer.arrays import Array, group_bounds, run_starts, spread
from indexer.text.batch import TokenBatch
from indexer.text.keys import KEY_BITS, finish_keys
from indexer.text.names import LONGEST_NAME, find_names
from indexer.text.roles import Role
from indexer.text.tokens import Kind, Shape

Admits = Callable[[Array, Array], Array]
_LONGEST_ADMITTED = LONGEST_NAME


class Candidates:
    """One row for each distinct term of each document, in order of document and key.

    Row r's occurrences are entries runs[r] to runs[r] + count[r] of first (a token) and size.
    names has the first token and the size of each name, whatever words it holds.
    """

    def __init__(self, tokens: TokenBatch, also: Admits | None = None) -> None:
        """also admits further phrases, stop words or not, given their documents and keys."""
        self.tokens = tokens
        self.names = find_names(tokens)
        first, size = _phrase_runs(tokens, self.names, also)
        identity = identities(tokens.document[first], tokens.keys_of(first, size))
        order = np.argsort(identity, kind="stable")
        self.first, self.size = first[order], size[order]
        self.runs = run_starts(identity[order])
        self.count = np.diff(self.runs, append=len(order))
        self.identity = identity[order[self.runs]]
        self.document, self.key = documents_and_keys(self.identity)
        self.bounds = group_bounds(self.document, len(tokens.documents))

    def __len__(self) -> int:
        return len(self.key)

    @cached_property
    def row(self) -> Array:
        """The row of each occurrence."""
        return np.repeat(np.arange(len(self)), self.count)

    @cached_property
    def in_title(self) -> Array:
        return self.total(self.tokens.in_title[self.first]) > 0

    @cached_property
    def stands_alone(self) -> Array:
        """For each occurrence: no content word touches it."""
        kind = self.tokens.kind
        return np.asarray(
            (kind[self.first - 1] < Kind.PREFIX) & (kind[self.first + self.size] < Kind.PREFIX)
        )

    @cached_property
    def is_noun_phrase(self) -> Array:
        """For each occurrence: grammar lets it begin and end where it does."""
        last = self.first + self.size - 1
        return np.asarray(
            self.tokens.has(Role.OPENS)[self.first] & self.tokens.has(Role.CLOSES)[last]
        )

    def total(self, per_occurrence: Array) -> Array:
        return np.bincount(self.row, per_occurrence, len(self))

    def occurrences(self, rows: Array, limit: int) -> tuple[Array, Array]:
        """The first occurrences of each row, joined, and how many each has among them.

        Those that are no noun phrase are left out, unless the row has no other.
        """
        is_kept = self.is_noun_phrase | (self.total(self.is_noun_phrase) == 0)[self.row]
        kept = np.flatnonzero(is_kept)
        bounds = group_bounds(self.row[kept], len(self))
        counts = np.minimum(np.diff(bounds)[rows], limit)
        return kept[spread(bounds[rows], counts)], counts


def identities(document: Array, key: Array) -> Array:
    """One sortable number for a term in a document."""
    return np.asarray((document.astype(np.int64) << KEY_BITS) | key)


def documents_and_keys(identity: Array) -> tuple[Array, Array]:
    return identity >> KEY_BITS, identity & (2**KEY_BITS - 1)


def _phrase_runs(
    tokens: TokenBatch, names: tuple[Array, Array], also: Admits | None
) -> tuple[Array, Array]:
    kind, shape = tokens.kind, tokens.shape
    longest = tokens.language.longest_phrase
    is_number = kind == Kind.NUMBER
    if tokens.is_segmented:  # 3次元
        opens = ((kind >= Kind.PREFIX) & (kind != Kind.SUFFIX)) | is_number
        closes = kind >= Kind.SUFFIX
        is_katakana = shape == Shape.KATAKANA
        is_list_dot = (kind == Kind.JOINT) & (tokens.records["length"] == 1)
        is_list_dot &= ~(np.roll(is_katakana, 1) & np.roll(is_katakana, -1))
        continues = (kind >= Kind.CONNECTOR) & ~is_list_dot
    else:  # Industry 4.0
        follows_name = np.roll((shape != Shape.LOWER) & (kind == Kind.WORD), 1)
        opens = kind >= Kind.WEAK
        closes = opens | (is_number & follows_name)
        continues = closes | (kind == Kind.CONNECTOR) | (kind == Kind.JOINT)
    opens = opens & tokens.has(Role.OPENS) & ~tokens.is_bound
    closes = closes & tokens.has(Role.CLOSES) & ~np.roll(tokens.is_bound, -1)
    continues &= tokens.has(Role.FOLLOWS) & np.roll(tokens.has(Role.LEADS), 1)
    is_word = kind == Kind.WORD
    is_run = np.zeros((len(tokens), _LONGEST_ADMITTED), bool)
    # A lone adjective or verb is no tag, but its counts are evidence for the phrases it is in.
    is_run[:, 0] = (tokens.records["kind"] == Kind.WORD) & (is_word | (tokens.role == Role.NONE))
    is_run[:, 0] &= ~tokens.is_bound & ~np.roll(tokens.is_bound, -1)
    unbroken, has_word = opens, is_word
    for step in range(1, longest):
        unbroken = unbroken & np.roll(continues, -step)
        has_word = has_word | np.roll(is_word, -step)
        is_run[:, step] = unbroken & has_word & np.roll(closes, -step)
    is_run[names[0], names[1] - 1] = True
    if also is not None:
        _admit(tokens, also, is_run)
    first, extra = np.nonzero(is_run)
    return first, extra + 1


def _admit(tokens: TokenBatch, admits: Admits, is_run: Array) -> None:
    """Mark the other runs within a clause that are asked for, whatever grammar says of them."""
    kind = np.maximum(tokens.kind, tokens.records["kind"])
    may_open = (kind >= Kind.NUMBER) | (kind == Kind.STOP)
    first = np.flatnonzero(may_open & ~tokens.is_bound)
    hashes, has_word = tokens.records["head"][first], kind[first] == Kind.WORD
    for step in range(is_run.shape[1]):
        last = kind[first + step]
        may_close = (last >= Kind.NUMBER) | (tokens.is_segmented & (last == Kind.STOP))
        may_close &= ~tokens.is_bound[first + step + 1]
        new = np.flatnonzero(has_word & may_close & ~is_run[first, step])
        is_wanted = admits(tokens.document[first[new]], finish_keys(hashes[new]))
        is_run[first[new[is_wanted]], step] = True
        going = kind[first + step + 1] >= Kind.STOP
        first = first[going]
        following = tokens.records.take(first + step + 1)
        hashes = hashes[going] * following["tail_shift"] + following["tail"]
        has_word = has_word[going] | (following["kind"] == Kind.WORD)
