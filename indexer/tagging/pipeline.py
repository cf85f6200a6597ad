"""Analyse needs only a document's text; rank needs the corpus too."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from indexer.arrays import Array
from indexer.corpus.analysis import Analysis, Generated
from indexer.corpus.vectors import STORED_TERMS, term_vectors
from indexer.tagging.candidates.proposals import propose
from indexer.tagging.model import NEUTRAL, Model
from indexer.tagging.neighbours.nearest import Corpus
from indexer.tagging.options import DEFAULT_TOP, Options
from indexer.tagging.ranking import Ranking
from indexer.tagging.results import Keyphrase, TaggedDocument
from indexer.tagging.stages import Stages, method_for
from indexer.text.acronyms import defined_acronyms
from indexer.text.batch import Span, TokenBatch, phrase_keys
from indexer.text.candidates import Candidates
from indexer.text.document import Document
from indexer.text.languages import detect_language

_DOCUMENTS_A_BATCH = 256
_CHARACTERS_A_BATCH = 300_000
_MOST_SPANS = 100
_MOST_LABELS = 100
_WIDE_BEAM_FROM = 21


@dataclass(frozen=True)
class Wanted:
    """How many phrases rank() returns for each document, and what comes with them."""

    depth: int
    spans: bool = False
    evidence: bool = False
    acronyms: bool = False
    vocabulary: Callable[[str], Array | None] = lambda language: None


class Pipeline:
    def __init__(self, options: Options, models: Mapping[str, Model]) -> None:
        self.options, self.models = options, models

    def model_for(self, language: str) -> Model:
        return self.models.get(language) or self.models[NEUTRAL]

    def analyse(self, documents: Sequence[Document], addresses: Sequence[str]) -> list[Analysis]:
        options = self.options
        is_auto = options.language == "auto"
        languages = [detect_language(d) if is_auto else options.language for d in documents]
        is_exact = options.neighbours == "all" or options.method == "tfidf"
        analyses: dict[int, Analysis] = {}
        for language, rows in batches(documents, languages):
            batch = [documents[row] for row in rows]
            candidates = Candidates(TokenBatch(batch, language))
            vectors = term_vectors(candidates, None if is_exact else STORED_TERMS)
            labels, generated = _keyed_labels(batch, language), self._propose(candidates, vectors)
            for at, row in enumerate(rows):
                found = vectors[at], labels[at], generated[at]
                analyses[row] = Analysis(addresses[row], language, documents[row].scope, *found)
        return [analyses[row] for row in range(len(documents))]

    def rank(
        self,
        documents: Sequence[Document],
        analyses: Sequence[Analysis],
        corpus: Corpus,
        wanted: Wanted,
    ) -> list[TaggedDocument]:
        """Phrases in the documents' own spellings, before labels and curation."""
        results = [
            TaggedDocument(document.id, analysis.language, [], document.was_cut)
            for document, analysis in zip(documents, analyses, strict=True)
        ]
        for language, rows in batches(documents, [analysis.language for analysis in analyses]):
            tokens = TokenBatch([documents[row] for row in rows], language)
            own, model = [analyses[row] for row in rows], self.model_for(language)
            stages = Stages(tokens, own, corpus, model, self.options, wanted.vocabulary(language))
            if not len(stages.candidates):
                continue
            ranking = stages.ranking(wanted.depth, self.models[NEUTRAL])
            has_text = np.diff(stages.candidates.bounds)[ranking.document] > 0
            may_be_absent = has_text & (not self.options.present_only)
            ranking = ranking.take(np.flatnonzero((ranking.row >= 0) | may_be_absent))
            for at, phrase in _keyphrases(stages, ranking.best(wanted.depth), wanted):
                results[rows[at]].details.append(phrase)
            if wanted.acronyms:
                for at, row in enumerate(rows):
                    results[row].acronyms = defined_acronyms(tokens.text[slice(*tokens.extent(at))])
        return results

    def _propose(self, candidates: Candidates, vectors: list[Array]) -> Sequence[Generated | None]:
        model = self.model_for(candidates.tokens.language.code)
        if method_for(self.options, model) != "full":
            return [None] * len(vectors)
        is_wide = (self.options.top or DEFAULT_TOP) >= _WIDE_BEAM_FROM
        return propose(model, candidates, vectors, is_wide)


def batches(
    documents: Sequence[Document], languages: Sequence[str]
) -> Iterator[tuple[str, list[int]]]:
    """Positions of documents in one language, in groups of bounded size."""
    open_rows: defaultdict[str, list[int]] = defaultdict(list)
    sizes: defaultdict[str, int] = defaultdict(int)
    for row, (document, language) in enumerate(zip(documents, languages, strict=True)):
        open_rows[language].append(row)
        sizes[language] += sum(len(passage.text) for passage in document.passages)
        if len(open_rows[language]) == _DOCUMENTS_A_BATCH or sizes[language] > _CHARACTERS_A_BATCH:
            yield language, open_rows.pop(language)
            sizes[language] = 0
    yield from open_rows.items()


def _keyed_labels(documents: Sequence[Document], language: str) -> list[dict[int, str]]:
    labels = [[label for label in d.labels[:_MOST_LABELS] if len(label) < 200] for d in documents]
    if not any(labels):
        return [{} for _ in documents]
    keys = iter(phrase_keys([label for own in labels for label in own], language).tolist())
    return [{key: label for label in own if (key := next(keys))} for own in labels]


def _keyphrases(
    stages: Stages, ranking: Ranking, wanted: Wanted
) -> Iterator[tuple[int, Keyphrase]]:
    candidates, is_present = stages.candidates, ranking.row >= 0
    counts = np.zeros(len(is_present), int)
    spans: Iterator[Span] = iter(())
    if wanted.spans:
        at, counts[is_present] = candidates.occurrences(ranking.row[is_present], _MOST_SPANS)
        spans = iter(candidates.tokens.spans(candidates.first[at], candidates.size[at]))
    evidence = stages.evidence(ranking) if wanted.evidence else {}
    # Probabilities are rounded, since their last digits differ from one processor to another.
    scores = ranking.score.astype(float)
    scores = scores.round(5) if stages.method in ("fast", "full") else scores
    columns = ranking.document.tolist(), scores.tolist(), is_present.tolist(), counts.tolist()
    rows = zip(stages.labels(ranking), *columns, strict=True)
    for row, (label, document, score, present, count) in enumerate(rows):
        phrase = Keyphrase(label, score, present, list(islice(spans, count)))
        if evidence:
            phrase.evidence = {name: float(values[row]) for name, values in evidence.items()}
        if present or _settle_absent(phrase, candidates.tokens, document):
            yield document, phrase


def _settle_absent(phrase: Keyphrase, tokens: TokenBatch, document: int) -> bool:
    """Whether to keep a phrase that matched no run of tokens, yet may lie inside one.

    In Japanese that is a matter of segmentation; elsewhere it is a fragment, as COVID of COVID-19.
    """
    start, stop = tokens.extent(document)
    if tokens.is_segmented and not phrase.text.isascii():
        if (at := tokens.text.find(phrase.text, start, stop)) >= 0:
            found = tokens.character_spans(np.array([at]), np.array([at + len(phrase.text)]))
            phrase.present, phrase.spans = True, found
        return True
    text, label = tokens.text[start:stop].lower(), phrase.text.lower()
    return label not in text or not re.search(rf"(?<!\w){re.escape(label)}(?!\w)", text)
