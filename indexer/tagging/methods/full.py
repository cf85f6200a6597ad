"""--method full: the two stages of Misawa et al., joined to the scorer and the corpus."""

from collections.abc import Sequence

from indexer.arrays import Array
from indexer.corpus.analysis import Generated
from indexer.tagging.candidates.proposals import propose
from indexer.tagging.candidates.shortlist import SHORTLIST
from indexer.tagging.methods.fast import Fast
from indexer.tagging.methods.protocol import DEFAULT_NEIGHBOURS, TaggingMethod
from indexer.tagging.model import Model
from indexer.tagging.ranking import Ranking
from indexer.tagging.rerankers.table import RERANKERS
from indexer.tagging.stages import Stages
from indexer.text.candidates import Candidates


class Full(TaggingMethod):
    """The generator, the nearest training documents and the scorer propose; a reranker chooses."""

    is_learned = True
    uses_generator = True
    default_neighbours = DEFAULT_NEIGHBOURS

    def for_model(self, model: Model) -> TaggingMethod:
        return self if model.has_generator else Fast()

    def generate(
        self, model: Model, candidates: Candidates, vectors: Sequence[Array], wide: bool
    ) -> list[Generated]:
        encoder = model.networks.generation
        return propose(encoder, model.training_documents, candidates, vectors, wide)

    def rank(self, stages: Stages, depth: int) -> Ranking:
        reranker = RERANKERS[stages.options.reranker]
        shortlist = reranker.shortlist(stages, max(depth, SHORTLIST))
        return reranker.rerank(stages, shortlist).best(depth)
