"""What the full method and training ask of a reranker."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Protocol

from indexer.arrays import Array
from indexer.tagging.model import Model
from indexer.tagging.ranking import Ranking
from indexer.tagging.stages import Stages

if TYPE_CHECKING:
    from torch import nn

    from indexer.neural.reranker import Shortlists
    from indexer.tagging.options import Reranker


class ShortlistReranker(Protocol):
    """Picks a shortlist from the first stage's phrases, and gives them their final scores."""

    name: "Reranker"

    def shortlist(self, stages: Stages, depth: int) -> Ranking:
        """At most depth phrases for each document, best first."""

    def rerank(self, stages: Stages, shortlist: Ranking) -> Ranking:
        """The same phrases, each with its probability."""


class LearnedReranker(ShortlistReranker, Protocol):
    """A reranker with a network, whose weights a model holds under the reranker's name."""

    # How often training goes through its examples, when it has plenty.
    epochs: int

    def new_network(self, model: Model) -> "nn.Module":
        """Untrained. It maps Shortlists and the pieces' vectors to a logit for each phrase."""

    def features(self, stages: Stages, shortlist: Ranking) -> Array:
        """A row for each feature that the network reads, and a column for each phrase."""

    def network_input(self, stages: Stages, shortlist: Ranking) -> "Shortlists":
        return stages.model.networks.shortlists(
            shortlist.document,
            stages.spellings(shortlist),
            self.features(stages, shortlist),
            shortlist.score,
            stages.proposals.dense,
        )

    def rerank(self, stages: Stages, shortlist: Ranking) -> Ranking:
        if not len(shortlist):
            return shortlist
        new_network = partial(self.new_network, stages.model)
        lists = self.network_input(stages, shortlist)
        return replace(shortlist, score=stages.model.networks.rerank(self.name, new_network, lists))
