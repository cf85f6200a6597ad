"""The values that our three fields should have in a document."""

from dataclasses import dataclass, replace
from typing import Any

from indexer.engine.client.dialect import Json
from indexer.engine.store.enrolment import FieldNames
from indexer.engine.store.records import Record
from indexer.engine.store.tags import Details, details_value, phrases_in, value_digest
from indexer.engine.sync.corpus import IndexCorpus
from indexer.text.keys import concept_key

_REMEMBERED_VALUES = 8


@dataclass(frozen=True)
class TagValues:
    """Our three fields. The first two are our lists, or whatever a person put in their place."""

    keyphrases: Any
    facets: Any
    details: Details

    def fields(self, names: FieldNames, hides_details: bool = False) -> Json:
        details = details_value(self.details, hides_details)
        return dict(zip(names, (self.keyphrases, self.facets, details), strict=True))


def tag_values(corpus: IndexCorpus, record: Record, revision: str | None = None) -> TagValues:
    """From a ranked record. revision is the document's, which a copy notes."""
    assert record.ranked
    names, language = corpus.enrolment.names, record.ranked.language
    scope = corpus.snapshot.scope(record.scope)
    tags = corpus.postprocessor.tags(record.ranked.details, language, scope.display_forms)
    keyphrases = shown = [tag.text for tag in tags]
    if names.keyphrases in record.edits:
        keyphrases = record.edits[names.keyphrases]
        forms = (
            corpus.postprocessor.display_form(
                concept_key(phrase, language), language, scope.display_forms, phrase
            )
            for phrase in phrases_in(keyphrases)
        )
        shown = list(dict.fromkeys(filter(None, forms)))
    facets = record.edits.get(names.facets, [form for form in shown if form in scope.facet_set])
    listed = phrases_in(keyphrases)
    details = Details(
        fingerprint=record.fingerprint,
        language=language,
        absent=[tag.text for tag in tags if not tag.present and tag.text in listed],
        cut=record.ranked.was_cut,
        digest=value_digest(names.keyphrases, keyphrases) + value_digest(names.facets, facets),
        edited=tuple(record.edits),
    )
    if corpus.enrolment.into:
        details = replace(details, copy_of=record.address, revision=revision)
    return TagValues(keyphrases, facets, details)


def remembering(record: Record, values: TagValues, names: FieldNames) -> Record:
    """The record, noting that these lists are ours."""
    lists = {names.keyphrases: values.keyphrases, names.facets: values.facets}
    ours = [value_digest(name, value) for name, value in lists.items() if name not in record.edits]
    written = tuple(dict.fromkeys([*ours, *record.written]))
    return replace(record, written=written[:_REMEMBERED_VALUES])
