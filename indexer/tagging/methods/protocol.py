"""What the pipeline asks of a method."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from indexer.arrays import Array
from indexer.corpus.analysis import Generated
from indexer.tagging.model import Model
from indexer.tagging.ranking import Ranking
from indexer.tagging.stages import Stages
from indexer.text.candidates import Candidates

if TYPE_CHECKING:
    from indexer.tagging.options import NeighbourCount

DEFAULT_NEIGHBOURS = 20


class TaggingMethod(Protocol):
    """One way to rank a document's phrases. A subclass need only define rank()."""

    # Its scores are probabilities, and people's labels can correct them.
    is_learned: bool = False
    # Its analyses hold proposals and a dense vector.
    uses_generator: bool = False
    # Its term vectors hold every term of a document, not only the most prominent.
    keeps_every_term: bool = False
    default_neighbours: int = 0

    def for_model(self, model: Model) -> "TaggingMethod":
        """This method, or the next best if the model lacks a part that this one needs."""
        return self

    def neighbour_count(self, asked: "NeighbourCount | None") -> "NeighbourCount":
        """How many neighbours Eq. 2 takes."""
        return self.default_neighbours if asked is None else asked

    def generate(
        self, model: Model, candidates: Candidates, vectors: Sequence[Array], wide: bool
    ) -> Sequence[Generated | None]:
        """For each document, the costly work that needs only its text and so can be stored."""
        return [None] * len(vectors)

    def rank(self, stages: Stages, depth: int) -> Ranking:
        """Scored phrases: each document's best depth at least, where it has as many."""
