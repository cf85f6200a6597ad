"""One batch in one language, on its way through Eq. 2, the scorer and the reranker."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from indexer.arrays import Array, best_first, find, sigmoid, take_or_zero
from indexer.corpus.analysis import Analysis
from indexer.corpus.vectors import Terms
from indexer.corpus.weights import Weights
from indexer.tagging.candidates.label_propagation import (
    LABELLED_NEIGHBOURS,
    times_assigned,
    with_borrowed,
)
from indexer.tagging.candidates.proposals import Proposals
from indexer.tagging.candidates.shortlist import generators_order, reranker_features, shortlist
from indexer.tagging.model import NEUTRAL, Model
from indexer.tagging.neighbours.nearest import Corpus, Neighbours
from indexer.tagging.options import Method, Options
from indexer.tagging.ranking import Ranking
from indexer.tagging.scoring.domain_shift import doubted, leaned, noun_phrase_odds, novelty
from indexer.tagging.scoring.features import Features
from indexer.text.batch import TokenBatch
from indexer.text.candidates import Candidates, identities
from indexer.text.spelling import Speller
from indexer.text.word_classes import WordClasses

if TYPE_CHECKING:
    from indexer.neural.reranker import Shortlists

SHORTLIST = 40
PUBLISHED_SHORTLIST = 20


class Stages:
    """Each stage is computed once, when a later one asks. Training stops part-way."""

    def __init__(
        self,
        tokens: TokenBatch,
        analyses: Sequence[Analysis],
        corpus: Corpus,
        model: Model,
        options: Options,
        vocabulary: Array | None = None,
    ) -> None:
        """vocabulary holds the sorted keys of phrases to consider wherever they occur."""
        self._analyses, self._corpus, self._model, self._options = analyses, corpus, model, options
        self._vocabulary = vocabulary
        self.method = method_for(options, model)
        self.statistics = corpus.statistics(tokens.language.code)
        self.borrows = options.is_learned and self.statistics.labelled > 0
        is_widened = self.method == "full" or self.borrows or vocabulary is not None
        self.candidates = Candidates(tokens, self._admits if is_widened else None)

    def ranking(self, depth: int, neutral: Model) -> Ranking:
        """Each document's best phrases, at least depth of them where it has as many."""
        if not self._options.is_learned:
            return self._unsupervised()
        ranking = self.own_ranking(max(depth, SHORTLIST) if self.borrows else depth)
        if not self.borrows:
            return ranking
        widened, features = self.borrowed(ranking)
        change = neutral.label_blend.logits(features) - features[0]
        change *= novelty(widened, self.statistics, self._model)
        return replace(widened, score=sigmoid(features[0] + change))

    def own_ranking(self, depth: int) -> Ranking:
        reranker = self._options.reranker
        if self.method == "fast":
            ranking = self._of_candidates(sigmoid(self.scorer_logits))
        else:
            ranking = self.shortlist(reranker, max(depth, SHORTLIST))
            if reranker != "none" and len(ranking.key):
                scores = self._model.networks.rerank(reranker, self.padded(ranking))
                ranking = replace(ranking, score=scores)
            if reranker == "set":
                ranking = doubted(ranking, self.statistics, self._model)
        if self._model.noun_phrase_lean and (self.method == "fast" or reranker == "set"):
            ranking = leaned(ranking, self._noun_phrase_odds)
        return ranking.best(depth)

    def shortlist(self, reranker: str, depth: int) -> Ranking:
        odds, known = self._noun_phrase_odds, self._model.phrases
        ranking = shortlist(self.candidates, self.scorer_logits, odds, self._proposals, known)
        if reranker != "set":
            return generators_order(ranking, depth if reranker == "none" else PUBLISHED_SHORTLIST)
        kept = best_first(ranking.document, leaned(ranking, odds).score, depth)
        return ranking.take(kept).best(depth)

    def padded(self, ranking: Ranking) -> "Shortlists":
        lexicon, labels = self._model.lexicon, self.labels(ranking)
        rows = reranker_features(ranking, self.features, self.statistics, lexicon, self._neighbours)
        dense = self._proposals.dense
        return self._model.networks.shortlists(ranking.document, labels, rows, ranking.score, dense)

    def borrowed(self, ranking: Ranking) -> tuple[Ranking, Array]:
        neighbours = Neighbours(
            self._corpus,
            self._analyses,
            self._weights,
            LABELLED_NEIGHBOURS,
            dense=self._is_dense,
            labelled=True,
        )
        return with_borrowed(ranking, self.candidates, self._analyses, self.statistics, neighbours)

    def labels(self, ranking: Ranking) -> list[str]:
        present = iter(self._speller.labels(ranking.row[ranking.row >= 0]))
        names = zip(ranking.document.tolist(), ranking.key.tolist(), strict=True)
        return [
            next(present) if is_present else ranking.absent_labels[name]
            for name, is_present in zip(names, (ranking.row >= 0).tolist(), strict=True)
        ]

    def evidence(self, ranking: Ranking) -> dict[str, Array]:
        """What a person might want to know of why each phrase was chosen."""
        of_text = {
            "occurrences": self.candidates.count,
            "in title": self.candidates.in_title,
            "idf": self._weights.idf,
        }
        if self._neighbour_scores is not None:
            of_text["Eq. 2"] = self._neighbour_scores
        if self._options.is_learned:
            of_text["whole noun phrase"] = self.features["whole noun phrase"]
            of_text["keyword in training"] = np.expm1(self.features["lexicon: assigned"])
        taken = {name: take_or_zero(values, ranking.row) for name, values in of_text.items()}
        return {**taken, **ranking.evidence}

    @cached_property
    def features(self) -> Features:
        lexicon = self._model.lexicon
        return Features(
            self.candidates, self._classes, self._weights, lexicon, self._neighbour_scores
        )

    @cached_property
    def scorer_logits(self) -> Array:
        return self._model.scorer.logits(self.features.matrix)

    def _unsupervised(self) -> Ranking:
        candidates, scores = self.candidates, self._neighbour_scores
        if scores is None:
            scores = self._weights.importance ** (1 if self.method == "tfidf" else 2)
        # Ties are common here: they go to whole phrases, then to earlier ones.
        alone = candidates.total(candidates.stands_alone)
        runs = candidates.runs
        order = np.lexsort((-candidates.size[runs], candidates.first[runs], -alone))
        return self._of_candidates(scores).take(order)

    def _of_candidates(self, scores: Array) -> Ranking:
        candidates = self.candidates
        return Ranking(candidates.document, candidates.key, np.arange(len(candidates)), scores)

    def _admits(self, document: Array, key: Array) -> Array:
        is_wanted = np.zeros(len(key), bool)
        if self.method == "full":
            is_wanted |= find(self._proposals.identity, identities(document, key)) >= 0
        if self.borrows:
            is_wanted |= times_assigned(self._analyses, self.statistics, document, key) > 0
        if self._vocabulary is not None:
            is_wanted |= find(self._vocabulary, key) >= 0
        return is_wanted

    @property
    def _is_dense(self) -> bool:
        return self._options.dense and self.method == "full"

    @cached_property
    def _noun_phrase_odds(self) -> Array:
        return noun_phrase_odds(self.features, self._model.noun_phrase_lean)

    @cached_property
    def _proposals(self) -> Proposals:
        return Proposals(self._analyses)

    @cached_property
    def _classes(self) -> WordClasses:
        return WordClasses(self.candidates.tokens, plain=self._model.language == NEUTRAL)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.candidates, self._classes)

    @cached_property
    def _weights(self) -> Weights:
        terms = Terms.of_candidates(self.candidates)
        return Weights(terms, self.statistics, self._options.weighting, self._options.norm)

    @cached_property
    def _neighbours(self) -> Neighbours | None:
        count = self._options.neighbours_for(self.method)
        if not count:
            return None
        return Neighbours(self._corpus, self._analyses, self._weights, count, dense=self._is_dense)

    @cached_property
    def _neighbour_scores(self) -> Array | None:
        return self._neighbours.scores() if self._neighbours else None


def method_for(options: Options, model: Model) -> Method:
    """The method asked for, or the best that this model has."""
    if options.method in (None, "full"):
        return "full" if model.has_generator else "fast"
    return options.method
