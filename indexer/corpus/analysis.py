"""What is known of a document from its text alone."""

from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array

# The opinions that may be held of a proposed phrase. Each is 0 where there is none.
DECODER_PROBABILITY = "decoder probability"
SPAN_LOGIT = "span logit"  # the encoder's, measured up from LEAST_SPAN_LOGIT
VOTE_SHARE = "vote share"  # among the nearest training documents
VOTERS = "voters"  # how many of those had the phrase as a label
CLOSEST_VOTER = "closest voter"  # the similarity of the nearest one that did
OPINIONS = (DECODER_PROBABILITY, SPAN_LOGIT, VOTE_SHARE, VOTERS, CLOSEST_VOTER)
LEAST_SPAN_LOGIT = -7.0

# Term records store these bytes, so a change of layout needs a new version of their format.
PROPOSAL = np.dtype([("key", "<i8"), *((name, "<f2") for name in OPINIONS)])


@dataclass(frozen=True, slots=True)
class Generated:
    """What the networks made of a document: PROPOSAL rows in order of key, and its int8 vector."""

    proposals: Array
    dense: Array


@dataclass(frozen=True, slots=True)
class Analysis:
    """The part of a document's tagging that stays true when the corpus changes.

    address tells the document from its neighbours. terms is its term vector. labels holds the
    keywords that people gave it, by term key.
    """

    address: str
    language: str
    scope: str
    terms: Array
    labels: dict[int, str]
    generated: Generated | None = None
