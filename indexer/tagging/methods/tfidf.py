"""--method tfidf: the baseline of Kaneda et al."""

from typing import TYPE_CHECKING

from indexer.tagging.methods.protocol import TaggingMethod
from indexer.tagging.ranking import Ranking
from indexer.tagging.stages import Stages

if TYPE_CHECKING:
    from indexer.tagging.options import NeighbourCount


class TfIdf(TaggingMethod):
    """Scores each candidate by its term weight, xi, alone."""

    keeps_every_term = True

    def neighbour_count(self, asked: "NeighbourCount | None") -> "NeighbourCount":
        return 0

    def rank(self, stages: Stages, depth: int) -> Ranking:
        return Ranking.with_ties_settled(stages.candidates, stages.weights.importance)
