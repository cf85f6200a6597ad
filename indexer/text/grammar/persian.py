"""Persian: nouns and their attributes, without verbs and without the endings of their context."""

import re
from typing import TYPE_CHECKING

import numpy as np

from indexer.text.grammar.base import Grammar, Reading
from indexer.text.roles import Role
from indexer.text.tokens import Kind

if TYPE_CHECKING:
    from indexer.text.batch import TokenBatch

_MAY_BE_ADJECTIVE = Role.FIRST_FACT
_HALF_SPACE = "\u200c"
_PERSIAN_LETTERS = str.maketrans("يكۀ", "یکه", f"{_HALF_SPACE}\u0654\u0650")
_PLURAL = re.compile(rf"(?<=\w\w)({_HALF_SPACE}?ها)(?:یی?|ی(?:[مش]|[متش]ان))?$")
_CLITIC = re.compile(rf"{_HALF_SPACE}(?:ی|ای|ا[متش]|[متش]ان)$|\u0654$")
_PRONOUN = re.compile(r"(?<=\w{3})(?:[متش]ان|ش)$")
_CONTINUOUS = re.compile("ن?می")
_PERSONAL_ENDING = re.compile(r"(?:ه?اند|ه?است|ند|یم|ید|د|ه)$")


class Persian(Grammar):
    """A plural keeps its half-space, and has the key of its singular."""

    inflects = True

    def read(self, word: str) -> Reading:
        if self._is_verb(word):
            return Reading(Role.NONE)
        stem = self.concept([word])
        is_adjective = stem.endswith("ی") and stem[:-1] in self.lemmas
        # A plural is joined to a following word by ی; a pronoun ends its phrase.
        is_last = word.endswith("ها") or (self._without_clitics(word) != word and word[-1] in "نش")
        role = Role.LAST_NOUN if is_last else Role.NOUN
        return Reading(role | (_MAY_BE_ADJECTIVE if is_adjective else 0), stem)

    def _is_verb(self, word: str) -> bool:
        plain = word.translate(_PERSIAN_LETTERS)
        lemma = self.lemmas.get(word) or self.lemmas.get(plain)
        if prefix := _CONTINUOUS.match(plain):
            has_half_space = word[prefix.end() :].startswith(_HALF_SPACE)
            if has_half_space or (lemma and not _CONTINUOUS.match(lemma)):
                return True
        if lemma is None or not _PERSONAL_ENDING.search(plain + "د" * plain.endswith("ت")):
            return False
        # A verb's lemma is its infinitive or its past stem. Many nouns are bare past stems too.
        past = lemma.removesuffix("ن")
        return lemma != plain and past.endswith(("د", "ت")) and past + "ن" in self.lemmas

    def settle(self, tokens: "TokenBatch") -> None:
        is_word = (tokens.kind >= Kind.WEAK) & (tokens.role > 0)
        is_attribute = tokens.has(_MAY_BE_ADJECTIVE) & np.roll(is_word, 1)
        is_noun = tokens.anywhere_in_document(is_word & ~is_attribute)
        tokens.forbid(Role.OPENS, is_attribute & ~is_noun)
        tokens.forbid(Role.FOLLOWS, np.roll(is_attribute & ~is_noun, 1) & is_word & ~is_attribute)

    def dictionary_form(self, phrase: str, before: str, after: str) -> str:
        *words, last = phrase.split(" ")
        return " ".join([*words, self._without_clitics(last)])

    def _without_clitics(self, word: str) -> str:
        if self.lemmas.get(word) == word and _HALF_SPACE not in word:
            return word
        word = _PLURAL.sub(r"\1", _CLITIC.sub("", word))
        bare = _PRONOUN.sub("", word)
        return bare if bare in self.lemmas and self.lemmas.get(word, bare) == bare else word

    def concept(self, words: list[str]) -> str:
        return "".join(map(self._singular, words)).lower()

    def _singular(self, word: str) -> str:
        plain = self._without_clitics(word).translate(_PERSIAN_LETTERS)
        lemma = self.lemmas.get(plain)
        if lemma == plain:
            return plain
        return lemma if lemma and plain.endswith(("ان", "ات")) else _PLURAL.sub("", plain)
