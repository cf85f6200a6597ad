"""--method fast: the learned scorer alone, which needs no torch."""

from indexer.arrays import sigmoid
from indexer.tagging.methods.protocol import TaggingMethod
from indexer.tagging.ranking import Ranking
from indexer.tagging.stages import Stages


class Fast(TaggingMethod):
    """Scores each candidate with a small MLP over its features."""

    is_learned = True
    default_neighbours = 0  # the scorer gains nothing from Eq. 2

    def rank(self, stages: Stages, depth: int) -> Ranking:
        ranking = Ranking.of_candidates(stages.candidates, sigmoid(stages.scorer_logits))
        return stages.favouring_noun_phrases(ranking).best(depth)
