"""From a document's ranked spellings to its tags: labels, curation, the floor and the limit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from indexer.corpus.keywords import Keyword, Tally, choose_display_forms, ranked_keywords
from indexer.tagging.options import DEFAULT_TOP, Options
from indexer.tagging.output.curation import Curation, Rule
from indexer.tagging.results import Keyphrase, TaggedDocument
from indexer.text.keys import concept_key

_PREFERRED_ODDS = 4


class PostProcessor:
    def __init__(self, options: Options, rules: Sequence[Rule] = ()) -> None:
        self._options, self._has_rules = options, bool(rules)
        self._floors = options.floor(present=False), options.floor(present=True)
        self.curation = cache(lambda language: Curation(rules, language))
        self.vocabulary = cache(lambda language: self.curation(language).term_keys())

    @property
    def depth(self) -> int:
        """How many ranked phrases tags() and the corpus sums may need."""
        if self._options.neighbours == "all":
            return 10**9
        is_deep = not self._options.is_learned or self.curation("en").vocabulary
        return max(100 if is_deep else 40, (self._options.top or 0) + 10)

    def display_form(
        self, key: str, language: str, labels: Mapping[str, str], spelling: str = ""
    ) -> str | None:
        """People's label, else the corpus's, else the spelling; None if people ruled it out."""
        label = labels.get(key, spelling)
        if not self._has_rules:
            return label
        curation = self.curation(language)
        keys = {key, concept_key(label, language)}
        label = curation.labels.get(key) or curation.labels.get(concept_key(label, language), label)
        keys.add(concept_key(label, language))
        if keys & curation.blocked or (curation.is_exclusive and not keys & curation.vocabulary):
            return None
        return label

    def _label_of(self, spelling: str, language: str, labels: Mapping[str, str]) -> str | None:
        return self.display_form(concept_key(spelling, language), language, labels, spelling)

    def tags(
        self, ranked: Sequence[Keyphrase], language: str, labels: Mapping[str, str]
    ) -> list[Keyphrase]:
        floors, top = self._floors, self._options.top or DEFAULT_TOP
        if self._has_rules and self.curation(language).vocabulary:
            ranked = sorted(
                (self._preferred(phrase, language) for phrase in ranked), key=lambda p: -p.score
            )
        tags: dict[str, Keyphrase] = {}
        for phrase in ranked:
            if len(tags) == top:
                break
            if phrase.score < floors[phrase.present]:
                continue
            if not (label := self._label_of(phrase.text, language, labels)):
                continue
            key = concept_key(label, language)
            if not (same := tags.get(key)):
                tags[key] = phrase if label == phrase.text else replace(phrase, text=label)
            elif phrase.present:
                tags[key] = replace(same, present=True, spans=sorted({*same.spans, *phrase.spans}))
        return list(tags.values())

    def _preferred(self, phrase: Keyphrase, language: str) -> Keyphrase:
        if concept_key(phrase.text, language) not in self.curation(language).vocabulary:
            return phrase
        score = phrase.score * _PREFERRED_ODDS
        if self._options.is_learned:
            score /= score + 1 - phrase.score
        return replace(phrase, score=round(score, 5))

    def add_to(self, tally: Tally, ranked: TaggedDocument) -> None:
        """Tallies know nothing of curation, so that undoing a rule needs no new one."""
        floors, top = self._floors, self._options.top or DEFAULT_TOP
        phrases = (
            (phrase.text, phrase.score, rank < top and phrase.score >= floors[phrase.present])
            for rank, phrase in enumerate(ranked.details)
        )
        tally.add(ranked.language, phrases, ranked.acronyms)

    def display_forms(
        self, tally: Tally, previous: Mapping[str, str] | None = None
    ) -> dict[str, str]:
        """The paper's sums are over stems, whatever their spelling."""
        return choose_display_forms(tally, previous or {}, by_stem=not self._options.is_learned)

    def keywords(self, tally: Tally, labels: Mapping[str, str]) -> list[Keyword]:
        label_of = {name: self._label_of(name[1], name[0], labels) for name in tally.scores}
        return ranked_keywords(tally, label_of)
