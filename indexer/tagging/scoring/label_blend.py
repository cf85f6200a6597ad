"""The label blend: an MLP that weighs a method's scores against the labels in the corpus."""

import numpy as np

from indexer.arrays import Array, sigmoid, take_or_zero
from indexer.corpus.statistics import Statistics, TermCount
from indexer.tagging.candidates.label_propagation import TIMES_ASSIGNED, Propagation
from indexer.tagging.scoring.mlp import Mlp
from indexer.tagging.scoring.table import Columns, FeatureTable
from indexer.text.candidates import Candidates

LABEL_BLEND_FEATURES = (
    "method's logit",
    "absent",
    "count",
    "in title",
    "voters",
    "vote share",
    "closest voter",
    "neighbours' weight",
    "assigned",
    "spelled in labelled documents",
    "assigned against spelled",
    "labelled documents",
)
# The probability that stands for a phrase that the method did not rank.
_UNRANKED = 1e-3


def blended_scores(blend: Mlp, features: FeatureTable, trust: Array) -> Array:
    """Probabilities that move from the method's to the blend's as trust goes from 0 to 1."""
    before = features["method's logit"]
    change = blend.logits(features) - before
    change *= trust
    return sigmoid(before + change)


def label_blend_features(
    propagation: Propagation, candidates: Candidates, statistics: Statistics
) -> FeatureTable:
    columns = _columns(propagation, candidates, statistics)
    return FeatureTable.of(LABEL_BLEND_FEATURES, columns, len(propagation.ranking))


def _columns(propagation: Propagation, candidates: Candidates, statistics: Statistics) -> Columns:
    ranking = propagation.ranking
    yield "method's logit", np.log((ranking.score + _UNRANKED) / (1 + _UNRANKED - ranking.score))
    yield "absent", ranking.is_absent
    yield "count", np.log1p(take_or_zero(candidates.count, ranking.row).clip(max=12))
    yield "in title", take_or_zero(candidates.in_title, ranking.row)
    yield "voters", np.log1p(propagation.voters)
    yield "vote share", np.sqrt(propagation.vote_share)
    yield "closest voter", propagation.closest_voter
    yield "neighbours' weight", np.sqrt(propagation.total_weight)
    assigned = ranking.evidence[TIMES_ASSIGNED]
    # At least 1: a term seen once has a row only if it is a label, perhaps this document's own.
    spelled = np.maximum(statistics.lookup(ranking.key)[:, TermCount.DOCUMENTS], 1)
    spelled_in_labelled = spelled * statistics.labelled / statistics.documents
    yield "assigned", np.log1p(assigned)
    yield "spelled in labelled documents", np.log1p(spelled_in_labelled)
    yield "assigned against spelled", np.log((assigned + 0.2) / (spelled_in_labelled + 2))
    yield "labelled documents", np.full(len(ranking), np.log1p(min(statistics.labelled, 10_000)))
