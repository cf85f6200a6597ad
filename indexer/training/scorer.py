"""Examples for the scorer and the label blend."""

from collections.abc import Iterator, Sequence

import numpy as np

from indexer.arrays import find
from indexer.tagging.candidates.shortlist import SHORTLIST
from indexer.tagging.model import NEUTRAL, Model
from indexer.tagging.options import Options
from indexer.tagging.scoring.label_blend import label_blend_features
from indexer.text.document import Document
from indexer.training.corpora import is_gold, staged_batches
from indexer.training.mlp import Examples

_NEGATIVES_KEPT = 0.3
_WITH_NEIGHBOURS_FROM = 0.75
# Features that mean different things in different languages.
_NOT_NEUTRAL = ("characters", "connectors", "joints", "ends in a suffix", "shape katakana")


def scorer_examples(
    documents: Sequence[Document], language: str, model: Model
) -> Iterator[Examples]:
    """Examples with the features that the model names. Most have no neighbours, as under fast."""
    names = model.description.scorer_features
    random = np.random.default_rng(0)
    cut = int(len(documents) * _WITH_NEIGHBOURS_FROM)
    for part, neighbours in (documents[:cut], 0), (documents[cut:], 20):
        options = Options("fast", language=language, neighbours=neighbours)
        for stages, gold in staged_batches(part, model, options):
            truth = find(gold.identity, stages.candidates.identity) >= 0
            kept = np.flatnonzero(truth | (random.random(len(truth)) < _NEGATIVES_KEPT))
            rows = stages.features.select(names).T[kept]
            if model.language == NEUTRAL:
                rows[:, [names.index(name) for name in _NOT_NEUTRAL]] = 0
            yield Examples(rows, truth[kept], np.where(truth[kept], _NEGATIVES_KEPT, 1))


def label_blend_examples(
    documents: Sequence[Document], language: str, model: Model
) -> Iterator[Examples]:
    options = Options("fast", language=language)
    for stages, gold in staged_batches(documents, model, options, labelled=True):
        propagation = stages.with_propagated_labels(stages.method.rank(stages, SHORTLIST))
        features = label_blend_features(propagation, stages.candidates, stages.statistics)
        truth = is_gold(propagation.ranking, gold)
        yield Examples(features.matrix.T, truth, np.ones(len(truth)))
