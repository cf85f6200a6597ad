"""A document's plain text in pieces, with its keyphrases marked."""

from typing import NamedTuple

import numpy as np

from indexer.arrays import find
from indexer.engine.search.results import Hit
from indexer.text.batch import TokenBatch, phrase_keys
from indexer.text.candidates import Candidates
from indexer.text.cleaning import BOUNDARY
from indexer.text.document import Document
from indexer.web.backend import TEXT_LOCK


class Piece(NamedTuple):
    """A run of text, marked if it is a keyphrase."""

    text: str
    is_marked: bool


def highlighted(
    document: Document, phrases: list[str], language: str | None, limit: int
) -> list[Piece]:
    """The first limit characters after the title. Of overlapping phrases the longer wins."""
    passages = [p._replace(text=p.text[: 20 * limit]) for p in document.passages if not p.is_title]
    with TEXT_LOCK:
        tokens = TokenBatch([Document("", tuple(passages[:200]))], language or "en")
        keys = np.sort(phrase_keys(phrases, language or "en"))
    candidates = Candidates(tokens, lambda _, key: find(keys, key) >= 0)
    is_tag = (find(keys, candidates.key) >= 0)[candidates.row]
    starts = tokens.start[candidates.first[is_tag]].tolist()
    ends = tokens.end[(candidates.first + candidates.size - 1)[is_tag]].tolist()
    text = tokens.text.replace(BOUNDARY, "\n")
    pieces, position = [], len(text) - len(text.lstrip())
    for start, end in sorted(zip(starts, ends, strict=True), key=lambda span: (span[0], -span[1])):
        if position <= start < limit:
            pieces += [Piece(text[position:start], False), Piece(text[start:end], True)]
            position = end
    return [*pieces, Piece(text[position:limit].rstrip() + "…" * (len(text) > limit + 1), False)]


def snippet(hit: Hit) -> list[Piece]:
    return highlighted(
        hit.document, hit.keyphrases, hit.language, 160 if hit.language in ("ja", "zh") else 320
    )
