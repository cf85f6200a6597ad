"""The natural spelling of a candidate, taken from its own document."""

import numpy as np

from indexer.arrays import Array, best_first, find
from indexer.text.batch import TokenBatch
from indexer.text.candidates import Candidates, identities
from indexer.text.keys import concept_key
from indexer.text.names import with_latin_opening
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

    def spellings(self, rows: Array) -> list[str]:
        candidates, tokens = self._candidates, self._candidates.tokens
        occurrences, counts = candidates.occurrences(rows, _OCCURRENCES_COMPARED)
        first = candidates.first[occurrences]
        first, stop = with_latin_opening(tokens, first), first + candidates.size[occurrences]
        merit = 4 * self._is_noun[stop - 1] + 2 * (self._capitals[stop] == self._capitals[first])
        merit += ~tokens.may_be_capitalised[first]
        owner = np.repeat(np.arange(len(rows)), counts)
        merit += 8 * _is_main_concept(tokens, owner, stop - 1)
        if not tokens.grammar.inflects:
            best = best_first(owner, merit, 1)
            return self._written(first[best], stop[best])
        written = self._written(first, stop)
        beside = tokens.words_at(first - 1), tokens.words_at(stop)
        forms = list(map(tokens.grammar.dictionary_form, written, *beside))
        # A form that the document itself has is safer than one that only grammar gives.
        attested = set(zip(owner.tolist(), written, strict=True))
        merit += 4 * np.array(
            [pair in attested for pair in zip(owner.tolist(), forms, strict=True)], int
        )
        return [forms[at] for at in best_first(owner, merit, 1).tolist()]

    def _written(self, first: Array, stop: Array) -> list[str]:
        """Runs of tokens as the text has them, less their idle capitals."""
        tokens = self._candidates.tokens
        spans = zip(tokens.start[first].tolist(), tokens.end[stop - 1].tolist(), strict=True)
        forms = [tokens.text[start:end] for start, end in spans]
        low, high = self._idle_before[first], self._idle_before[stop]
        for at in np.flatnonzero(high > low).tolist():
            form, origin = forms[at], tokens.start.item(first[at])
            for token in self._idle[low[at] : high[at]].tolist():
                start, end = tokens.start.item(token) - origin, tokens.end.item(token) - origin
                # A slice of the same length, since "İ" lower-cases to two characters.
                form = form[:start] + form[start:end].lower()[: end - start] + form[end:]
            forms[at] = form
        return [" ".join(form.split()) if "  " in form else form for form in forms]


def _is_main_concept(tokens: TokenBatch, owner: Array, last: Array) -> Array:
    """Whether an occurrence ends in its candidate's most frequent word, in whatever number.

    "universe" and "university" are one candidate, since they have one stem.
    """
    word = tokens.records["word"][last]
    differs = (word[1:] != word[:-1]) & (owner[1:] == owner[:-1])
    mixed = np.flatnonzero(np.isin(owner, owner[1:][differs]))
    _, sample, index = np.unique(word[mixed], return_index=True, return_inverse=True)
    concepts = [concept_key(w, tokens.language.code) for w in tokens.words_at(last[mixed[sample]])]
    pairs = identities(owner[mixed], np.unique(concepts, return_inverse=True)[1][index])
    _, group, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    votes, most = np.zeros(len(owner), int), np.zeros(len(owner), int)
    votes[mixed] = counts[group]
    np.maximum.at(most, owner, votes)
    return np.asarray(votes == most[owner])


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
