"""Tag documents in memory, with no server."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from indexer.corpus.analysis import Analysis
from indexer.corpus.boilerplate.local import learn_by_scope
from indexer.corpus.boilerplate.removal import without_boilerplate
from indexer.corpus.keywords import Keyword, Tally
from indexer.errors import InputError
from indexer.tagging.model import choose_models
from indexer.tagging.neighbours.local import LocalCorpus
from indexer.tagging.options import DEFAULT_TOP, Options
from indexer.tagging.output.curation import Rule
from indexer.tagging.output.postprocessing import PostProcessor
from indexer.tagging.parallel import map_slices
from indexer.tagging.pipeline import Pipeline, Wanted
from indexer.tagging.results import TaggedDocument
from indexer.text.document import Document, Omission
from indexer.text.languages import check_language

Input = str | Mapping[str, Any] | Document
Result = TypeVar("Result")
_SUMMED_PHRASES = 100
_SPARE_PHRASES = 2  # in case some of the best share a display form
_DOCUMENTS_A_PART = 250
_CHARACTERS_A_PART = 250_000


class Tagger:
    """Finds the keyphrases of documents, and the keywords of a corpus.

    A document is a string, a mapping with the given fields, or a Document. Keyword arguments
    beyond the named ones are those of Options, such as method and top.
    """

    def __init__(
        self,
        *,
        model: str | Path | Sequence[str | Path] = (),
        fields: Sequence[str] = ("title", "body"),
        labels: str | None = None,
        scope_field: str | None = None,
        curation: Sequence[Rule] = (),
        processes: int = 1,
        **options: Any,
    ) -> None:
        chosen = Options(**options)
        self.options = replace(chosen, language=check_language(chosen.language))
        folders = [model] if isinstance(model, str | Path) else model
        self._pipeline = Pipeline(self.options, choose_models(folders))
        self._postprocessor = PostProcessor(self.options, curation)
        self._has_rules = bool(curation)
        self._fields = fields
        self._labels = labels
        self._scope_field = scope_field
        self._processes = processes

    def tag(self, document: Input) -> TaggedDocument:
        """One document on its own."""
        return self.tag_many([document])[0]

    def tag_many(self, documents: Iterable[Input]) -> list[TaggedDocument]:
        """Documents that are each other's corpus, in the order given."""
        return [tagged for part in self.stream(documents, list) for tagged in part]

    def stream(
        self, documents: Iterable[Input], convert: Callable[[list[TaggedDocument]], Result]
    ) -> Iterator[Result]:
        """As tag_many, part by part. convert runs in the process that tagged the part."""
        depth = (self.options.top or DEFAULT_TOP) + _SPARE_PHRASES
        if self._has_rules:
            depth = self._postprocessor.depth

        def finish(ranked: list[TaggedDocument]) -> Result:
            for result in ranked:
                result.details = self._postprocessor.tags(result.details, result.language, {})
            return convert(ranked)

        wanted = Wanted(depth, spans=True, vocabulary=self._postprocessor.vocabulary)
        return self._rank(self._pipeline, documents, wanted, finish)

    def keywords(self, documents: Iterable[Input], top: int | None = 50) -> list[Keyword]:
        """The corpus's keywords: the largest sums of the documents' scores."""
        is_learned = self.options.is_learned

        def add_up(ranked: list[TaggedDocument]) -> Tally:
            part = Tally()
            for result in ranked:
                self._postprocessor.add_to(part, result)
            return part

        depth = max(self._postprocessor.depth, _SUMMED_PHRASES)
        wanted = Wanted(depth, acronyms=is_learned, vocabulary=self._postprocessor.vocabulary)
        tally = Tally()
        # Small probabilities of broad keywords add up, so the sums take the wide beam.
        pipeline = Pipeline(replace(self.options, top=_SUMMED_PHRASES), self._pipeline.models)
        for part in self._rank(pipeline, documents, wanted, add_up):
            tally.update(part)
        return self._postprocessor.keywords(tally, self._postprocessor.display_forms(tally))[:top]

    def _rank(
        self,
        pipeline: Pipeline,
        given: Iterable[Input],
        wanted: Wanted,
        finish: Callable[[list[TaggedDocument]], Result],
    ) -> Iterator[Result]:
        if isinstance(given, str | Mapping):
            raise InputError("give a list of documents, or call tag() for one")
        documents = [self._document(at, document) for at, document in enumerate(given)]
        addresses = [str(at) for at in range(len(documents))]
        characters = sum(len(p.text) for document in documents for p in document.passages)
        step = max(
            1, min(_DOCUMENTS_A_PART, _CHARACTERS_A_PART * len(documents) // (characters + 1))
        )

        boilerplate = learn_by_scope(documents)

        def analyse(part: slice) -> list[tuple[Analysis, tuple[Omission, ...]]]:
            shortened = without_boilerplate(documents[part], boilerplate)
            analyses = pipeline.analyse(shortened, addresses[part])
            return list(zip(analyses, (it.boilerplate for it in shortened), strict=True))

        parts = map_slices(analyse, len(documents), step, self._processes)
        analysed = [pair for part in parts for pair in part]
        analyses = [analysis for analysis, _ in analysed]
        documents = [
            d.without(left_out) for d, (_, left_out) in zip(documents, analysed, strict=True)
        ]
        corpus = LocalCorpus(analyses, self.options)

        def rank(part: slice) -> Result:
            return finish(pipeline.rank(documents[part], analyses[part], corpus, wanted))

        return map_slices(rank, len(documents), step, self._processes)

    def _document(self, position: int, given: Input) -> Document:
        if isinstance(given, Document):
            return given
        if isinstance(given, str):
            return Document.from_text(given, id=str(position + 1))
        if not isinstance(given, Mapping):
            raise InputError(f"document {position + 1} is neither a string nor a mapping")
        if given and not any(
            field.partition(".")[0] in given or field in given for field in self._fields
        ):
            raise InputError(
                f"document {position + 1} has none of the fields {', '.join(self._fields)}; "
                "name its text with Tagger(fields=...)"
            )
        id = str(given.get("id", position + 1))
        return Document.from_record(id, given, self._fields, self._labels, self._scope_field)
