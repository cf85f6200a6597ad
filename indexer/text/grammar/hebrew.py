"""Hebrew: noun phrases without the article, conjunctions and prepositions joined to them."""

import re
from typing import TYPE_CHECKING

import numpy as np

from indexer.text.grammar.base import Grammar, Reading
from indexer.text.roles import Role
from indexer.text.tokens import Kind

if TYPE_CHECKING:
    from indexer.text.batch import TokenBatch

_IS_DEFINITE, _IS_ADJECTIVE = Role.FIRST_FACT, Role.SECOND_FACT
_ARTICLE = "ה"
_IS_PREFIX = re.compile("ו?(?:כ?ש)?[בכלמ]?").fullmatch
_BEFORE_FOREIGN_WORD = re.compile("[ובכלמשה]{1,3}-(?=[A-Za-z0-9])")
_LONGEST_PREFIX = 4
_SHORTEST_WORD = 3
_ADJECTIVE = re.compile(r"\w\w(?:ית|יים|י)$")
_PLURAL = re.compile(r"(?<=\w\w)(?:ים|ות)$")
_IS_DERIVED_VERB = re.compile(r"ה[^ת]\wי[^הת]|הת\w\w[^הת]").fullmatch
_MEDIAL = str.maketrans("ךםןףץ", "כמנפצ", "".join(map(chr, range(0x5B0, 0x5C8))))


class Hebrew(Grammar):
    """A prefix is split off if the dictionary has the rest, and not the whole as a word apart."""

    stop_words = frozenset("עוד כבר כדי לאחר אחד אחת שני זו אלא היו הייתה כמה מאוד כיום".split())
    inflects = True

    def split(self, word: str) -> tuple[str, str, str]:
        if foreign := _BEFORE_FOREIGN_WORD.match(word):
            return foreign[0], word[foreign.end() :], ""
        if self.is_stop_word(word) or self._is_word_apart(word):
            return "", word, ""
        for cut in range(1, min(_LONGEST_PREFIX + 1, len(word) - 1)):
            prefix, rest = word[:cut], word[cut:]
            if _IS_PREFIX(prefix) and (self.is_stop_word(rest) or self._is_known(rest)):
                return prefix, rest, ""
        is_joined = word[0] == "ו" and len(word) > _SHORTEST_WORD and word[1] not in "וי"
        return (word[0], word[1:], "") if is_joined else ("", word, "")

    def _is_word_apart(self, word: str) -> bool:
        """The dictionary also has some words with their prefixes, under the bare word's lemma."""
        lemma = self.lemmas.get(word)
        return lemma is not None and (lemma[0] == word[0] or self.lemmas.get(word[1:]) != lemma)

    def _is_known(self, word: str) -> bool:
        return len(word) >= _SHORTEST_WORD and self._bare(word) in self.lemmas

    def _bare(self, word: str) -> str:
        has_article = word[0] == _ARTICLE and not self._is_word_apart(word)
        is_likely = word[1:] in self.lemmas or _ADJECTIVE.search(word) or _PLURAL.search(word)
        return word[1:] if has_article and is_likely and len(word) > 2 else word

    def read(self, word: str) -> Reading:
        bare = self._bare(word)
        if self.is_stop_word(bare) or (bare == word and self._is_verb(word)):
            return Reading(Role.NONE)
        role: int = Role.BEFORE_NOUN if self._is_construct(bare) else Role.NOUN
        role |= _IS_DEFINITE if bare != word else 0
        return Reading(role | (_IS_ADJECTIVE * self._is_adjective(bare)), self.concept([word]))

    def _is_construct(self, word: str) -> bool:
        """The form that a noun has only before its complement: בתי, מדינת."""
        lemma = self.lemmas.get(word, word)
        feminine = word[:-1] + "ה"
        is_plural = word[-1] == "י" and lemma[-1] != "י"
        return is_plural or (
            word[-1] == "ת"
            and self.lemmas.get(word, feminine) == feminine == self.lemmas.get(feminine)
        )

    def _is_adjective(self, word: str) -> bool:
        lemma = self.lemmas.get(word, "י")
        return bool(_ADJECTIVE.search(word)) and lemma.endswith("י")

    def _is_verb(self, word: str) -> bool:
        """A verb's lemma is its past tense, which has a first person and no plural."""
        if not (lemma := self.lemmas.get(word)):
            return False
        if word[0] in "ילמ" and word[0] != lemma[0] and self._is_word_apart(word):
            return True  # the prefix of a tense or of the infinitive
        stem = lemma.translate(_MEDIAL)
        if self.lemmas.get(stem + "ים") == lemma or self.lemmas.get(stem + "ות") == lemma:
            return word in (stem + "ו", "ל" + lemma)
        first_persons = stem + "תי", stem[:-2] + stem[-1] + "תי"
        is_verb = bool(_IS_DERIVED_VERB(lemma)) or any(
            self.lemmas.get(form) == lemma for form in first_persons
        )
        # "התפלת מים": a noun before its complement may be spelt like a verb.
        return is_verb and not (word[-1] == "ת" and word[:-1] + "ה" in self.lemmas)

    def settle(self, tokens: "TokenBatch") -> None:
        is_word = (tokens.kind >= Kind.WEAK) & (tokens.role > 0)
        is_definite, after_word = tokens.has(_IS_DEFINITE), np.roll(is_word, 1)
        after_definite = np.roll(is_definite, 1)
        # After a definite noun come only its adjectives, which are definite too.
        tokens.forbid(Role.FOLLOWS, is_word & after_definite & ~is_definite)
        is_adjective = after_word & tokens.has(_IS_ADJECTIVE)
        tokens.forbid(Role.OPENS, is_adjective | (is_definite & after_definite))
        tokens.forbid(Role.FOLLOWS, np.roll(is_adjective, 1) & ~tokens.has(_IS_ADJECTIVE))

    def dictionary_form(self, phrase: str, before: str, after: str) -> str:
        """The article leaves a noun and its adjectives, and stays on a complement: בית הספר."""
        first, *others = phrase.split(" ")
        bare = [self._bare(word) for word in others]
        if self._bare(first) != first or all(map(self._is_adjective, bare)):
            return " ".join([self._bare(first), *bare])
        return phrase

    def concept(self, words: list[str]) -> str:
        return "".join(map(self._singular, words)).lower().translate(_MEDIAL)

    def _singular(self, word: str) -> str:
        bare = self._bare(word)
        is_inflected = _PLURAL.search(bare) or bare.endswith(("ת", "י"))
        return self.lemmas.get(bare, bare) if is_inflected else bare
