"""--reranker tar-rank and tar-high-rank: the second stage of Misawa et al., as published."""

from typing import TYPE_CHECKING

import numpy as np

from indexer.arrays import Array
from indexer.neural.config import PUBLISHED_SHORTLIST
from indexer.tagging.model import Model
from indexer.tagging.ranking import Ranking
from indexer.tagging.rerankers.decoder_order import DecoderOrder
from indexer.tagging.rerankers.protocol import LearnedReranker
from indexer.tagging.stages import Stages

if TYPE_CHECKING:
    from torch import nn

    from indexer.tagging.options import Reranker


class PublishedReranker(LearnedReranker):
    """Rescores the decoder's best 20 from their words and ranks. It never sees the document."""

    epochs = 1

    def __init__(self, name: "Reranker", sees_higher: bool) -> None:
        self.name = name
        self._sees_higher = sees_higher

    def shortlist(self, stages: Stages, depth: int) -> Ranking:
        return DecoderOrder().shortlist(stages, PUBLISHED_SHORTLIST)

    def new_network(self, model: Model) -> "nn.Module":
        from indexer.neural.reranker import PublishedNetwork

        return PublishedNetwork(model.networks.config.width, self._sees_higher)

    def features(self, stages: Stages, shortlist: Ranking) -> Array:
        return np.empty((0, len(shortlist)), np.float32)
