"""The scorer's features: the evidence for each candidate, under the names in feature_names.py."""

from functools import cached_property
from itertools import chain

import numpy as np

from indexer.arrays import Array
from indexer.corpus.statistics import TermCount
from indexer.corpus.weights import Weights
from indexer.tagging.scoring.feature_names import SCORER_FEATURES
from indexer.tagging.scoring.lexicon import Lexicon, PhraseCount, WordCount
from indexer.tagging.scoring.table import Columns, FeatureTable, document_max, document_total
from indexer.text.candidates import Candidates
from indexer.text.tokens import Kind, Shape
from indexer.text.word_classes import WordClasses

# Models learn from abstracts, so a long document's later text is scaled to an abstract's.
_OPENING = 250
_LARGEST_CORPUS = 20_000


def candidate_features(
    candidates: Candidates,
    classes: WordClasses,
    weights: Weights,
    lexicon: Lexicon,
    neighbour_scores: Array | None,
) -> FeatureTable:
    extractor = _Extractor(candidates)
    columns = chain(
        extractor.counts(),
        extractor.form(),
        extractor.surroundings(),
        extractor.noun_phrase(classes),
        extractor.corpus(weights, neighbour_scores),
        extractor.lexicon(lexicon),
    )
    return FeatureTable.of(SCORER_FEATURES, columns, len(candidates))


def _log(values: Array) -> Array:
    return np.asarray(np.log(np.asarray(values, np.float32) + np.float32(1)))


def _rate(hits: Array, trials: Array, prior: float, strength: float) -> Array:
    """The log of a rate, smoothed as if strength more trials had shown the prior rate."""
    return np.asarray(np.log((hits + prior * strength) / (trials + strength)))


class _Extractor:
    """Computes the features group by group, and keeps what several groups need."""

    def __init__(self, candidates: Candidates) -> None:
        self._candidates = candidates
        self._tokens = candidates.tokens
        self._document = candidates.document
        # The first and last token of each candidate's first occurrence.
        self._first = candidates.first[candidates.runs]
        self._size = candidates.size[candidates.runs]
        self._last = self._first + self._size - 1
        self._length = np.diff(self._tokens.bounds)

    def counts(self) -> Columns:
        candidates = self._candidates
        tokens = self._tokens
        count = self._count
        length = self._length[candidates.document]
        position = tokens.position[self._first]
        final = tokens.position[candidates.first[candidates.runs + candidates.count - 1]]
        yield "count", _log(count)
        yield "once", candidates.count == 1
        yield "count against the most", count / document_max(self._document, count)
        yield "length", _log(np.minimum(length, 1.5 * _OPENING))
        yield "position", _log(np.minimum(position, 1.5 * _OPENING))
        yield "relative position", np.minimum(position / np.minimum(length, 1.5 * _OPENING), 1)
        yield "spread", (final - position) / length
        yield "in title", candidates.in_title
        yield "has title", tokens.in_title.take(tokens.bounds[candidates.document])
        ends = np.cumsum(tokens.kind == Kind.SENTENCE_END)
        sentence = ends[self._first] - ends[tokens.bounds[candidates.document]]
        yield "sentence", _log(np.minimum(sentence, 12))
        yield "longer phrase's share", self._best_longer(count) / count
        word_count = self._of_words(count)
        yield "first word's count", _log(word_count[self._first])
        yield "last word's count", _log(word_count[self._last])
        yield "words' count", self._mean_over_words(_log(word_count))
        yield "words in title", self._mean_over_words(self._of_words(candidates.in_title))
        yield "shorter phrase's count", _log(self._best_shorter(count))

    def form(self) -> Columns:
        tokens = self._tokens
        size = self._size
        words = self._sum_over(tokens.kind >= Kind.NUMBER)
        for number in (1, 2, 3):
            yield f"{number} words", words == number
        yield "words", words
        yield "characters", _log(tokens.end[self._last] - tokens.start[self._first])
        yield "connectors", self._sum_over(tokens.kind == Kind.CONNECTOR)
        yield "joints", self._sum_over(tokens.kind == Kind.JOINT)
        yield "stop words", self._sum_over(tokens.kind == Kind.STOP)
        yield "numbers", self._sum_over(tokens.kind == Kind.NUMBER)
        yield "weak words", self._sum_over(tokens.kind == Kind.WEAK)
        yield "ends in a suffix", tokens.kind[self._last] == Kind.SUFFIX
        for shape in Shape.UPPER, Shape.MIXED, Shape.KATAKANA:
            yield f"shape {shape.name.lower()}", self._sum_over(tokens.shape == shape) / size

    def surroundings(self) -> Columns:
        kind = self._tokens.kind
        shape = self._tokens.shape
        first = self._candidates.first
        stop = first + self._candidates.size
        for side, beside in ("before", kind[first - 1]), ("after", kind[stop]):
            yield f"word {side}", self._mean(beside >= Kind.NUMBER)
            yield f"punctuation {side}", self._mean(beside == Kind.PUNCTUATION)
            yield f"sentence end {side}", self._mean(beside == Kind.SENTENCE_END)
            yield f"connector {side}", self._mean(beside == Kind.CONNECTOR)
        yield "joint after", self._mean(kind[stop] == Kind.JOINT)
        yield "stands alone", _log(self._mean(self._candidates.stands_alone) * self._count)
        alone_in_title = self._candidates.stands_alone & self._tokens.in_title[first]
        yield "alone in title", self._candidates.total(alone_in_title) > 0
        is_bracket = shape == Shape.OPENING_BRACKET
        defines = is_bracket & np.roll(shape == Shape.UPPER, -1)
        yield "defines an acronym", self._candidates.total(defines[stop]) > 0
        is_enclosed = is_bracket[first - 1] & (kind[stop] == Kind.PUNCTUATION)
        yield "in brackets", self._candidates.total(is_enclosed) > 0
        is_named = (shape == Shape.CAPITALISED) & ~self._tokens.may_be_capitalised
        yield "capitalised", self._mean(is_named[first] & is_named[stop - 1])
        yield "capital beside", self._mean(is_named[first - 1] | is_named[stop])

    def noun_phrase(self, classes: WordClasses) -> Columns:
        first = self._candidates.first
        stop = first + self._candidates.size
        other, adjective, noun, name = classes.probability.T
        nominal = np.where(self._tokens.kind == Kind.JOINT, 1, 1 - other)
        ends_in_noun = (noun + name)[stop - 1]
        inside = np.ones(len(first), np.float32)
        may_be_inside = np.where(self._tokens.kind == Kind.CONNECTOR, 1, nominal)
        for step in range(int(self._size.max(initial=0))):
            inside *= np.where(
                first + step < stop, may_be_inside.take(first + step, mode="clip"), 1
            )
        is_phrase = inside * ends_in_noun
        opens = 1 - nominal[first - 1]
        closes = 1 - nominal[stop]
        whole = self._mean(is_phrase * opens * closes)
        yield "ends in a noun", self._mean(ends_in_noun)
        yield "noun phrase", self._mean(is_phrase)
        yield "opens a noun phrase", self._mean(is_phrase * opens)
        yield "closes a noun phrase", self._mean(is_phrase * closes)
        yield "whole noun phrase", whole
        yield "whole noun phrases", _log(whole * self._count)
        yield "longer noun phrases", self._best_longer(whole * self._count) / self._count
        yield "begins with an adjective", adjective[self._first]
        yield "name", self._mean(name[stop - 1] * name[first])

    def corpus(self, weights: Weights, neighbour_scores: Array | None) -> Columns:
        total = max(weights.statistics.documents, 1)
        scale = min(1, _LARGEST_CORPUS / total)
        counts = np.ascontiguousarray(weights.counts.T, np.float32) * np.float32(scale)
        others = np.maximum(counts[TermCount.DOCUMENTS] - 1, 0)
        is_shared = others > 0
        idf = np.log(np.float32(total * scale + 1) / (others + 1))
        yield "corpus size", np.full(len(idf), np.log(total * scale))
        yield "other documents", _log(others)
        titles = np.maximum(counts[TermCount.IN_TITLES] - self._candidates.in_title, 0) * is_shared
        yield "in others' titles", _rate(titles, others, 0.08, 3)
        yield "others' titles", _log(titles)
        alone = counts[TermCount.STANDING_ALONE] - (self._mean(self._candidates.stands_alone) > 0)
        yield "alone in others", _rate(np.maximum(alone, 0) * is_shared, others, 0.3, 2)
        repeats = np.maximum(counts[TermCount.OCCURRENCES] - self._candidates.count - others, 0)
        yield "repeated in others", np.minimum(_rate(repeats, others, 0.2, 3), 0.7)
        yield "longer phrase in others", (self._best_longer(others) + 0.5) / (others + 1)
        yield "shorter phrase in others", _log(self._best_shorter(others))
        word_idf = self._of_words(idf)
        yield "first word's idf", word_idf[self._first]
        yield "last word's idf", word_idf[self._last]
        word_titles = self._of_words((titles + 0.24) / (others + 3))
        yield "words in others' titles", self._mean_over_words(word_titles)
        tfidf = _log(self._count) * idf
        yield "tf-idf", tfidf / (document_max(self._document, tfidf) + 1e-6)
        yield "has neighbours", np.full(len(idf), neighbour_scores is not None)
        scores = np.zeros(len(idf)) if neighbour_scores is None else neighbour_scores
        yield "Eq. 2", np.sqrt(scores / (document_max(self._document, scores) + 1e-12))

    def lexicon(self, lexicon: Lexicon) -> Columns:
        phrases = lexicon.phrases.lookup(self._candidates.key)
        seen = phrases[PhraseCount.SEEN]
        chosen = phrases[PhraseCount.CHOSEN]
        share = (chosen + 0.03) / (seen + 1.5)
        yield "lexicon: seen", _log(seen)
        yield "lexicon: chosen", _log(chosen)
        yield "lexicon: assigned", _log(phrases[PhraseCount.ASSIGNED])
        yield "lexicon: rate", np.log(share)
        yield "lexicon: longer phrase", np.sqrt(self._best_longer(share))
        yield "lexicon: shorter phrase", np.sqrt(self._best_shorter(share))
        pull = share * self._count
        yield "lexicon: rivals", _log(document_total(self._document, pull))
        yield "lexicon: against the most", pull / document_max(self._document, pull)
        is_early = (self._size > 1) & (self._tokens.position[self._first] < _OPENING)
        known = document_total(self._document, is_early & (seen > 0))
        yield "lexicon: familiarity", (known + 2) / (document_total(self._document, is_early) + 10)
        words = lexicon.words.lookup(self._tokens.stem_key)
        rates = np.log((words + 0.2) / (words[WordCount.TOKENS] + 5))
        inside = rates[WordCount.INSIDE]
        first = self._candidates.first
        stop = self._candidates.first + self._candidates.size
        yield "lexicon: begins", rates[WordCount.BEGINS][self._first]
        yield "lexicon: ends", rates[WordCount.ENDS][self._last]
        yield "lexicon: first inside", inside[self._first]
        yield "lexicon: last inside", inside[self._last]
        yield "lexicon: inside", self._mean_over_words(inside)
        yield "lexicon: first word seen", _log(words[WordCount.TOKENS][self._first])
        yield "lexicon: last word seen", _log(words[WordCount.TOKENS][self._last])
        yield "lexicon: preceded", self._mean(rates[WordCount.PRECEDES][first - 1])
        yield "lexicon: followed", self._mean(rates[WordCount.FOLLOWS][stop])
        yield "lexicon: inside before", self._mean(inside[first - 1])
        yield "lexicon: inside after", self._mean(inside[stop])

    @cached_property
    def _count(self) -> Array:
        """Each candidate's occurrences, of which those after the opening count for less."""
        candidates = self._candidates
        later = np.minimum(1, 150 / np.maximum(self._length - _OPENING, 1)) ** 0.75
        is_early = self._tokens.position[candidates.first] < _OPENING
        early = candidates.total(is_early)
        return np.asarray(early + (candidates.count - early) * later[candidates.document], "f4")

    @cached_property
    def _row_at(self) -> Array:
        """By token and size, the candidate of that size that starts at that token, or -1."""
        candidates = self._candidates
        rows = np.full((len(self._tokens), int(candidates.size.max(initial=1)) + 1), -1, np.int32)
        rows[candidates.first, candidates.size] = candidates.row
        return rows

    @cached_property
    def _shorter(self) -> tuple[Array, Array]:
        """The candidates left when the last word is dropped, and the first."""
        size = self._size - 1
        return self._row_at[self._first, size], self._row_at[self._first + 1, size]

    def _best_shorter(self, values: Array) -> Array:
        """For each candidate, the largest value among those that it holds, one token shorter."""
        padded = np.append(values, np.float32(0))
        return np.asarray(np.maximum(padded[self._shorter[0]], padded[self._shorter[1]]))

    def _best_longer(self, values: Array) -> Array:
        """For each candidate, the largest value among those that hold it, one token longer."""
        best = np.zeros(len(values) + 1, values.dtype)
        for shorter in self._shorter:
            np.maximum.at(best, shorter, values)
        return best[:-1]

    def _of_words(self, values: Array) -> Array:
        """For each token, the value of the one-word candidate there."""
        return np.asarray(np.append(values, np.float32(0))[self._row_at[:, 1]])

    @cached_property
    def _places(self) -> list[tuple[Array, Array]]:
        """For each step past the first token: the candidates that reach it, and their tokens."""
        longer = [np.flatnonzero(self._size > step) for step in range(1, self._row_at.shape[1] - 1)]
        return [(rows, self._first[rows] + step) for step, rows in enumerate(longer, 1)]

    def _sum_over(self, per_token: Array) -> Array:
        """For each candidate, the sum over the tokens of its first occurrence."""
        total = per_token[self._first].astype(np.float32)
        for rows, tokens in self._places:
            total[rows] += per_token[tokens]
        return total

    @cached_property
    def _words(self) -> Array:
        return np.asarray(np.maximum(self._sum_over(self._tokens.kind == Kind.WORD), 1))

    def _mean_over_words(self, per_token: Array) -> Array:
        return np.asarray(
            self._sum_over(per_token * (self._tokens.kind == Kind.WORD)) / self._words
        )

    def _mean(self, per_occurrence: Array) -> Array:
        """For each candidate, the mean over its occurrences."""
        return np.asarray(self._candidates.total(per_occurrence) / self._candidates.count, "f4")
