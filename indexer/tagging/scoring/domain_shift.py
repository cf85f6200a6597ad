"""Domain shift corrections, for text that is unlike the model's training documents."""

from dataclasses import replace

import numpy as np

from indexer.arrays import Array, take_or_zero
from indexer.corpus.statistics import Statistics, TermCount
from indexer.tagging.candidates.label_propagation import LABEL_VOTERS, LEAST_VOTERS, TIMES_ASSIGNED
from indexer.tagging.ranking import Ranking
from indexer.tagging.scoring.lexicon import Lexicon, PhraseCount
from indexer.tagging.scoring.table import FeatureTable, document_total

# The share of a text's phrases that the lexicon knows: news lies below this range, papers above.
_FAMILIARITY_RANGE = (0.12, 0.19)
# The share of the model's noun_phrase_lean that applies at each end of that range.
_LEAN_SHARES = (1, 0.22)
# The log of how much commoner labels are in the corpus than they were in training. A field that
# the model was trained on lies below this range, and a new one above it.
_NOVELTY_RANGE = (1.0, 2.2)
_LEAST_CORPUS = 20
# On lone validation abstracts, two in three absent phrases above this are right, and at most one
# in three of those below it.
_SURE = 0.4
_TRUST_IN_A_GUESS = 0.05  # which puts it below the floor


def noun_phrase_factors(features: FeatureTable, strength: float) -> Array:
    """A factor on each candidate's odds. Out of domain, whole noun phrases are the safer tags."""
    lean = strength * np.interp(features["lexicon: familiarity"], _FAMILIARITY_RANGE, _LEAN_SHARES)
    specificity = np.where(features["words"] > 1, 1, features["name"] / 2)
    return np.exp(lean * specificity * features["whole noun phrase"])


def scale_odds(ranking: Ranking, factors: Array) -> Ranking:
    """Multiply each present phrase's odds by its candidate's factor.

    Each document keeps about its sum of probabilities, so that they stay calibrated.
    """
    score = ranking.score.astype(float)
    odds = score / (1.000001 - score) * (1 + take_or_zero(factors - 1, ranking.row))
    wanted_sum = document_total(ranking.document, score)
    for _ in range(2):
        odds *= wanted_sum / (document_total(ranking.document, odds / (1 + odds)) + 1e-9)
    return replace(ranking, score=odds / (1 + odds))


def discount_absent_phrases(
    ranking: Ranking, statistics: Statistics, lexicon: Lexicon, training_documents: int
) -> Ranking:
    """An absent phrase that this corpus spells far less often than training did is off subject."""
    share_in_training = lexicon.phrases.lookup(ranking.key)[PhraseCount.SEEN] / training_documents
    spelled = statistics.lookup(ranking.key)[:, TermCount.DOCUMENTS]
    half_of_expected = share_in_training * statistics.documents / 2
    trust = np.minimum(1, (spelled + 1) / (half_of_expected + 1))
    return replace(ranking, score=ranking.score * np.where(ranking.is_absent, trust, 1))


def discount_guesses(ranking: Ranking, statistics: Statistics) -> Ranking:
    """With no corpus to check it against, an absent phrase is a guess unless the model is sure."""
    if statistics.documents >= _LEAST_CORPUS:
        return ranking
    is_spelled_elsewhere = statistics.lookup(ranking.key)[:, TermCount.DOCUMENTS] > 0
    is_guess = ranking.is_absent & ~is_spelled_elsewhere & (ranking.score < _SURE)
    return replace(ranking, score=ranking.score * np.where(is_guess, _TRUST_IN_A_GUESS, 1))


def trust_in_labels(
    ranking: Ranking, statistics: Statistics, lexicon: Lexicon, training_documents: int
) -> Array:
    """For each phrase, from 0 to 1: how far the corpus's labels should overrule the model.

    It is high where the labels of a document's neighbours are much commoner in this corpus than
    they were in training, since the model does not know that field.
    """
    voters = ranking.evidence[LABEL_VOTERS]
    assigned = ranking.evidence[TIMES_ASSIGNED]
    in_training = 1 + lexicon.phrases.lookup(ranking.key)[PhraseCount.ASSIGNED]
    ratio = (assigned + 1e-3) / statistics.labelled * training_documents / in_training
    weight = voters * (assigned > 1)
    novelty = document_total(ranking.document, weight * np.log(ratio))
    novelty /= document_total(ranking.document, weight) + 1e-6
    # A label that several neighbours have and training never had is new in any field.
    is_new = (voters >= LEAST_VOTERS) & (in_training == 1)
    return np.maximum(np.interp(novelty, _NOVELTY_RANGE, [0, 1]), is_new)
