"""What the generator reads: a bounded digest of each document, as pieces with features."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import torch

from indexer.arrays import Array, group_bounds, rank_in_group
from indexer.neural.pieces import Pieces
from indexer.text.batch import TokenBatch
from indexer.text.candidates import Candidates, identities
from indexer.text.keys import KEY_BITS
from indexer.text.tokens import Kind

OPENING_TOKENS = 260
MOST_TOKENS = 380
PADDING_STEP = 16
# What the generator is told of each piece, with how many values each feature takes.
# A pair is two content words in a row. The order is that of the generator's weights.
TOKEN_FEATURES = {
    "position": 16,
    "in title, inside a word": 4,
    "word's count": 8,
    "count of the pair that it opens": 6,
    "count of the pair that it closes": 6,
    "word and pairs in a title": 8,
    "shape": 6,
}
FEATURE_COLUMN = {name: column for column, name in enumerate(TOKEN_FEATURES)}
_COUNT_STEPS = np.array([2, 3, 4, 5, 6, 8, 12])
_POSITION_STEPS = np.array([1, 3, 6, 10, 15, 22, 30, 40, 55, 75, 100, 130, 170, 220, 300])


class SpanColumn(IntEnum):
    """The columns of Source.spans."""

    FIRST_PIECE = 0
    LAST_PIECE = 1
    TOKENS = 2
    CANDIDATE = 3  # a position in Source.keys


@dataclass(frozen=True, slots=True)
class Source:
    """One document as the generator reads it. spans has a row for each candidate's occurrence."""

    pieces: Array
    features: Array
    spans: Array
    keys: Array

    @property
    def padded_length(self) -> int:
        return (len(self.pieces) // PADDING_STEP + 1) * PADDING_STEP


@dataclass(frozen=True)
class SourceBatch:
    """Several sources as padded tensors. Spans index the flattened pieces and the joined keys."""

    pieces: torch.Tensor
    features: torch.Tensor
    spans: torch.Tensor
    key_count: int

    @classmethod
    def join(cls, sources: Sequence[Source], device: torch.device) -> "SourceBatch":
        length = max(source.padded_length for source in sources)
        pieces = np.zeros((len(sources), length), np.int64)
        features = np.zeros((len(sources), length, len(TOKEN_FEATURES)), np.int64)
        spans = []
        key_count = 0
        for row, source in enumerate(sources):
            pieces[row, : len(source.pieces)] = source.pieces
            features[row, : len(source.pieces)] = source.features
            spans.append(source.spans + np.array([row * length, row * length, 0, key_count]))
            key_count += len(source.keys)
        return cls(
            pieces=torch.from_numpy(pieces).to(device),
            features=torch.from_numpy(features).to(device),
            spans=torch.from_numpy(np.concatenate(spans)).to(device),
            key_count=key_count,
        )


def read_sources(candidates: Candidates, pieces: Pieces) -> list[Source]:
    tokens = candidates.tokens
    chosen = _digest(candidates)
    spans = zip(tokens.start[chosen].tolist(), tokens.end[chosen].tolist(), strict=True)
    ids, word_bounds = pieces.encode([tokens.text[start:end] for start, end in spans])
    features = np.repeat(_token_features(tokens, chosen), np.diff(word_bounds), axis=0)
    is_inside_word = np.ones(len(features), bool)
    is_inside_word[word_bounds[:-1]] = False
    features[:, FEATURE_COLUMN["in title, inside a word"]] += is_inside_word
    piece_bounds = word_bounds[group_bounds(tokens.document[chosen], len(tokens.documents))]

    place = np.full(len(tokens), -1)
    place[chosen] = np.arange(len(chosen))
    first = place[candidates.first]
    last = place[candidates.first + candidates.size - 1]
    is_read = (first >= 0) & (last - first == candidates.size - 1)
    rows, index = np.unique(candidates.row[is_read], return_inverse=True)
    document = candidates.document[rows][index]
    key_bounds = group_bounds(candidates.document[rows], len(tokens.documents))
    span_bounds = group_bounds(document, len(tokens.documents))
    table = np.column_stack(
        [
            word_bounds[first[is_read]] - piece_bounds[document],
            word_bounds[last[is_read] + 1] - 1 - piece_bounds[document],
            candidates.size[is_read],
            index - key_bounds[document],
        ]
    ).astype(np.int16)
    return [
        Source(
            ids[piece_bounds[at] : piece_bounds[at + 1]],
            features[piece_bounds[at] : piece_bounds[at + 1]],
            table[span_bounds[at] : span_bounds[at + 1]],
            candidates.key[rows[key_bounds[at] : key_bounds[at + 1]]],
        )
        for at in range(len(tokens.documents))
    ]


def _digest(candidates: Candidates) -> Array:
    """Each document's opening, then the later sentences richest in its recurring phrases."""
    tokens = candidates.tokens
    is_read = (tokens.position < MOST_TOKENS) & (tokens.document >= 0)
    long_documents = np.flatnonzero(np.diff(tokens.bounds) > MOST_TOKENS)
    if len(long_documents):
        weights = np.log(candidates.count)[candidates.row] * (candidates.size > 1)
        richness = np.bincount(candidates.first, weights, len(tokens))
    for document in long_documents:
        rest = slice(tokens.bounds[document] + OPENING_TOKENS, tokens.bounds[document + 1])
        sentence = np.cumsum(np.roll(tokens.kind[rest] == Kind.SENTENCE_END, 1))
        density = np.bincount(sentence, richness[rest]) / (np.bincount(sentence) + 10)
        best = np.argsort(-density[sentence], kind="stable")[: MOST_TOKENS - OPENING_TOKENS]
        is_read[rest] = False
        is_read[rest.start + best] = True
    return np.flatnonzero(is_read)


def _token_features(tokens: TokenBatch, chosen: Array) -> Array:
    document = tokens.document[chosen]
    in_title = tokens.in_title[chosen]
    stem = tokens.stem_key[chosen]
    is_content = tokens.kind[chosen] >= Kind.CONNECTOR
    is_pair = is_content & np.roll(is_content, -1)
    pair = (stem * 31 + np.roll(stem, -1)) & (2**KEY_BITS - 1)

    def recurrence(key: Array, counts: Array) -> tuple[Array, Array]:
        """How often each key occurs in its document, in steps, and whether a title has it."""
        group = np.unique(identities(document, key), return_inverse=True)[1]
        count = np.bincount(group, counts)[group] * counts
        in_a_title = (np.bincount(group, in_title)[group] > 0) & counts
        return np.searchsorted(_COUNT_STEPS, count, "right"), in_a_title

    word_count, word_in_title = recurrence(stem, is_content)
    pair_count, pair_in_title = recurrence(pair, is_pair)
    pair_count = np.minimum(pair_count, 5)
    pairs_in_title = 2 * pair_in_title + 4 * np.roll(pair_in_title, 1)
    columns = {
        "position": np.searchsorted(_POSITION_STEPS, rank_in_group(document), "right"),
        "in title, inside a word": 2 * in_title,  # read_sources adds the lower bit
        "word's count": word_count,
        "count of the pair that it opens": pair_count,
        "count of the pair that it closes": np.roll(pair_count, 1),
        "word and pairs in a title": word_in_title + pairs_in_title,
        "shape": tokens.shape[chosen],
    }
    return np.column_stack([columns[name] for name in TOKEN_FEATURES]).astype(np.uint8)
