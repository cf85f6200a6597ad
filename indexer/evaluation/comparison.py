"""Run several methods over the same labelled documents."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from indexer.corpus.analysis import Analysis
from indexer.corpus.boilerplate.local import learn_by_scope
from indexer.corpus.boilerplate.removal import without_boilerplate
from indexer.corpus.keywords import Tally
from indexer.errors import InputError
from indexer.evaluation.measures import bootstrap_interval, corpus_measures, document_measures
from indexer.tagging.model import Model
from indexer.tagging.neighbours.local import LocalCorpus
from indexer.tagging.options import Options
from indexer.tagging.output.postprocessing import PostProcessor
from indexer.tagging.pipeline import Pipeline, Wanted
from indexer.tagging.results import TaggedDocument
from indexer.tagging.scoring.lexicon import PhraseCount
from indexer.text.batch import TokenBatch
from indexer.text.document import Document
from indexer.text.tokens import Kind

METHODS: dict[str, Options] = {
    "tfidf": Options("tfidf"),
    "neighbours": Options("neighbours"),
    "fast": Options("fast"),
    "generator": Options("full", reranker="none"),
    "tar-rank": Options("full", reranker="tar-rank"),
    "tar-high-rank": Options("full", reranker="tar-high-rank"),
    "full": Options("full"),
}
_DEPTH = 100


@dataclass(frozen=True)
class Report:
    """How one method did. measures are percentages, and intervals are at 95%.

    words and training_frequency are means over each document's top five phrases: a phrase's
    length, and how many training documents had it as a label.
    """

    method: str
    measures: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    words: float
    training_frequency: float


def compare(
    documents: Sequence[Document],
    methods: Sequence[str],
    options: Options,
    models: Mapping[str, Model],
) -> Iterator[Report]:
    """A report on each of the named METHODS, none of which sees the documents' labels."""
    if unknown := [name for name in methods if name not in METHODS]:
        raise InputError(f"no method {unknown[0]!r}; choose from {', '.join(METHODS)}")
    if not any(document.labels for document in documents):
        raise InputError("no document has keywords to compare with; check --labels")
    hidden = [replace(document, labels=()) for document in documents]
    hidden = without_boilerplate(hidden, learn_by_scope(hidden))
    addresses = [str(at) for at in range(len(documents))]
    analysed: dict[str | None, list[Analysis]] = {}
    for name in methods:
        chosen = replace(
            options, method=METHODS[name].method, reranker=METHODS[name].reranker, top=_DEPTH
        )
        pipeline = Pipeline(chosen, models)
        postprocessor = PostProcessor(chosen)
        if chosen.method not in analysed:
            analysed[chosen.method] = pipeline.analyse(hidden, addresses)
        analyses = analysed[chosen.method]
        corpus = LocalCorpus(analyses, chosen)
        results = pipeline.rank(
            hidden, analyses, corpus, Wanted(postprocessor.depth, acronyms=chosen.is_learned)
        )
        tally = Tally()
        columns = defaultdict(list)
        for document, result in zip(documents, results, strict=True):
            postprocessor.add_to(tally, result)
            result.details = postprocessor.tags(result.details, result.language, {})
            for measure, value in document_measures(document, result.keyphrases).items():
                columns[measure].append(100 * value)
        keywords = (
            keyword.keyword
            for keyword in postprocessor.keywords(tally, postprocessor.display_forms(tally))
        )
        measures = {measure: float(np.mean(values)) for measure, values in columns.items()}
        measures |= {m: 100 * value for m, value in corpus_measures(documents, keywords).items()}
        intervals = {
            measure: bootstrap_interval(np.array(values)) for measure, values in columns.items()
        }
        words, training_frequency = _length_and_frequency(results, pipeline)
        yield Report(name, measures, intervals, words, training_frequency)


def _length_and_frequency(
    results: Sequence[TaggedDocument], pipeline: Pipeline
) -> tuple[float, float]:
    by_language: defaultdict[str, list[str]] = defaultdict(list)
    for result in results:
        by_language[result.language] += result.keyphrases[:5]
    words = frequency = 0.0
    for language, phrases in by_language.items():
        tokens = TokenBatch.from_phrases(phrases, language)
        words += int((tokens.kind >= Kind.STOP).sum())
        counts = pipeline.model_for(language).lexicon.phrases.lookup(tokens.whole_keys())
        frequency += float(counts[PhraseCount.ASSIGNED].sum())
    total = max(1, sum(map(len, by_language.values())))
    return words / total, frequency / total
