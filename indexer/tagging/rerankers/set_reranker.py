"""--reranker set, the default: it weighs each phrase against the document and the other phrases."""

from typing import TYPE_CHECKING

from indexer.arrays import Array, best_first
from indexer.tagging.model import Model
from indexer.tagging.ranking import Ranking
from indexer.tagging.rerankers.protocol import LearnedReranker
from indexer.tagging.scoring.domain_shift import (
    discount_absent_phrases,
    discount_guesses,
    scale_odds,
)
from indexer.tagging.scoring.reranker_features import reranker_features
from indexer.tagging.stages import Stages

if TYPE_CHECKING:
    from torch import nn

    from indexer.tagging.options import Reranker


class SetReranker(LearnedReranker):
    """Rescores the best of all the first stage's phrases, then corrects for domain shift."""

    name: "Reranker" = "set"
    epochs = 3

    def shortlist(self, stages: Stages, depth: int) -> Ranking:
        # Whole noun phrases are favoured for a place, but the network gets the plain priors.
        pool = stages.first_stage(depth)
        favoured = scale_odds(pool, stages.noun_phrase_factors)
        return pool.take(best_first(pool.document, favoured.score, depth)).best(depth)

    def new_network(self, model: Model) -> "nn.Module":
        from indexer.neural.reranker import SetNetwork

        return SetNetwork(model.networks.config.width, len(model.description.reranker_features))

    def features(self, stages: Stages, shortlist: Ranking) -> Array:
        table = reranker_features(
            shortlist, stages.features, stages.statistics, stages.model.lexicon, stages.neighbours
        )
        return table.select(stages.model.description.reranker_features)

    def rerank(self, stages: Stages, shortlist: Ranking) -> Ranking:
        ranking = super().rerank(stages, shortlist)
        model = stages.model
        ranking = discount_absent_phrases(
            ranking, stages.statistics, model.lexicon, model.description.documents
        )
        ranking = stages.favouring_noun_phrases(ranking)
        # A user's own model meets the kind of text that it learnt from. Ours meet any kind.
        return discount_guesses(ranking, stages.statistics) if model.is_shipped else ranking
