"""Every reranker, by the name that --reranker gives it."""

from typing import TYPE_CHECKING

from indexer.tagging.rerankers.decoder_order import DecoderOrder
from indexer.tagging.rerankers.protocol import LearnedReranker, ShortlistReranker
from indexer.tagging.rerankers.published import PublishedReranker
from indexer.tagging.rerankers.set_reranker import SetReranker

if TYPE_CHECKING:
    from indexer.tagging.options import Reranker

# kpindex train fits these, in this order.
LEARNED_RERANKERS: tuple[LearnedReranker, ...] = (
    SetReranker(),
    PublishedReranker("tar-rank", sees_higher=False),
    PublishedReranker("tar-high-rank", sees_higher=True),
)
RERANKERS: dict["Reranker", ShortlistReranker] = {
    reranker.name: reranker for reranker in (*LEARNED_RERANKERS, DecoderOrder())
}
