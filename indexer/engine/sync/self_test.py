"""Tell a broken worker from a bad document, by tagging a text that is known to be good."""

from dataclasses import replace

from indexer.engine.sync.corpus import IndexCorpus
from indexer.tagging.model import NEUTRAL
from indexer.tagging.neighbours.local import LocalCorpus
from indexer.tagging.pipeline import Pipeline, Wanted
from indexer.text.document import Document
from indexer.text.languages import UNKNOWN

_GOOD_DOCUMENT = Document.from_text("Heat pumps cut bills. 熱交換器の効率を調べる。", "Heat pumps")


def run_self_test(corpus: IndexCorpus) -> None:
    """Raises whatever keeps this process from tagging with the enrolment's models."""
    options, models = corpus.enrolment.options, corpus.pipeline.models
    languages = list(models) if options.language == "auto" else [options.language]
    for language in languages:
        chosen = replace(options, language=UNKNOWN if language == NEUTRAL else language)
        pipeline = Pipeline(chosen, models)
        analyses = pipeline.analyse([_GOOD_DOCUMENT], [""])
        pipeline.rank([_GOOD_DOCUMENT], analyses, LocalCorpus(analyses, chosen), Wanted(depth=10))
