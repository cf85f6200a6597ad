"""Candidate sources: reasons to consider a run of words that the usual rules would pass over."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from indexer.arrays import Array, find
from indexer.text.batch import TokenBatch
from indexer.text.candidates import Candidates


class CandidateSource(Protocol):
    """Knows of phrases that should be candidates if a text spells them, stop words and all."""

    def admits(self, document: Array, key: Array) -> Array:
        """Whether it wants each phrase, given as a document of the batch and a term key."""


@dataclass(frozen=True)
class Vocabulary:
    """A candidate source for the terms of a controlled vocabulary, given their sorted keys."""

    keys: Array

    def admits(self, document: Array, key: Array) -> Array:
        return find(self.keys, key) >= 0


def candidates_from(tokens: TokenBatch, sources: Sequence[CandidateSource]) -> Candidates:
    """The text's usual candidates, and the other runs of words that any source admits."""

    def any_admits(document: Array, key: Array) -> Array:
        return np.logical_or.reduce([source.admits(document, key) for source in sources])

    return Candidates(tokens, any_admits if sources else None)
