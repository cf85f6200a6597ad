"""The labels of training documents, matched to a batch's candidates."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array
from indexer.text.batch import TokenBatch, phrase_keys
from indexer.text.candidates import Candidates, identities
from indexer.text.document import Document

BATCH = 256
_MOST_HELD_OUT = 9000
_TRAILING_BRACKET = re.compile(r"(?<=\w\w\w)\s*[(（][^()（）]*[)）]$")


@dataclass(frozen=True)
class Gold:
    """A batch's right answers: each document's distinct labels, in order of identity."""

    identity: Array
    document: Array
    key: Array
    text: list[str]

    @classmethod
    def of(cls, documents: Sequence[Document], language: str) -> "Gold":
        # "hidden Markov model (HMM)" is the keyword "hidden Markov model".
        texts = [_TRAILING_BRACKET.sub("", label) for d in documents for label in d.labels]
        owners = np.repeat(np.arange(len(documents)), [len(d.labels) for d in documents])
        keys = phrase_keys(texts, language)
        identity, rows = np.unique(identities(owners, keys), return_index=True)
        identity = identity[keys[rows] != 0]
        rows = rows[keys[rows] != 0]
        return cls(identity, owners[rows], keys[rows], [texts[row] for row in rows])


def labelled_batches(
    documents: Sequence[Document], language: str
) -> Iterator[tuple[Candidates, Gold]]:
    for start in range(0, len(documents), BATCH):
        batch = documents[start : start + BATCH]
        yield Candidates(TokenBatch(batch, language)), Gold.of(batch, language)


def split(documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    """Documents for the generator, and ones it never sees; the same split in any input order."""
    shuffled = sorted(documents, key=lambda document: zlib.crc32(ascii(document.passages).encode()))
    held_out = min(_MOST_HELD_OUT, len(shuffled) // 4)
    return shuffled[held_out:], shuffled[:held_out]
