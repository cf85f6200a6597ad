"""--method neighbours: Eq. 2 of Kaneda et al."""

from indexer.tagging.methods.protocol import DEFAULT_NEIGHBOURS, TaggingMethod
from indexer.tagging.ranking import Ranking
from indexer.tagging.stages import Stages


class NeighbourWeighted(TaggingMethod):
    """Scores each candidate by its weight in the document, times its weight in similar ones."""

    default_neighbours = DEFAULT_NEIGHBOURS

    def rank(self, stages: Stages, depth: int) -> Ranking:
        scores = stages.neighbour_scores
        if scores is None:
            scores = stages.weights.importance**2  # Eq. 2, with the document as its only neighbour
        return Ranking.with_ties_settled(stages.candidates, scores)
