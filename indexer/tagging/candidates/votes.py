"""Similar documents vote for their labels, whether they are the corpus's or the model's."""

import numpy as np

from indexer.arrays import Array
from indexer.text.candidates import identities

_SOFT_MAXIMUM_POWER = 8


class Votes:
    """The votes for each label that a document of the batch received, in order of identity."""

    def __init__(
        self, document: Array, similarity: Array, voter: Array, key: Array, abstention: float
    ) -> None:
        """document and similarity have an entry for each voter: whom it votes for, and how alike.

        voter and key have one for each vote. A vote weighs its voter's similarity squared.
        abstention is a weight cast for nothing, so that a few distant voters win a small share.
        """
        self.identity, self.first_vote, self._label = np.unique(
            identities(document[voter], key), return_index=True, return_inverse=True
        )
        self._similarity = similarity[voter]
        weight = similarity**2
        share = weight / (np.bincount(document, weight) + abstention)[document]
        self.share = np.bincount(self._label, share[voter])
        self.voters = np.bincount(self._label)

    def closest(self) -> Array:
        """The similarity of each label's closest voter."""
        closest = np.zeros(len(self.identity))
        np.maximum.at(closest, self._label, self._similarity)
        return closest

    def soft_closest(self) -> Array:
        """Like closest(), but a little higher when several voters are about as close."""
        powers = np.bincount(self._label, self._similarity**_SOFT_MAXIMUM_POWER)
        return powers ** (1 / _SOFT_MAXIMUM_POWER)
