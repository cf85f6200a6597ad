"""The nearest training documents, which vote for their labels.

A model keeps each training document as a sketch: a few hashed terms, and those of its labels that
other documents share.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexer.arrays import Array, best_first, find, spread
from indexer.corpus.analysis import CLOSEST_VOTER, VOTE_SHARE, VOTERS
from indexer.corpus.postings import Postings
from indexer.corpus.vectors import in_title, join_vectors, keys_and_counts, owners
from indexer.neural.encoding import Opinion
from indexer.tagging.candidates.votes import Votes
from indexer.text.keys import KEY_BITS

_TERMS_A_SKETCH = 20
_NEAREST = 30
_ABSTENTION = 0.1
_SHORT_KEY_BITS = 28
_SKETCH_BITS = 32
_IDF_STEPS = 16


@dataclass(frozen=True)
class TrainingDocuments:
    """The sketches of a model's training documents, as an inverted index.

    terms holds sorted short keys, and idf goes with it. term and sketch list the postings: a
    position in terms, and a sketch that holds that term. The term keys of sketch s's labels are
    labels[bounds[s] : bounds[s + 1]].
    """

    terms: Array
    idf: Array
    term: Array
    sketch: Array
    labels: Array
    bounds: Array

    @classmethod
    def of(
        cls, vectors: Sequence[Array], labels: Sequence[Array], base: "TrainingDocuments | None"
    ) -> "TrainingDocuments":
        """Sketch documents from their vectors and their labels' keys, and keep base's sketches."""
        key, idf, sketch = _postings_of(vectors, labels, base)
        label_keys = np.concatenate(labels)
        label_counts = np.array([len(keys) for keys in labels])
        if base:
            key = np.append(key, base.terms[base.term])
            idf = np.append(idf, base.idf[base.term])
            sketch = np.append(sketch, base.sketch + len(labels))
            label_keys = np.append(label_keys, base.labels)
            label_counts = np.append(label_counts, np.diff(base.bounds))
        _, distinct = np.unique(key << _SKETCH_BITS | sketch, return_index=True)
        terms, first, term = np.unique(key[distinct], return_index=True, return_inverse=True)
        rounded_idf = np.round(idf[distinct[first]] * _IDF_STEPS) / _IDF_STEPS
        return cls(terms, rounded_idf, term, sketch[distinct], label_keys, _bounds(label_counts))

    def opinions(self, vectors: Sequence[Array]) -> dict[str, Opinion]:
        """What the nearest sketches say of their labels, for the documents with these vectors."""
        document, sketch, similarity = self._nearest(vectors)
        label_counts = np.diff(self.bounds)[sketch]
        voter = np.repeat(np.arange(len(sketch)), label_counts)
        key = self.labels[spread(self.bounds[sketch], label_counts)]
        votes = Votes(document, similarity, voter, key, _ABSTENTION)
        return {
            VOTE_SHARE: Opinion(votes.identity, votes.share),
            VOTERS: Opinion(votes.identity, votes.voters),
            CLOSEST_VOTER: Opinion(votes.identity, votes.soft_closest()),
        }

    def _nearest(self, vectors: Sequence[Array]) -> tuple[Array, Array, Array]:
        """Pairs of a document and a sketch near it, with their cosines."""
        document, key, frequency = _term_frequencies(vectors)
        term = self._postings.index.find(key)
        is_known = term >= 0
        document = document[is_known]
        weight = frequency[is_known] * self.idf[term[is_known]]
        weight /= np.sqrt(np.bincount(document, weight**2) + 1e-9)[document]
        return self._postings.search(document, key[is_known], weight, len(vectors), _NEAREST)

    @cached_property
    def _postings(self) -> Postings:
        weight = self.idf.astype(np.float32)[self.term]
        length = np.sqrt(np.bincount(self.sketch, weight**2) + 1e-9, dtype=np.float32)
        documents = len(self.bounds) - 1
        return Postings(self.terms, self.term, self.sketch, weight / length[self.sketch], documents)

    def to_arrays(self, known_keys: Array) -> dict[str, Array]:
        """Sorted numbers are stored as their differences, and labels as places in known_keys."""
        is_new_term = np.diff(self.term, prepend=-1) > 0
        columns = {
            "term_steps": np.diff(self.terms, prepend=0),
            "idf": self.idf * _IDF_STEPS,
            "postings": np.bincount(self.term),
            "sketch_steps": np.where(is_new_term, self.sketch, np.diff(self.sketch, prepend=0)),
            "labels": find(known_keys, self.labels),
            "label_counts": np.diff(self.bounds),
        }
        return {f"sketches.{name}": _deflated(column) for name, column in columns.items()}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Array], known_keys: Array) -> "TrainingDocuments":
        def column(name: str) -> Array:
            return _inflated(stored[f"sketches.{name}"])

        postings = column("postings")
        # Each term's steps start again from zero, so take off what the earlier terms added up to.
        running = _bounds(column("sketch_steps"))
        sketch = running[1:] - np.repeat(running[_bounds(postings)[:-1]], postings)
        return cls(
            terms=np.cumsum(column("term_steps")),
            idf=column("idf") / _IDF_STEPS,
            term=np.repeat(np.arange(len(postings), dtype=np.int32), postings),
            sketch=sketch.astype(np.int32),
            labels=known_keys[column("labels")],
            bounds=_bounds(column("label_counts")),
        )


def _postings_of(
    vectors: Sequence[Array], labels: Sequence[Array], base: TrainingDocuments | None
) -> tuple[Array, Array, Array]:
    """The short key, idf and document of each labelled document's heaviest terms and its labels."""
    document, key, frequency = _term_frequencies(vectors)
    terms, term, documents_with = np.unique(key, return_inverse=True, return_counts=True)
    idf = np.log((len(vectors) + 1) / documents_with)
    if base:
        in_base = find(base.terms, terms)
        idf[in_base >= 0] = base.idf[in_base[in_base >= 0]]
    is_labelled = np.array([len(keys) > 0 for keys in labels])
    useful = np.flatnonzero((documents_with[term] > 1) & is_labelled[document])
    heaviness = (frequency * idf[term])[useful]
    heaviest = useful[best_first(document[useful], heaviness, _TERMS_A_SKETCH)]
    label_term = find(terms, _short_keys(np.concatenate(labels)))
    chosen = np.append(term[heaviest], label_term[label_term >= 0])
    chosen_for = np.append(document[heaviest], owners(labels)[label_term >= 0])
    return terms[chosen], idf[chosen], chosen_for


def _term_frequencies(vectors: Sequence[Array]) -> tuple[Array, Array, Array]:
    """Each term's document, short key and log frequency, in which the title counts twice."""
    entries = join_vectors(vectors)
    keys, counts = keys_and_counts(entries)
    frequency = np.log1p(counts + in_title(entries), dtype=np.float32)
    return owners(vectors), _short_keys(keys), frequency


def _short_keys(keys: Array) -> Array:
    return keys >> (KEY_BITS - _SHORT_KEY_BITS)


def _bounds(sizes: Array) -> Array:
    return np.append(0, np.cumsum(sizes))


def _deflated(values: Array) -> Array:
    """Small numbers compress well once their bytes are grouped by significance."""
    planes = values.astype("<u4").view(np.uint8).reshape(-1, 4).T
    return np.frombuffer(zlib.compress(planes.tobytes()), np.uint8)


def _inflated(packed: Array) -> Array:
    planes = np.frombuffer(zlib.decompress(packed.data), np.uint8).reshape(4, -1)
    return np.ascontiguousarray(planes.T).view("<u4")[:, 0].astype(np.int64)
