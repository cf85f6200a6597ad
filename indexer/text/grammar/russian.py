"""Russian: adjectives, a noun and its genitives, shown with the noun in the nominative."""

import re
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from indexer.text.grammar.base import Grammar, Reading
from indexer.text.roles import Role
from indexer.text.tokens import Kind, Shape

if TYPE_CHECKING:
    from indexer.text.batch import TokenBatch

Parse = Any  # one of pymorphy3's readings of a word

_MAY_BE_GENITIVE, _IS_PERSON = Role.FIRST_FACT, Role.SECOND_FACT
_IS_CYRILLIC = re.compile("[а-яё]$", re.IGNORECASE).search
_ADJECTIVES = ("ADJF", "PRTF")
_PERSONS = frozenset(("Name", "Surn", "Patr"))
_PROPER = _PERSONS | {"Geox", "Orgn", "Trad", "Abbr"}
_LEAST_SCORE = 0.01


class Russian(Grammar):
    """Russian noun phrases. pymorphy3 gives each word's readings, and agreement chooses one."""

    weak_words = frozenset("времени время жизнь мира человек люди день дел имя".split())
    inflects = True

    @cached_property
    def _analyser(self) -> Any:
        import pymorphy3  # type: ignore[import-untyped]

        return pymorphy3.MorphAnalyzer()

    @lru_cache(200_000)  # noqa: B019  (there is one grammar for each language)
    def _parses(self, word: str) -> list[Parse]:
        """None for a foreign word or an acronym, which do not inflect."""
        if not _IS_CYRILLIC(word) or (word.isupper() and len(word) <= 5):
            return []
        parses = self._analyser.parse(word)
        if word.istitle():  # an unknown name may look like a verb
            parses = [p for p in parses if p.is_known or p.tag.POS in ("NOUN", *_ADJECTIVES)]
        return parses[:1] + [parse for parse in parses[1:] if parse.score >= _LEAST_SCORE]

    def read(self, word: str) -> Reading:
        if not (parses := self._parses(word)):
            return Reading(Role.NOUN | _MAY_BE_GENITIVE)
        best = parses[0]
        if best.tag.POS in _ADJECTIVES:
            role = Role.NONE if {"Apro", "Anum"} & best.tag.grammemes else Role.BEFORE_NOUN
        else:
            role = Role.NOUN if best.tag.POS in ("NOUN", None) else Role.NONE
        if not role:
            return Reading(role)
        if any(parse.tag.case in ("gent", "gen2") for parse in parses):
            role |= _MAY_BE_GENITIVE
        if word.istitle() and (_PERSONS & best.tag.grammemes or not best.is_known):
            role |= _IS_PERSON
        elif not any(_PROPER & parse.tag.grammemes for parse in parses):
            role |= Role.COMMON
        return Reading(role, self.language.stem(best.normal_form.replace("-", "")))

    def settle(self, tokens: "TokenBatch") -> None:
        is_word = (tokens.kind >= Kind.WEAK) & (tokens.role > 0)
        after_noun = is_word & np.roll(is_word & tokens.has(Role.CLOSES), 1)
        is_person, is_capitalised = tokens.has(_IS_PERSON), tokens.shape != Shape.LOWER
        after_person = np.roll(is_person, 1)
        is_genitive = tokens.has(_MAY_BE_GENITIVE) & ~after_person
        # A person after another name, as in "президент России Иван Петров", begins anew.
        is_genitive &= ~(is_person & np.roll(is_capitalised & ~tokens.has(Role.COMMON), 1))
        tokens.forbid(Role.FOLLOWS, after_noun & ~is_genitive & ~(is_person & after_person))

    @lru_cache(100_000)  # noqa: B019
    def dictionary_form(self, phrase: str, before: str, after: str) -> str:
        words = phrase.split(" ")
        parses = [self._parses(word) for word in words]
        is_adjective = [bool(own) and own[0].tag.POS in _ADJECTIVES for own in parses[:-1]]
        head = [*is_adjective, False].index(False)
        nouns = [parse for parse in parses[head] if parse.tag.POS == "NOUN"]
        if not nouns:
            return phrase
        names = head + 1
        while names < len(words) and words[names].istitle() and nouns[0].tag.animacy == "anim":
            if parses[names] and "Geox" in parses[names][0].tag:
                break
            names += 1
        others = [at for at in range(names) if at != head and parses[at]]
        noun = max(nouns, key=lambda n: sum(bool(_agreeing(parses[at], n)) for at in others))
        if noun.tag.case == "nomn":
            return phrase
        words[head] = _nominative(words[head], noun)
        for at in others:
            fitting = _agreeing(parses[at], noun) or (parses[at] if at < head else [])
            if fitting:
                words[at] = _nominative(words[at], fitting[0])
        return " ".join(words)

    def concept(self, words: list[str]) -> str:
        return "".join(self._lemma(self._lemma(word.lower())) for word in words).replace("ё", "е")

    def _lemma(self, word: str) -> str:
        parses = self._parses(word)
        return parses[0].normal_form if parses else word


def _agreeing(parses: list[Parse], noun: Parse) -> list[Parse]:
    def agrees(tag: Any) -> bool:
        genders = {tag.gender, noun.tag.gender} - {None}
        same_gender = len(genders) < 2 or noun.tag.number == "plur"
        return same_gender and (tag.case, tag.number) == (noun.tag.case, noun.tag.number)

    return [parse for parse in parses if agrees(parse.tag)]


def _nominative(word: str, parse: Parse) -> str:
    """With the word's own capitals, and with ё only if it had one."""
    if not (inflected := parse.inflect({"nomn"})):
        return word
    form: str = inflected.word if "ё" in word else inflected.word.replace("ё", "е")
    letters = [new.upper() if old.isupper() else new for old, new in zip(word, form, strict=False)]
    return "".join(letters) + form[len(word) :]
