"""Boilerplate as people read it: each wording, with the documents that carry it."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array, find
from indexer.corpus.boilerplate.learning import count_documents
from indexer.corpus.boilerplate.removal import removed_words
from indexer.corpus.boilerplate.sample import Sample

_MOST_WORDINGS = 100
_LONGEST_WORDING = 300


@dataclass(frozen=True)
class Wording:
    """The commonest form of a sentence, and how many documents lose it in any of its forms."""

    text: str
    documents: int


def wordings(sample: Sample, keys: Array) -> list[Wording]:
    """Commonest first. The counts are scaled from the sample to its corpus."""
    if not len(keys):
        return []
    sentences = sample.sentences
    first, stop = sentences.stretches(removed_words(sentences, keys))
    starts, ends = sentences.words.start[first], sentences.words.end[stop - 1]
    documents = sentences.document[sentences.of_word[first]]
    forms: defaultdict[int, Counter[str]] = defaultdict(Counter)
    carriers = defaultdict(set)
    for at, key in _commonest_keys(sample, keys, first, stop).items():
        forms[key][sentences.text[starts[at] : ends[at]][:_LONGEST_WORDING]] += 1
        carriers[key].add(documents[at])
    scale = max(1, sample.corpus_size / max(1, sample.documents))
    found = [
        Wording(max(sorted(counts), key=counts.__getitem__), round(scale * len(carriers[key])))
        for key, counts in forms.items()
        if len(carriers[key]) > 1
    ]
    return sorted(found, key=lambda wording: (-wording.documents, wording.text))[:_MOST_WORDINGS]


def _commonest_keys(sample: Sample, keys: Array, first: Array, stop: Array) -> dict[int, int]:
    """For each stretch, the key in it that most documents have. A sentence's forms share it."""
    sentences, runs = sample.sentences, sample.sentences.runs
    stretch = np.searchsorted(first, runs.first, "right") - 1
    inside = np.flatnonzero(sentences.has_key(keys) & (runs.stop <= np.append(stop, 0)[stretch]))
    key = runs.key[inside]
    distinct, counts = count_documents(
        key, sentences.document[sentences.of_word[runs.first[inside]]]
    )
    commonest_last = np.lexsort((key, counts[find(distinct, key)]))
    return dict(
        zip(stretch[inside][commonest_last].tolist(), key[commonest_last].tolist(), strict=True)
    )
