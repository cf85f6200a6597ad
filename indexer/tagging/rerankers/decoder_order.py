"""--reranker none: the first stage of Misawa et al. on its own."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from indexer.corpus.analysis import DECODER_PROBABILITY
from indexer.tagging.ranking import Ranking
from indexer.tagging.rerankers.protocol import ShortlistReranker
from indexer.tagging.stages import Stages

if TYPE_CHECKING:
    from indexer.tagging.options import Reranker


class DecoderOrder(ShortlistReranker):
    """Keeps only the phrases that the decoder wrote, scored by its probability."""

    name: "Reranker" = "none"

    def shortlist(self, stages: Stages, depth: int) -> Ranking:
        pool = stages.first_stage(depth)
        probability = pool.evidence[DECODER_PROBABILITY]
        return replace(pool, score=probability).take(np.flatnonzero(probability > 0)).best(depth)

    def rerank(self, stages: Stages, shortlist: Ranking) -> Ranking:
        return shortlist
