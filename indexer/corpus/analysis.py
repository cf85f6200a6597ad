"""What is known of a document from its text alone."""

from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array

# written is the decoder's probability, 0 if it never wrote the phrase; spotted is the encoder's
# logit for a phrase of the text, NOT_SPOTTED if it was not among the best.
PROPOSAL = np.dtype([("key", "<i8"), ("written", "<f4"), ("spotted", "<f4")])
NOT_SPOTTED = -7.0


@dataclass(frozen=True, slots=True)
class Generated:
    """The generator's proposals in order of key, and the document's dense vector in int8."""

    proposals: Array
    dense: Array


@dataclass(frozen=True, slots=True)
class Analysis:
    """address tells a document from its neighbours. labels maps keys to people's keywords."""

    address: str
    language: str
    scope: str
    terms: Array
    labels: dict[int, str]
    generated: Generated | None = None
