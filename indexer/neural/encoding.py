"""What tagging asks of a network that reads documents. Importing this does not import torch."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from indexer.arrays import Array
from indexer.text.candidates import Candidates


class Opinion(NamedTuple):
    """A value for each of some phrases of a batch. Values for the same identity add up."""

    identity: Array
    value: Array


class Encoding(NamedTuple):
    """A batch's opinions, under names from analysis.OPINIONS, and each document's int8 vector."""

    opinions: Mapping[str, Opinion]
    dense: Sequence[Array]


class Encoder(Protocol):
    """Reads documents and proposes phrases for them."""

    def encode(self, candidates: Candidates, wide: bool) -> Encoding:
        """wide asks for more phrases. No document's result may depend on the rest of the batch."""
