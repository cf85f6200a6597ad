"""The training documents as sketches, so that the nearest can vote for their keywords.

A sketch is a few hashed terms, and those of its keywords that other documents share.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexer.arrays import Array, best_first, find, spread, sum_by_key
from indexer.corpus.postings import Postings
from indexer.corpus.vectors import join_vectors, keys_and_counts
from indexer.text.candidates import identities
from indexer.text.keys import KEY_BITS

_TERMS_A_SKETCH = 20
_VOTERS = 30
_SHORT_KEY_BITS = 28
_IDF_STEPS = 16


def _weighed_terms(vectors: Sequence[Array]) -> tuple[Array, Array, Array]:
    """Each term's document, short key and frequency, in which the title counts twice."""
    entries = join_vectors(vectors)
    keys, counts = keys_and_counts(entries)
    document = np.repeat(np.arange(len(vectors)), [len(vector) for vector in vectors])
    frequency = np.log1p(counts + (entries.astype(np.uint8) >> 1 & 1), dtype=np.float32)
    return document, keys >> (KEY_BITS - _SHORT_KEY_BITS), frequency


@dataclass(frozen=True)
class Precedents:
    """term and sketch pair each term, by its place in terms, with a sketch that holds it.
    Sketch s has keywords[bounds[s]:bounds[s + 1]]."""

    terms: Array
    idf: Array
    term: Array
    sketch: Array
    keywords: Array
    bounds: Array

    @classmethod
    def of(
        cls, vectors: Sequence[Array], labels: Sequence[Array], base: "Precedents | None"
    ) -> "Precedents":
        """labels holds each document's keyword keys. base's sketches are kept too."""
        document, key, frequency = _weighed_terms(vectors)
        terms, term, documents = np.unique(key, return_inverse=True, return_counts=True)
        idf = np.log((len(vectors) + 1) / documents)
        if base:
            known = find(base.terms, terms)
            idf[known >= 0] = base.idf[known[known >= 0]]
        sizes = np.array([len(keys) for keys in labels])
        keywords = np.concatenate(labels)
        is_useful = np.flatnonzero((documents[term] > 1) & (sizes[document] > 0))
        heaviness = (frequency * idf[term])[is_useful]
        best = is_useful[best_first(document[is_useful], heaviness, _TERMS_A_SKETCH)]
        as_term = find(terms, keywords >> (KEY_BITS - _SHORT_KEY_BITS))
        term = np.append(term[best], as_term[as_term >= 0])
        sketch = np.append(document[best], np.repeat(np.arange(len(sizes)), sizes)[as_term >= 0])
        key, idf = terms[term], idf[term]
        if base:
            key, idf = np.append(key, base.terms[base.term]), np.append(idf, base.idf[base.term])
            sketch = np.append(sketch, base.sketch + len(sizes))
            keywords = np.append(keywords, base.keywords)
            sizes = np.append(sizes, np.diff(base.bounds))
        pairs = np.unique(key << 32 | sketch, return_index=True)[1]
        terms, first, term = np.unique(key[pairs], return_index=True, return_inverse=True)
        idf = np.round(idf[pairs[first]] * _IDF_STEPS) / _IDF_STEPS
        return cls(terms, idf, term, sketch[pairs], keywords, np.append(0, np.cumsum(sizes)))

    @cached_property
    def _postings(self) -> Postings:
        weight = self.idf.astype(np.float32)[self.term]
        length = np.sqrt(np.bincount(self.sketch, weight**2) + 1e-9, dtype=np.float32)
        documents = len(self.bounds) - 1
        return Postings(self.terms, self.term, self.sketch, weight / length[self.sketch], documents)

    def votes(self, vectors: Sequence[Array]) -> tuple[Array, dict[str, Array]]:
        """Sorted identities of documents' keywords, and what the voters say of each."""
        document, key, frequency = _weighed_terms(vectors)
        term = self._postings.index.find(key)
        document, key, term, frequency = (
            part[term >= 0] for part in (document, key, term, frequency)
        )
        weight = frequency * self.idf[term]
        weight /= np.sqrt(np.bincount(document, weight**2) + 1e-9)[document]
        document, sketch, likeness = self._postings.search(
            document, key, weight, len(vectors), _VOTERS
        )
        sizes = np.diff(self.bounds)[sketch]
        voter = np.repeat(np.arange(len(sketch)), sizes)
        named = identities(document[voter], self.keywords[spread(self.bounds[sketch], sizes)])
        share = likeness**2 / (np.bincount(document, likeness**2) + 0.1)[document]
        # The eighth power's root is nearly the closest voter's likeness, and adds up like the rest.
        ballots = np.column_stack([share, np.ones(len(share)), likeness**8])
        identity, sums = sum_by_key(named, ballots[voter])
        return identity, {"voted": sums[:, 0], "voters": sums[:, 1], "closest": sums[:, 2] ** 0.125}

    def to_arrays(self, known_keys: Array) -> dict[str, Array]:
        is_new_term = np.diff(self.term, prepend=-1) > 0
        columns = {
            "term_steps": np.diff(self.terms, prepend=0),
            "idf": self.idf * _IDF_STEPS,
            "postings": np.bincount(self.term),
            "sketch_steps": np.where(is_new_term, self.sketch, np.diff(self.sketch, prepend=0)),
            "keywords": find(known_keys, self.keywords),
            "keyword_counts": np.diff(self.bounds),
        }
        return {f"precedents.{name}": _deflated(column) for name, column in columns.items()}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Array], known_keys: Array) -> "Precedents":
        def column(name: str) -> Array:
            return _inflated(stored[f"precedents.{name}"])

        sizes, running = column("postings"), np.append(0, np.cumsum(column("sketch_steps")))
        return cls(
            np.cumsum(column("term_steps")),
            column("idf") / _IDF_STEPS,
            np.repeat(np.arange(len(sizes), dtype=np.int32), sizes),
            (running[1:] - np.repeat(running[np.cumsum(sizes) - sizes], sizes)).astype(np.int32),
            known_keys[column("keywords")],
            np.append(0, np.cumsum(column("keyword_counts"))),
        )


def _deflated(values: Array) -> Array:
    """Small numbers compress well once their bytes are grouped by significance."""
    planes = values.astype("<u4").view(np.uint8).reshape(-1, 4).T
    return np.frombuffer(zlib.compress(planes.tobytes()), np.uint8)


def _inflated(packed: Array) -> Array:
    planes = np.frombuffer(zlib.decompress(packed.data), np.uint8).reshape(4, -1)
    return np.ascontiguousarray(planes.T).view("<u4")[:, 0].astype(np.int64)
