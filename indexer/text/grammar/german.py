"""German: adjectives before capitalised nouns, shown in the nominative."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from indexer.text.grammar.base import Grammar, Reading
from indexer.text.roles import Role
from indexer.text.tokens import Kind, Shape

if TYPE_CHECKING:
    from indexer.text.batch import TokenBatch

_MAY_BE_ADJECTIVE, _MAY_BE_ADVERB = Role.FIRST_FACT, Role.SECOND_FACT
_IS_NO_NAME = Role.THIRD_FACT
_NOUN_SUFFIX = re.compile(r"\w{6}(?:ung|heit|keit|schaft|ität)(?:en)?$")
_ENDING = re.compile(r"(?<=\w\w)e[mnrs]?$")
_ADJECTIVE_SUFFIX = re.compile(r"(?:ig|isch|lich|bar|los|sam|haft|end|iert|iv|ell|al|är|ös)$")
_VERB_OR_ADVERB = re.compile(r"(?:ier(?:en|t)|weise|mals|te?n)$|ge\w{3,}(?:t|en)$|\wzu\w{3,}en$")
_SHORTEST_HEAD = 4
_GENITIVE_DETERMINERS = frozenset("des eines dieses jedes keines seines ihres unseres".split())
_SINGULAR_DETERMINERS = _GENITIVE_DETERMINERS | frozenset(
    "am beim dem ein einem im vom zum".split()
)
_NEUTER_DETERMINERS = frozenset("das ins ans aufs fürs".split())
_NEUTER = re.compile(
    r"(?:chen|lein|ment|[^ar]um|trum|o|ma|nis|en|amt|bad|band|bild|blatt|buch|dorf|ende|erbe|feld"
    r"|gebiet|geld|gericht|gesetz|haus|heer|institut|jahr|kind|konzept|kreuz|land|licht|meer|mittel"
    r"|modell|netz|problem|produkt|programm|projekt|recht|reich|schiff|spiel|system|team|tor|volk"
    r"|wasser|werk|wort|zeug|ziel)$"
)
_MASCULINE_IN_EN = re.compile(r"(?:boden|faden|garten|hafen|laden|rahmen|schaden|wagen)$")
# Their -en is a plural, although the dictionary also has a form without the n.
_PLURAL_IN_EN = re.compile(
    r"(?:staat|bett|hemd|ohr|nerv|schmerz|strahl|mast|zins|herz|[ts]or"
    r"|mensch|herr|held|prinz|graf|bär|ist|dent|ient|ant|krat|dat)en$"
)


class German(Grammar):
    """A noun keeps its number; its adjectives agree with it as they do without an article."""

    stop_words = frozenset(
        "beide beiden viele vielen mehrere mehreren weiteren wenige million millionen milliarde "
        "milliarden prozent angesichts aufgrund außer laut neben seit statt trotz wegen "
        "zwischen".split()
    )
    weak_words = frozenset("jahr jahre jahren jahres uhr mal".split())
    inflects = True

    def read(self, word: str) -> Reading:
        last = word.rpartition("-")[2]
        lower = last.lower()
        if not last.isalpha() or last[1:] != lower[1:]:
            return Reading(Role.NOUN)
        is_adjective = self._is_adjective(lower)
        if last[0].isupper():
            lemma = self.lemmas.get(last) or self.lemmas.get(lower, last)
            if lemma.islower() and not is_adjective:  # a noun only if the context says so
                return Reading(Role.NOUN | _MAY_BE_ADVERB)
            if is_adjective:
                return Reading(Role.NOUN | _MAY_BE_ADJECTIVE)
            return Reading(Role.NOUN | (_IS_NO_NAME if self._is_no_name(last) else 0))
        if is_adjective:
            return Reading(Role.BEFORE_NOUN | Role.COMMON)
        if lower in self.lemmas:
            return Reading(Role.NONE)
        is_other = _VERB_OR_ADVERB.search(lower) or _ADJECTIVE_SUFFIX.search(lower)
        return Reading(Role.NONE if is_other and not self._is_noun(lower) else Role.NOUN)

    def _is_no_name(self, noun: str) -> bool:
        """Names have no German plural, and are not derived."""
        is_plural = not noun.endswith("s") and self.lemmas.get(noun, noun) != noun
        return is_plural or bool(_NOUN_SUFFIX.search(noun))

    def _is_noun(self, lower: str) -> bool:
        return self.lemmas.get(lower.capitalize(), lower)[0].isupper()

    def _is_adjective(self, lower: str) -> bool:
        """With the ending that it has before a noun. Only adjectives take both -em and -es."""
        stem = _ENDING.sub("", lower)
        if stem == lower:
            return False
        if lower not in self.lemmas and _ADJECTIVE_SUFFIX.search(stem):
            return not self._is_noun(lower)
        return self.lemmas.get(lower) != lower and any(
            stem + ending in self.lemmas for ending in ("em", "es")
        )

    def settle(self, tokens: "TokenBatch") -> None:
        role, is_word = tokens.role, tokens.kind >= Kind.WEAK
        is_capitalised = is_word & (tokens.shape != Shape.LOWER)
        in_running_text = is_capitalised & ~np.roll(tokens.kind == Kind.SENTENCE_END, 1)
        role[tokens.has(_MAY_BE_ADVERB) & ~tokens.anywhere_in_document(in_running_text)] = Role.NONE
        is_attribute = tokens.has(_MAY_BE_ADJECTIVE) & np.roll(is_word & (role > 0), -1)
        role[is_attribute & np.roll(is_capitalised, -1)] = Role.BEFORE_NOUN
        # Only a name stands directly after a noun in its phrase: compounds are one word.
        after_noun = np.roll(is_word & tokens.has(Role.CLOSES), 1)
        tokens.forbid(
            Role.FOLLOWS, after_noun & (~tokens.has(Role.CLOSES) | tokens.has(_IS_NO_NAME))
        )
        # A word in lower case after a noun is more often a verb that the dictionary lacks.
        is_lower_noun = is_word & ~is_capitalised & tokens.has(Role.CLOSES)
        tokens.forbid(Role.FOLLOWS, is_lower_noun & np.roll(is_capitalised, 1))

    @lru_cache(100_000)  # noqa: B019  (there is one grammar for each language)
    def dictionary_form(self, phrase: str, before: str, after: str) -> str:
        words = phrase.split(" ")
        head = next((at for at, word in enumerate(words[:-1]) if not self._modifies(word)), -1)
        adjectives, noun, rest = words[:head], words[head], words[head:][1:]
        lemma = self._lemma(noun)
        if self._is_genitive(words, noun, before, after):
            noun = lemma
        elif not rest and self._is_dative_plural(noun):
            noun = noun[:-1]
        elif len(rest) == 1 and noun.endswith("er") and before.lower() in _GENITIVE_DETERMINERS:
            rest = [self._lemma(rest[0])]  # des Berliner Senats
        if noun.islower() and not rest and noun not in self.lemmas and self._is_noun(noun):
            noun = noun.capitalize()
        if adjectives:
            ending = self._ending(adjectives[-1], noun, lemma, before.lower())
            adjectives = [_ENDING.sub(ending, adjective) for adjective in adjectives]
        return " ".join([*adjectives, noun, *rest])

    def _modifies(self, word: str) -> bool:
        return self._is_adjective(word.rpartition("-")[2].lower())

    def _is_genitive(self, words: list[str], noun: str, before: str, after: str) -> bool:
        """As against a plural in -s, or a name."""
        lemma = self._lemma(noun)
        if not noun.endswith("s") or noun == lemma:
            return False
        if before.lower() in _GENITIVE_DETERMINERS or (noun == words[-1] == lemma + "es"):
            return True
        is_possessor = after.isalpha() and after[0].isupper()  # Österreichs Banken
        is_possessor |= self._has_plural(before)  # die Banken Österreichs
        return (len(words) == 1 and is_possessor) or self._modifies(before)

    def _has_plural(self, noun: str) -> bool:
        lemma = self.lemmas.get(noun)
        plurals = (self.lemmas.get(f"{lemma}{ending}") for ending in ("n", "en"))
        return lemma is not None and lemma[0].isupper() and lemma in plurals

    def _is_dative_plural(self, noun: str) -> bool:
        if not noun.endswith("n") or _PLURAL_IN_EN.search(noun.lower()):
            return False
        lemma = self._lemma(noun)
        has_umlaut = not noun.startswith(lemma)
        is_form = noun[:-1] != lemma == self._lemma(noun[:-1])
        return is_form and (has_umlaut or self._has_genitive_in_s(lemma))

    def _has_genitive_in_s(self, lemma: str) -> bool:
        """Feminine and weak nouns have none."""
        head = self._head(lemma)
        return any(self.lemmas.get(head + ending) == head for ending in ("s", "es"))

    def _ending(self, adjective: str, noun: str, lemma: str, before: str) -> str:
        """The gender shows in the determiner, else in the noun's own forms and ending."""
        if adjective.endswith("e"):
            if before in _NEUTER_DETERMINERS:
                return "es"
            if before in ("der", "dieser", "jeder"):
                return "er"
            may_be_plural = noun != lemma or noun.endswith(("er", "el", "en"))
            is_feminine = before in ("die", "eine") or not self._has_genitive_in_s(lemma)
            return "e" if may_be_plural or is_feminine else self._by_noun(noun)
        is_unknown = self._head(noun) not in self.lemmas
        if adjective.endswith("es") or (adjective.endswith("er") and is_unknown):
            return adjective[-2:]
        if before == "einen":
            return "er"
        is_singular = before in _SINGULAR_DETERMINERS or adjective.endswith("em")
        is_singular |= noun == lemma and before != "der" and self._has_genitive_in_s(lemma)
        if not is_singular:
            return "e"
        return "er" if before == "den" or adjective.endswith("er") else self._by_noun(noun)

    @staticmethod
    def _by_noun(noun: str) -> str:
        lower = noun.lower()
        return "es" if _NEUTER.search(lower) and not _MASCULINE_IN_EN.search(lower) else "er"

    def _head(self, noun: str) -> str:
        """The longest noun of the dictionary that ends a compound, with a capital."""
        last = noun.rpartition("-")[2]
        starts = [0, *range(3, len(last) - _SHORTEST_HEAD + 1)]
        endings = (last[start:].capitalize() for start in starts)
        return next((e for e in endings if self.lemmas.get(e, "a")[0].isupper()), last)

    @lru_cache(100_000)  # noqa: B019
    def _lemma(self, noun: str) -> str:
        head = self._head(noun)
        lemma = self.lemmas.get(head, head)
        if not head or len(head) > len(noun) or lemma == head or lemma[0].islower():
            return noun
        kept = len(noun) - len(head)
        return noun[:kept] + (lemma if noun[kept].isupper() else lemma.lower())

    def concept(self, words: list[str]) -> str:
        *modifiers, noun = [word.lower() for word in words]
        stems = [_ENDING.sub("", word) if self._is_adjective(word) else word for word in modifiers]
        lemma = self._lemma(self._lemma(noun))
        return "".join([*stems, lemma.removesuffix("s") or lemma]).replace("ß", "ss")
