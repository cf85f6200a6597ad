"""From a document's ranked spellings to its tags: display forms, curation, the floor and top."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import starmap

from indexer.corpus.keywords import Keyword, Tally, choose_display_forms, ranked_keywords
from indexer.tagging.options import DEFAULT_TOP, Options
from indexer.tagging.output.curation import Curation, Rule
from indexer.tagging.results import Keyphrase, TaggedDocument
from indexer.text.keys import concept_key

_PREFERRED_ODDS = 4


class PostProcessor:
    """Turns ranked phrases into the tags and keywords that people see, under curation rules.

    Where a method takes corpus_forms, those are the corpus's display forms by concept key, as
    display_forms() returns them.
    """

    def __init__(self, options: Options, rules: Sequence[Rule] = ()) -> None:
        self._options = options
        self._has_rules = bool(rules)
        self._is_learned = options.is_learned
        self._top = options.top or DEFAULT_TOP
        self._floor_if_present = {present: options.floor(present) for present in (False, True)}
        self.curation = cache(lambda language: Curation(rules, language))
        self.vocabulary = cache(lambda language: self.curation(language).term_keys())

    @property
    def depth(self) -> int:
        """How many ranked phrases tags() and the corpus sums may need."""
        if self._options.neighbours == "all":
            return 10**9
        is_deep = not self._is_learned or self.curation("en").vocabulary
        return max(100 if is_deep else 40, (self._options.top or 0) + 10)

    def display_form(
        self, key: str, language: str, corpus_forms: Mapping[str, str], spelling: str = ""
    ) -> str | None:
        """The form that a rule sets, else the corpus's, else the spelling. None if ruled out."""
        form = corpus_forms.get(key, spelling)
        if not self._has_rules:
            return form
        curation = self.curation(language)
        form_key = concept_key(form, language)
        # An acronym is known by its spelling, and the document's own counts before the corpus's.
        spellings = {form_key: form, key: spelling or form}
        form = (
            curation.label_for(key, spellings[key])
            or curation.label_for(form_key, spellings[form_key])
            or form
        )
        spellings.setdefault(concept_key(form, language), form)
        if not curation.blocked.isdisjoint(spellings):
            return None
        if curation.is_exclusive and not any(starmap(curation.in_vocabulary, spellings.items())):
            return None
        return form

    def tags(
        self, ranked: Sequence[Keyphrase], language: str, corpus_forms: Mapping[str, str]
    ) -> list[Keyphrase]:
        """A document's tags. Phrases that share a display form become one."""
        if self._has_rules and self.curation(language).vocabulary:
            ranked = sorted(
                (self._preferred(phrase, language) for phrase in ranked), key=lambda p: -p.score
            )
        tags: dict[str, Keyphrase] = {}
        for phrase in ranked:
            if len(tags) == self._top:
                break
            if phrase.score < self._floor_if_present[phrase.present]:
                continue
            if not (form := self._form_of(phrase.text, language, corpus_forms)):
                continue
            key = concept_key(form, language)
            if not (same := tags.get(key)):
                tags[key] = phrase if form == phrase.text else replace(phrase, text=form)
            elif phrase.present:
                tags[key] = replace(same, present=True, spans=sorted({*same.spans, *phrase.spans}))
        return list(tags.values())

    def add_to(self, tally: Tally, ranked: TaggedDocument) -> None:
        """Tallies know nothing of curation, so that undoing a rule needs no new one."""
        floor = self._floor_if_present
        phrases = (
            (phrase.text, phrase.score, rank < self._top and phrase.score >= floor[phrase.present])
            for rank, phrase in enumerate(ranked.details)
        )
        tally.add(ranked.language, phrases, ranked.acronyms)

    def display_forms(
        self, tally: Tally, previous: Mapping[str, str] | None = None
    ) -> dict[str, str]:
        """The corpus's display forms. The unlearned methods join phrases by stem, as published."""
        return choose_display_forms(tally, previous or {}, by_stem=not self._is_learned)

    def keywords(self, tally: Tally, corpus_forms: Mapping[str, str]) -> list[Keyword]:
        """The corpus's keywords, best first."""
        forms = {
            (language, spelling): self._form_of(spelling, language, corpus_forms)
            for language, spelling in tally.scores
        }
        return ranked_keywords(tally, forms)

    def _form_of(self, spelling: str, language: str, corpus_forms: Mapping[str, str]) -> str | None:
        return self.display_form(concept_key(spelling, language), language, corpus_forms, spelling)

    def _preferred(self, phrase: Keyphrase, language: str) -> Keyphrase:
        """The phrase, with better odds if it is in the controlled vocabulary."""
        key = concept_key(phrase.text, language)
        if not self.curation(language).in_vocabulary(key, phrase.text):
            return phrase
        score = phrase.score * _PREFERRED_ODDS
        if self._is_learned:
            score /= score + 1 - phrase.score
        return replace(phrase, score=round(score, 5))
