"""What is known of a document from its text alone."""

from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array

# Each opinion is 0 where there is none. written is the decoder's probability; spotted is the
# encoder's logit above LEAST_SPOTTED; the rest are the precedents' share, number and likeness.
OPINIONS = ("written", "spotted", "voted", "voters", "closest")
PROPOSAL = np.dtype([("key", "<i8"), *((name, "<f2") for name in OPINIONS)])
LEAST_SPOTTED = -7.0


@dataclass(frozen=True, slots=True)
class Generated:
    """Proposed phrases in order of key, and the document's dense vector in int8."""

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
