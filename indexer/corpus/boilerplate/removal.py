"""Leave known boilerplate out of documents."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from indexer.arrays import Array
from indexer.corpus.boilerplate.sentences import Sentences, Text
from indexer.text.document import Document, Omission, batches


def without_boilerplate(documents: Sequence[Document], keys: Mapping[str, Array]) -> list[Document]:
    """keys has each scope's boilerplate. What a document loses depends on no other document."""
    results = list(documents)
    for scope, rows in batches(documents, [document.scope for document in documents]):
        if not len(keys.get(scope, ())):
            continue
        sentences = Sentences(
            [
                Text(at, passage.is_title, clean.text)
                for at, row in enumerate(rows)
                for passage, clean in zip(
                    documents[row].passages, documents[row].main_content, strict=True
                )
            ]
        )
        places = [(row, at) for row in rows for at in range(len(documents[row].passages))]
        omissions = defaultdict(list)
        for passage, start, end in _ranges(sentences, removed_words(sentences, keys[scope])):
            row, at = places[passage]
            omissions[row].append(Omission(at, start, end))
        for row, own in omissions.items():
            results[row] = documents[row].without(tuple(own))
    return results


def removed_words(sentences: Sentences, keys: Array) -> Array:
    """A title stays, and so does all of a document that would have no other words."""
    is_removed = sentences.repeated_words(sentences.has_key(keys))
    is_removed &= ~sentences.is_title[sentences.of_word]
    document = sentences.document[sentences.of_word]
    kept = np.bincount(document, ~is_removed & ~sentences.words.is_number)
    return np.asarray(is_removed & (kept[document] > 0))


def _ranges(sentences: Sentences, is_removed: Array) -> Iterator[tuple[int, int, int]]:
    """Each stretch's passage, and its start and end there."""
    first, stop = sentences.stretches(is_removed)
    passage = sentences.passage[sentences.of_word[first]]
    offset = sentences.text_starts[passage]
    start, end = sentences.words.start[first] - offset, sentences.words.end[stop - 1] - offset
    return zip(passage.tolist(), start.tolist(), end.tolist(), strict=True)
