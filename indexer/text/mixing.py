"""The stop words of a second language, in the sentences of a document that are written in it."""

from typing import TYPE_CHECKING

import numpy as np

from indexer.arrays import Array
from indexer.text.languages import get_language
from indexer.text.tokens import Kind, Shape

if TYPE_CHECKING:
    from indexer.text.batch import TokenBatch

# Frequent function words that are no content word in the other languages. They spare most
# documents the loading of any stop list but their own.
_MARKERS = {
    "en": "the and of with that this from which have been are for is",
    "de": "der das und ist nicht ein eine den von für auf wird sind",
    "fr": "les des est une dans pour qui sur avec sont du et",
    "es": "el los las del una por para que con es como",
    "pt": "os uma não dos das com para que são em ao",
    "it": "il gli della che di per sono una non nel",
    "nl": "het een van niet zijn voor wordt dat",
    "ru": "и в не на что это для как по",
}
_ALL_MARKERS = frozenset(" ".join(_MARKERS.values()).split())
_LEAST_MARKERS = 2


def drop_foreign_stop_words(tokens: "TokenBatch") -> None:
    is_content = tokens.kind >= Kind.WEAK
    is_marker = tokens.is_one_of(_ALL_MARKERS) & is_content & (tokens.shape == Shape.LOWER)
    if not is_marker.any():
        return
    marked = np.flatnonzero(is_marker)
    found = set(zip(tokens.document[marked].tolist(), tokens.words_at(marked), strict=True))
    for code, markers in _MARKERS.items():
        documents = [document for document, word in found if word in markers.split()]
        counts = np.bincount(np.array(documents, int), minlength=len(tokens.documents))
        if counts.max() >= _LEAST_MARKERS:
            is_mixed = counts[tokens.document] >= _LEAST_MARKERS
            tokens.kind[is_mixed & _foreign_stop_words(tokens, code)] = Kind.STOP


def _foreign_stop_words(tokens: "TokenBatch", code: str) -> Array:
    """Those in sentences that have more of them than of the document's own."""
    is_listed = tokens.is_one_of(get_language(code).stop_words) & (tokens.shape != Shape.UPPER)
    is_foreign = is_listed & (tokens.kind >= Kind.WEAK)
    is_own = ~is_listed & ((tokens.kind == Kind.STOP) | (tokens.kind == Kind.CONNECTOR))
    sentence = np.cumsum(tokens.kind == Kind.SENTENCE_END)
    prevails = np.bincount(sentence, is_foreign) > np.bincount(sentence, is_own)
    # A capital in running text marks a name: "Los Angeles".
    is_plain = (tokens.shape == Shape.LOWER) | tokens.may_be_capitalised
    return np.asarray(is_foreign & prevails[sentence] & is_plain)
