"""The natural spelling of a candidate, taken from its own document."""

import numpy as np

from indexer.arrays import Array, best_first, find
from indexer.text.candidates import Candidates, identities
from indexer.text.tokens import Kind, Shape, WordClass
from indexer.text.word_classes import WordClasses

_OCCURRENCES_COMPARED = 12


class Speller:
    """Prefers an occurrence that is a noun phrase in running text, and drops idle capitals."""

    def __init__(self, candidates: Candidates, classes: WordClasses) -> None:
        self._candidates = candidates
        tokens = candidates.tokens
        is_idle = _idle_capitals(candidates, classes)
        self._idle = np.flatnonzero(is_idle)
        self._idle_before = np.cumsum(is_idle) - is_idle
        self._capitals = np.append(0, np.cumsum(tokens.shape == Shape.CAPITALISED))
        self._is_noun = classes.probability[:, WordClass.NOUN :].sum(1) > 0.5

    def labels(self, rows: Array) -> list[str]:
        candidates, tokens = self._candidates, self._candidates.tokens
        occurrences, counts = candidates.occurrences(rows, _OCCURRENCES_COMPARED)
        first = candidates.first[occurrences]
        stop = first + candidates.size[occurrences]
        merit = 4 * self._is_noun[stop - 1] + 2 * (self._capitals[stop] == self._capitals[first])
        merit += ~tokens.may_be_capitalised[first]
        best = best_first(np.repeat(np.arange(len(rows)), counts), merit, 1)
        first, stop = first[best], stop[best]
        text = tokens.text
        spans = zip(tokens.start[first].tolist(), tokens.end[stop - 1].tolist(), strict=True)
        labels = [text[start:end] for start, end in spans]
        low, high = self._idle_before[first], self._idle_before[stop]
        for at in np.flatnonzero(high > low).tolist():
            label, origin = labels[at], tokens.start.item(first[at])
            for token in self._idle[low[at] : high[at]].tolist():
                start, end = tokens.start.item(token) - origin, tokens.end.item(token) - origin
                # A slice of the same length, since "İ" lower-cases to two characters.
                label = label[:start] + label[start:end].lower()[: end - start] + label[end:]
            labels[at] = label
        return [" ".join(label.split()) if "  " in label else label for label in labels]


def _idle_capitals(candidates: Candidates, classes: WordClasses) -> Array:
    """Ordinary words that have capitals only for a title's, a heading's or a sentence's sake."""
    tokens = candidates.tokens
    is_capitalised, is_upper = tokens.shape == Shape.CAPITALISED, tokens.shape == Shape.UPPER
    is_long_upper = is_upper & (tokens.records["length"] > 3) & classes.is_common
    is_shouted = is_upper & (np.roll(is_long_upper, 1) | np.roll(is_long_upper, -1))
    is_shouted |= is_long_upper & (np.roll(is_upper, 1) | np.roll(is_upper, -1))
    opens_name = np.roll(is_capitalised, -1) & ~tokens.in_title
    doubtful = np.flatnonzero(is_shouted | is_capitalised & tokens.may_be_capitalised & ~opens_name)
    word = identities(tokens.document, tokens.records["word"])

    def also_written(where: Array) -> Array:
        return find(np.sort(word[where]), word[doubtful]) >= 0

    as_name = also_written(is_capitalised & ~tokens.may_be_capitalised)
    in_lower_case = also_written((tokens.shape == Shape.LOWER) & (tokens.kind >= Kind.JOINT))
    is_idle = np.zeros(len(tokens), bool)
    is_idle[doubtful] = in_lower_case | (classes.is_common[doubtful] & ~as_name)
    return np.asarray(is_idle | (tokens.in_title & (tokens.kind == Kind.CONNECTOR)))
