"""What the decoder, the encoder and the precedents propose for a document, from its text alone."""

from collections.abc import Sequence

import numpy as np

from indexer.arrays import Array, best_first, find, group_bounds
from indexer.corpus.analysis import PROPOSAL, Analysis, Generated
from indexer.tagging.model import Model
from indexer.text.candidates import Candidates, documents_and_keys, identities
from indexer.text.keys import KEY_BITS

_MOST_VOTED = {False: 12, True: 50}


def propose(
    model: Model, candidates: Candidates, vectors: Sequence[Array], wide: bool
) -> list[Generated]:
    opinions, dense = model.networks.generation.generate(candidates, wide)
    voted, votes = model.precedents.votes(vectors)
    favourites = voted[best_first(voted >> KEY_BITS, votes["voted"], _MOST_VOTED[wide])]
    in_text = voted[find(candidates.identity, voted) >= 0]
    identity = np.unique(np.concatenate([favourites, in_text, *(i for i, _ in opinions.values())]))
    proposals = np.zeros(len(identity), PROPOSAL)
    document, proposals["key"] = documents_and_keys(identity)
    for name, (named, values) in (opinions | {n: (voted, v) for n, v in votes.items()}).items():
        at = find(identity, named)
        proposals[name] = np.bincount(at[at >= 0], values[at >= 0], len(identity))
    bounds = group_bounds(document, len(vectors))
    return [
        Generated(proposals[bounds[at] : bounds[at + 1]], dense[at]) for at in range(len(dense))
    ]


class Proposals:
    """A batch's proposals in order of identity."""

    def __init__(self, analyses: Sequence[Analysis]) -> None:
        generated = [analysis.generated for analysis in analyses if analysis.generated]
        self.rows = join_proposals([part.proposals for part in generated])
        document = np.repeat(np.arange(len(generated)), [len(g.proposals) for g in generated])
        self.identity = identities(document, self.rows["key"])
        self.dense = np.stack([part.dense for part in generated])


def join_proposals(parts: Sequence[Array]) -> Array:
    """concatenate is slow on many small structured arrays."""
    return np.frombuffer(b"".join([part.tobytes() for part in parts]), PROPOSAL)
