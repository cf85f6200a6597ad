"""The work that methods share, for one batch of documents in one language."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from indexer.arrays import Array, sigmoid, take_or_zero
from indexer.corpus.analysis import Analysis
from indexer.corpus.vectors import Terms
from indexer.corpus.weights import Weights
from indexer.tagging.candidates.label_propagation import (
    LABELLED_NEIGHBOURS,
    CorpusLabels,
    Propagation,
    propagate_labels,
)
from indexer.tagging.candidates.proposals import Proposals
from indexer.tagging.candidates.shortlist import FROM_SCORER, pool_first_stage
from indexer.tagging.candidates.sources import CandidateSource, Vocabulary, candidates_from
from indexer.tagging.model import NEUTRAL, Model
from indexer.tagging.neighbours.nearest import Corpus, Neighbours
from indexer.tagging.ranking import Ranking
from indexer.tagging.scoring.domain_shift import noun_phrase_factors, scale_odds
from indexer.tagging.scoring.features import candidate_features
from indexer.tagging.scoring.table import FeatureTable
from indexer.text.batch import TokenBatch
from indexer.text.spelling import Speller
from indexer.text.word_classes import WordClasses

if TYPE_CHECKING:
    from indexer.tagging.options import Options


class Stages:
    """A batch's candidates, weights, neighbours and features. Each is computed on first use."""

    def __init__(
        self,
        tokens: TokenBatch,
        analyses: Sequence[Analysis],
        corpus: Corpus,
        model: Model,
        options: "Options",
        vocabulary: Array | None = None,
    ) -> None:
        """vocabulary holds the sorted keys of phrases to consider wherever they occur."""
        self._analyses = analyses
        self._corpus = corpus
        self.model = model
        self.options = options
        self.method = options.method_for(model)
        self.statistics = corpus.statistics(tokens.language.code)
        self.propagates_labels = self.method.is_learned and self.statistics.labelled > 0
        self._labels = CorpusLabels(analyses, self.statistics)
        self._has_dense_vectors = options.dense and self.method.uses_generator

        sources: list[CandidateSource] = []
        if self.method.uses_generator:
            sources.append(self.proposals)
        if self.propagates_labels:
            sources.append(self._labels)
        if vocabulary is not None:
            sources.append(Vocabulary(vocabulary))
        self.candidates = candidates_from(tokens, sources)

    @cached_property
    def proposals(self) -> Proposals:
        return Proposals(self._analyses)

    @cached_property
    def weights(self) -> Weights:
        terms = Terms.of_candidates(self.candidates)
        return Weights(terms, self.statistics, self.options.weighting, self.options.norm)

    @cached_property
    def neighbours(self) -> Neighbours | None:
        count = self.method.neighbour_count(self.options.neighbours)
        if not count:
            return None
        dense = self._has_dense_vectors
        return Neighbours(self._corpus, self._analyses, self.weights, count, dense=dense)

    @cached_property
    def neighbour_scores(self) -> Array | None:
        """Eq. 2 for each candidate, if the method takes any neighbours."""
        return self.neighbours.scores() if self.neighbours else None

    @cached_property
    def features(self) -> FeatureTable:
        return candidate_features(
            self.candidates, self._classes, self.weights, self.model.lexicon, self.neighbour_scores
        )

    @cached_property
    def scorer_logits(self) -> Array:
        return self.model.scorer.logits(self.features)

    @cached_property
    def noun_phrase_factors(self) -> Array:
        return noun_phrase_factors(self.features, self.model.description.noun_phrase_lean)

    def favouring_noun_phrases(self, ranking: Ranking) -> Ranking:
        """The ranking after the model's correction towards whole noun phrases, if it has one."""
        if not self.model.description.noun_phrase_lean:
            return ranking
        return scale_odds(ranking, self.noun_phrase_factors)

    def first_stage(self, depth: int) -> Ranking:
        """The proposals and the scorer's best candidates, from which rerankers take depth."""
        is_short_of_proposals = self.options.wants_many_phrases and not self.options.uses_wide_beam
        return pool_first_stage(
            self.candidates,
            sigmoid(self.scorer_logits),
            self.noun_phrase_factors,
            self.proposals,
            self.model.phrases,
            from_scorer=depth if is_short_of_proposals else FROM_SCORER,
        )

    def with_propagated_labels(self, ranking: Ranking) -> Propagation:
        neighbours = Neighbours(
            self._corpus,
            self._analyses,
            self.weights,
            LABELLED_NEIGHBOURS,
            dense=self._has_dense_vectors,
            labelled=True,
        )
        return propagate_labels(ranking, self.candidates, self._labels, neighbours)

    def spellings(self, ranking: Ranking) -> list[str]:
        """Each phrase's most natural spelling in its document, or its known one if absent."""
        present = iter(self._speller.spellings(ranking.row[~ranking.is_absent]))
        phrases = zip(ranking.identity.tolist(), ranking.is_absent.tolist(), strict=True)
        return [
            ranking.absent_spellings[identity] if is_absent else next(present)
            for identity, is_absent in phrases
        ]

    def evidence(self, ranking: Ranking) -> dict[str, Array]:
        """What a person might want to know of why each phrase was chosen."""
        of_text = {
            "occurrences": self.candidates.count,
            "in title": self.candidates.in_title,
            "idf": self.weights.idf,
        }
        if self.neighbour_scores is not None:
            of_text["Eq. 2"] = self.neighbour_scores
        if self.method.is_learned:
            of_text["whole noun phrase"] = self.features["whole noun phrase"]
            of_text["keyword in training"] = np.expm1(self.features["lexicon: assigned"])
        taken = {name: take_or_zero(values, ranking.row) for name, values in of_text.items()}
        return {**taken, **ranking.evidence}

    @cached_property
    def _classes(self) -> WordClasses:
        return WordClasses(self.candidates.tokens, plain=self.model.language == NEUTRAL)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.candidates, self._classes)
