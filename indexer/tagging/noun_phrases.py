"""A lean towards whole noun phrases, the safer tags where a model does not know the subject."""

from dataclasses import replace

import numpy as np

from indexer.arrays import Array, take_or_zero
from indexer.tagging.features import Features
from indexer.tagging.ranking import Ranking

# The share of a text's phrases that the lexicon knows: papers lie above this range, news below.
_UNFAMILIAR, _FAMILIAR = 0.12, 0.19
_FAMILIAR_SHARE = 0.22


def noun_phrase_odds(features: Features, strength: float) -> Array:
    """A factor on each candidate's odds."""
    familiarity = features["lexicon: familiarity"]
    lean = strength * np.interp(familiarity, [_UNFAMILIAR, _FAMILIAR], [1, _FAMILIAR_SHARE])
    is_specific = np.where(features["words"] > 1, 1, features["name"] / 2)
    return np.exp(lean * is_specific * features["whole noun phrase"])


def leaned(ranking: Ranking, factors: Array) -> Ranking:
    """Each document keeps about its sum of probabilities, so that they stay calibrated."""
    score, document = ranking.score.astype(float), ranking.document
    odds = score / (1.000001 - score) * (1 + take_or_zero(factors - 1, ranking.row))
    for _ in range(2):
        now = np.bincount(document, odds / (1 + odds)) + 1e-9
        odds *= (np.bincount(document, score) / now)[document]
    return replace(ranking, score=odds / (1 + odds))
