"""Examples for the scorer and the label blend."""

from collections.abc import Iterator, Sequence

import numpy as np

from indexer.arrays import Array, find
from indexer.tagging.model import NEUTRAL, Model
from indexer.tagging.options import Options
from indexer.tagging.stages import SHORTLIST
from indexer.text.document import Document
from indexer.training.corpora import is_gold, staged_batches

Examples = tuple[Array, Array, Array]

_NEGATIVES_KEPT = 0.3
_WITH_NEIGHBOURS_FROM = 0.75
# Features that mean different things in different languages.
_NOT_NEUTRAL = ("characters", "connectors", "joints", "ends in a suffix", "shape katakana")


def scorer_examples(
    documents: Sequence[Document], language: str, model: Model
) -> Iterator[Examples]:
    """Features, truth and weights. Most are made without neighbours, as the fast method runs."""
    random = np.random.default_rng(0)
    cut = int(len(documents) * _WITH_NEIGHBOURS_FROM)
    for part, neighbours in (documents[:cut], 0), (documents[cut:], 20):
        options = Options("fast", language=language, neighbours=neighbours)
        for stages, gold in staged_batches(part, model, options):
            truth = find(gold.identity, stages.candidates.identity) >= 0
            kept = np.flatnonzero(truth | (random.random(len(truth)) < _NEGATIVES_KEPT))
            rows = stages.features.matrix.T[kept]
            if model.language == NEUTRAL:
                rows[:, [stages.features.names[name] for name in _NOT_NEUTRAL]] = 0
            yield rows, truth[kept], np.where(truth[kept], _NEGATIVES_KEPT, 1)


def label_blend_examples(
    documents: Sequence[Document], language: str, model: Model
) -> Iterator[Examples]:
    options = Options("fast", language=language)
    for stages, gold in staged_batches(documents, model, options, labelled=True):
        ranking, features = stages.borrowed(stages.own_ranking(SHORTLIST))
        yield features.T, is_gold(ranking, gold), np.ones(len(ranking.key))


def joined(parts: Iterator[Examples]) -> Examples:
    features, truth, weights = map(np.concatenate, zip(*parts, strict=True))
    return features, truth, weights
