"""Proposals: the phrases that the networks and the training documents suggest for a text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from indexer.arrays import Array, best_first, find, group_bounds
from indexer.corpus.analysis import PROPOSAL, VOTE_SHARE, Analysis, Generated
from indexer.corpus.vectors import owners
from indexer.neural.encoding import Encoder
from indexer.text.candidates import Candidates, documents_and_keys, identities

if TYPE_CHECKING:
    from indexer.tagging.candidates.training_neighbours import TrainingDocuments

# How many of the labels with most votes are proposed, whether the text spells them or not.
_MOST_VOTED_NARROW = 12
_MOST_VOTED_WIDE = 50


def propose(
    encoder: Encoder,
    training_documents: "TrainingDocuments",
    candidates: Candidates,
    vectors: Sequence[Array],
    wide: bool,
) -> list[Generated]:
    """Each document's proposals, with every opinion of each, and its dense vector."""
    encoding = encoder.encode(candidates, wide)
    votes = training_documents.opinions(vectors)
    voted, share = votes[VOTE_SHARE]
    voted_for, _ = documents_and_keys(voted)
    most_voted = best_first(voted_for, share, _MOST_VOTED_WIDE if wide else _MOST_VOTED_NARROW)
    is_spelled = find(candidates.identity, voted) >= 0
    encoded = [opinion.identity for opinion in encoding.opinions.values()]
    identity = np.unique(np.concatenate([voted[most_voted], voted[is_spelled], *encoded]))

    document, key = documents_and_keys(identity)
    rows = np.zeros(len(identity), PROPOSAL)
    rows["key"] = key
    for name, opinion in {**encoding.opinions, **votes}.items():
        at = find(identity, opinion.identity)
        rows[name] = np.bincount(at[at >= 0], opinion.value[at >= 0], len(identity))
    bounds = group_bounds(document, len(vectors))
    return [
        Generated(rows[bounds[at] : bounds[at + 1]], dense)
        for at, dense in enumerate(encoding.dense)
    ]


class Proposals:
    """A batch's stored proposals in order of identity. They are a candidate source too."""

    def __init__(self, analyses: Sequence[Analysis]) -> None:
        generated = [analysis.generated for analysis in analyses if analysis.generated]
        parts = [part.proposals for part in generated]
        self.rows = join_proposals(parts)
        self.identity = identities(owners(parts), self.rows["key"])
        self.dense = np.stack([part.dense for part in generated])

    def admits(self, document: Array, key: Array) -> Array:
        return find(self.identity, identities(document, key)) >= 0


def join_proposals(parts: Sequence[Array]) -> Array:
    """As np.concatenate, which is slow on many small structured arrays."""
    return np.frombuffer(b"".join([part.tobytes() for part in parts]), PROPOSAL)
