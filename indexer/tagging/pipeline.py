"""The two steps of tagging: analyse needs only a document's text, and rank needs the corpus too."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from indexer.arrays import Array
from indexer.corpus.analysis import Analysis
from indexer.corpus.vectors import STORED_TERMS, term_vectors
from indexer.tagging.candidates.fragments import whole_phrases
from indexer.tagging.candidates.shortlist import SHORTLIST
from indexer.tagging.model import NEUTRAL, Model
from indexer.tagging.neighbours.nearest import Corpus
from indexer.tagging.options import Options
from indexer.tagging.ranking import Ranking
from indexer.tagging.results import Keyphrase, TaggedDocument
from indexer.tagging.scoring.domain_shift import trust_in_labels
from indexer.tagging.scoring.label_blend import blended_scores, label_blend_features
from indexer.tagging.stages import Stages
from indexer.text.acronyms import defined_acronyms
from indexer.text.batch import Span, TokenBatch, phrase_keys
from indexer.text.candidates import Candidates
from indexer.text.document import Document, batches
from indexer.text.languages import detect_language

_MOST_SPANS = 100
_MOST_LABELS = 100
_LONGEST_LABEL = 199


@dataclass(frozen=True)
class Wanted:
    """How many phrases rank() returns for each document, and what comes with them."""

    depth: int
    spans: bool = False
    evidence: bool = False
    acronyms: bool = False
    vocabulary: Callable[[str], Array | None] = lambda language: None


class Pipeline:
    """Takes documents, in any mix of languages, through the method that the options name."""

    def __init__(self, options: Options, models: Mapping[str, Model]) -> None:
        self.options = options
        self.models = models

    def model_for(self, language: str) -> Model:
        return self.models.get(language) or self.models[NEUTRAL]

    def analyse(self, documents: Sequence[Document], addresses: Sequence[str]) -> list[Analysis]:
        """Each document's terms, labels and proposals, which depend on no other document."""
        options = self.options
        is_auto = options.language == "auto"
        languages = [detect_language(d) if is_auto else options.language for d in documents]
        analyses: dict[int, Analysis] = {}
        for language, rows in batches(documents, languages):
            model = self.model_for(language)
            method = options.method_for(model)
            batch = [documents[row] for row in rows]
            candidates = Candidates(TokenBatch(batch, language))
            vectors = term_vectors(candidates, None if options.keeps_every_term else STORED_TERMS)
            labels = _keyed_labels(batch, language)
            generated = method.generate(model, candidates, vectors, options.uses_wide_beam)
            for at, row in enumerate(rows):
                scope = documents[row].scope
                analyses[row] = Analysis(
                    addresses[row], language, scope, vectors[at], labels[at], generated[at]
                )
        return [analyses[row] for row in range(len(documents))]

    def rank(
        self,
        documents: Sequence[Document],
        analyses: Sequence[Analysis],
        corpus: Corpus,
        wanted: Wanted,
    ) -> list[TaggedDocument]:
        """Phrases in the documents' own spellings, before display forms and curation."""
        results = [
            TaggedDocument(document.id, analysis.language, [], document.was_cut)
            for document, analysis in zip(documents, analyses, strict=True)
        ]
        for language, rows in batches(documents, [analysis.language for analysis in analyses]):
            tokens = TokenBatch([documents[row] for row in rows], language)
            own = [analyses[row] for row in rows]
            model = self.model_for(language)
            vocabulary = wanted.vocabulary(language)
            stages = Stages(tokens, own, corpus, model, self.options, vocabulary)
            if not len(stages.candidates):
                continue
            ranking = self._ranking(stages, wanted.depth, vocabulary)
            for at, phrase in _keyphrases(stages, ranking, wanted):
                results[rows[at]].details.append(phrase)
            if wanted.acronyms:
                for at, row in enumerate(rows):
                    results[row].acronyms = defined_acronyms(tokens.text[slice(*tokens.extent(at))])
        return results

    def _ranking(self, stages: Stages, depth: int, vocabulary: Array | None) -> Ranking:
        ranking = stages.method.rank(stages, max(depth, SHORTLIST))
        ranking = whole_phrases(ranking, stages.candidates, vocabulary)
        if stages.propagates_labels:
            ranking = self._blended_with_labels(stages, ranking)
        has_candidates = np.diff(stages.candidates.bounds)[ranking.document] > 0
        may_be_absent = has_candidates & (not self.options.present_only)
        return ranking.take(np.flatnonzero(~ranking.is_absent | may_be_absent)).best(depth)

    def _blended_with_labels(self, stages: Stages, ranking: Ranking) -> Ranking:
        propagation = stages.with_propagated_labels(ranking)
        widened = propagation.ranking
        model = stages.model
        features = label_blend_features(propagation, stages.candidates, stages.statistics)
        trust = trust_in_labels(
            widened, stages.statistics, model.lexicon, model.description.documents
        )
        scores = blended_scores(self.models[NEUTRAL].label_blend, features, trust)
        return replace(widened, score=scores)


def _keyed_labels(documents: Sequence[Document], language: str) -> list[dict[int, str]]:
    """Each document's labels by term key, without those that have no word."""
    labels = [
        [label for label in document.labels[:_MOST_LABELS] if len(label) <= _LONGEST_LABEL]
        for document in documents
    ]
    if not any(labels):
        return [{} for _ in documents]
    keys = iter(phrase_keys([label for own in labels for label in own], language).tolist())
    return [{key: label for label in own if (key := next(keys))} for own in labels]


def _keyphrases(
    stages: Stages, ranking: Ranking, wanted: Wanted
) -> Iterator[tuple[int, Keyphrase]]:
    """Each phrase of the ranking as a Keyphrase, with its document's position in the batch."""
    candidates = stages.candidates
    is_present = ~ranking.is_absent
    span_counts = np.zeros(len(ranking), int)
    spans: Iterator[Span] = iter(())
    if wanted.spans:
        at, counts = candidates.occurrences(ranking.row[is_present], _MOST_SPANS)
        span_counts[is_present] = counts
        spans = iter(candidates.tokens.spans(candidates.first[at], candidates.size[at]))
    evidence = stages.evidence(ranking) if wanted.evidence else {}
    scores = ranking.score.astype(float)
    if stages.method.is_learned:
        scores = scores.round(5)  # the last digits differ from one processor to another
    rows = zip(
        ranking.document.tolist(),
        stages.spellings(ranking),
        scores.tolist(),
        is_present.tolist(),
        span_counts.tolist(),
        strict=True,
    )
    for row, (document, spelling, score, present, span_count) in enumerate(rows):
        phrase = Keyphrase(spelling, score, present, list(islice(spans, span_count)))
        if evidence:
            phrase.evidence = {name: float(values[row]) for name, values in evidence.items()}
        if present or _settle_absent(phrase, candidates.tokens, document):
            yield document, phrase


def _settle_absent(phrase: Keyphrase, tokens: TokenBatch, document: int) -> bool:
    """Whether to keep a phrase that matched no run of tokens, yet may lie inside one.

    In Japanese that is a matter of segmentation, so the phrase is marked as present after all.
    Elsewhere it is a fragment, as COVID is of COVID-19, and is dropped.
    """
    start, stop = tokens.extent(document)
    if tokens.is_segmented and not phrase.text.isascii():
        if (at := tokens.text.find(phrase.text, start, stop)) >= 0:
            phrase.present = True
            phrase.spans = tokens.character_spans(np.array([at]), np.array([at + len(phrase.text)]))
        return True
    text = tokens.text[start:stop].lower()
    spelling = phrase.text.lower()
    return spelling not in text or not re.search(rf"(?<!\w){re.escape(spelling)}(?!\w)", text)
