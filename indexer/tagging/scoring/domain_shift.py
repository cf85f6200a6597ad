"""Corrections for text whose subject the model does not know."""

from dataclasses import replace

import numpy as np

from indexer.arrays import Array, take_or_zero
from indexer.corpus.statistics import DOCUMENTS, Statistics
from indexer.tagging.candidates.label_propagation import LEAST_CARRIERS
from indexer.tagging.model import Model
from indexer.tagging.ranking import Ranking
from indexer.tagging.scoring.features import Features
from indexer.tagging.scoring.lexicon import ASSIGNED, SEEN

# The share of a text's phrases that the lexicon knows: papers lie above this range, news below.
_UNFAMILIAR, _FAMILIAR = 0.12, 0.19
_FAMILIAR_SHARE = 0.22
# A field that the model was trained on lies below this range, and a new one above it.
_NOVEL_LOG_RATIOS = (1.0, 2.2)


def noun_phrase_odds(features: Features, strength: float) -> Array:
    """A factor on each candidate's odds: whole noun phrases are the safer tags."""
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


def doubted(ranking: Ranking, statistics: Statistics, model: Model) -> Ranking:
    """An absent phrase that this corpus spells far less than training did is off its subject."""
    share = model.lexicon.phrases.lookup(ranking.key)[SEEN] / model.description["documents"]
    spelled = statistics.lookup(ranking.key)[:, DOCUMENTS]
    trust = np.minimum(1, (spelled + 1) / (share * statistics.documents / 2 + 1))
    return replace(ranking, score=ranking.score * np.where(ranking.row < 0, trust, 1))


def novelty(ranking: Ranking, statistics: Statistics, model: Model) -> Array:
    """How much people's labels should count against the model, for each phrase's document: the
    more, the commoner its neighbours' keywords are in this corpus than they were in training."""
    assigned = ranking.evidence["assigned here"]
    weight = ranking.evidence["labelled neighbours"] * (assigned > 1)
    in_training = 1 + model.lexicon.phrases.lookup(ranking.key)[ASSIGNED]
    ratio = (assigned + 1e-3) / statistics.labelled * model.description["documents"] / in_training
    total, weights = (np.bincount(ranking.document, w) for w in (weight * np.log(ratio), weight))
    of_document = (total / (weights + 1e-6))[ranking.document]
    # A keyword that several neighbours carry and training never had is new in any field.
    is_new = (ranking.evidence["labelled neighbours"] >= LEAST_CARRIERS) & (in_training == 1)
    return np.maximum(np.interp(of_document, _NOVEL_LOG_RATIOS, [0, 1]), is_new)
