"""French, Spanish and Portuguese: a noun first, then its adjectives and complements."""

import re
import unicodedata
from typing import TYPE_CHECKING

import numpy as np

from indexer.arrays import Array
from indexer.text.grammar.base import Grammar, Reading
from indexer.text.roles import Role
from indexer.text.tokens import Kind, Shape

if TYPE_CHECKING:
    from indexer.text.batch import TokenBatch

# The dictionary has one lemma for each spelling and no word classes, so the context must decide.
_IS_LIKELY_VERB, _MAY_BE_ADJECTIVE = Role.FIRST_FACT, Role.SECOND_FACT
_MAY_BE_VERB = Role.THIRD_FACT
_IS_NOUN = _IS_LIKELY_VERB | _MAY_BE_VERB  # by its suffix; no verb has both bits
_INFINITIVE = _IS_LIKELY_VERB | _MAY_BE_ADJECTIVE


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Romance(Grammar):
    """A doubtful word is a noun if a determiner stands before it anywhere in its document.

    Phrases are shown as they are written, since these languages have no cases.
    """

    determiners: frozenset[str]
    prepositions: frozenset[str]
    before_infinitives: frozenset[str]  # the determiners that also stand before verbs
    before_adjectives: frozenset[str]
    before_nouns: frozenset[str]  # the few adjectives that precede their noun
    before_objects: frozenset[str]
    infinitive: re.Pattern[str]
    participle: re.Pattern[str]
    rare_verb_form: re.Pattern[str]  # far more often a noun, whatever the dictionary says
    adjective: re.Pattern[str]
    noun: re.Pattern[str]
    with_pronoun: re.Pattern[str]

    def read(self, word: str) -> Reading:
        lower = word.lower()
        if self.with_pronoun.search(lower) and lower not in self.lemmas:
            return Reading(Role.NONE)
        lemma = self.lemmas.get(lower)
        is_name = self.lemmas.get(word.capitalize(), "a")[0].isupper()
        role = Role.NOUN | (Role.COMMON if lemma and not is_name else 0)
        has_plural = self.lemmas.get(lower + "s") == lower  # le pouvoir, le traitement
        if lemma and not has_plural and self._is_verb(lemma):
            if lower == lemma:
                return Reading(role | _INFINITIVE)
            if self.participle.search(lower) or lower == lemma + "es":
                return Reading(role | _MAY_BE_ADJECTIVE)
            if not self.rare_verb_form.search(lower):
                return Reading(role | _IS_LIKELY_VERB)
        if not has_plural and self._is_adverb(lower):
            return Reading(role | _IS_LIKELY_VERB)
        if self.noun.search(lower):
            return Reading(role | _IS_NOUN)
        if self.adjective.search(lower):
            return Reading(role | _MAY_BE_ADJECTIVE)
        is_also_verb = lower + "r" in self.lemmas and self._is_verb(lower + "r")
        return Reading(role | (_MAY_BE_VERB if is_also_verb else 0))

    def _is_adverb(self, word: str) -> bool:
        return word.endswith("mente")

    def _is_verb(self, lemma: str) -> bool:
        return bool(self.infinitive.search(lemma)) and self._is_conjugated(lemma)

    def _is_conjugated(self, infinitive: str) -> bool:
        stem = infinitive[:-2]
        return any(stem + ending in self.lemmas for ending in ("ando", "endo", "iendo", "indo"))

    def settle(self, tokens: "TokenBatch") -> None:
        is_name = (tokens.shape != Shape.LOWER) & ~tokens.may_be_capitalised
        is_name &= (tokens.kind >= Kind.STOP) & (tokens.kind != Kind.NUMBER)
        # São Paulo, El Salvador
        opens_name = is_name & (tokens.shape == Shape.CAPITALISED) & (tokens.kind == Kind.STOP)
        opens_name &= np.roll(is_name & (tokens.kind == Kind.WORD), -1)
        opens_name &= tokens.end < np.roll(tokens.start, -1)
        tokens.kind[opens_name] = Kind.WEAK
        is_word = tokens.kind >= Kind.WEAK
        is_name &= is_word
        is_infinitive = tokens.role & _INFINITIVE == _INFINITIVE
        has_noun_suffix = tokens.role & _IS_NOUN == _IS_NOUN
        tokens.forbid(_IS_NOUN, has_noun_suffix)
        is_noun = tokens.anywhere_in_document(
            is_word & (is_name | has_noun_suffix | self._is_introduced(tokens, is_infinitive))
        )
        is_verb = tokens.has(_IS_LIKELY_VERB) & ~is_noun
        after_noun = np.roll(is_word & ~is_verb & ~tokens.is_one_of(self.before_nouns), 1)
        # "energía solar" is spelt like an infinitive, "la empresa ayuda a" like two nouns.
        takes_object = np.roll(tokens.is_one_of(self.before_objects), -1)
        is_verb &= ~(is_infinitive & after_noun & ~takes_object)
        may_be_verb = tokens.has(_IS_LIKELY_VERB | _MAY_BE_VERB)
        after_adjective = np.roll(after_noun & tokens.has(_MAY_BE_ADJECTIVE), 1)
        ends_subject = takes_object | (after_adjective & tokens.has(_MAY_BE_VERB))
        is_verb |= after_noun & may_be_verb & ends_subject & ~is_name
        tokens.role[is_verb] = Role.NONE

        after_noun &= ~np.roll(is_verb, 1)
        is_predicate = np.roll(tokens.is_one_of(self.before_adjectives), 1)
        is_adjective = tokens.has(_MAY_BE_ADJECTIVE)
        is_adjective |= (after_noun | is_predicate) & tokens.has(Role.COMMON)
        ends_name = is_name & np.roll(is_name, 1)
        ends_name &= tokens.has(Role.COMMON | _MAY_BE_ADJECTIVE) | np.roll(opens_name, 1)
        tokens.forbid(Role.OPENS, (is_adjective & ~is_noun) | ends_name)
        # An article is inside a phrase only after a preposition: "droit de la mer".
        is_article = tokens.is_one_of(("la", "l'")) & ~np.roll(tokens.kind == Kind.CONNECTOR, 1)
        tokens.forbid(Role.FOLLOWS, is_article)

    def _is_introduced(self, tokens: "TokenBatch", is_infinitive: Array) -> Array:
        """Whether each token stands where only a noun can."""
        introduces = tokens.is_one_of(self.determiners | self.prepositions | self.before_nouns)
        opens_title = tokens.in_title & np.roll(tokens.kind <= Kind.PUNCTUATION, 1)
        after_determiner = np.roll(tokens.is_one_of(self.determiners - self.before_infinitives), 1)
        return np.where(is_infinitive, after_determiner, np.roll(introduces, 1) | opens_title)

    def concept(self, words: list[str]) -> str:
        return "".join(self._without_number(word.lower()) for word in words)

    def _without_number(self, word: str) -> str:
        raise NotImplementedError


def _without_accents(text: str) -> str:
    return re.sub("[\u0300-\u0302]", "", unicodedata.normalize("NFD", text))


class French(Romance):
    """Its word lists and endings."""

    stop_words = _words(
        "afin ainsi alors cependant certaines certains chacun déjà différentes différents enfin "
        "ensuite également jamais lorsque mêmes notamment parfois plutôt puisque quelques souvent "
        "telle telles tel toujours toute toutefois trois quatre celle celles celui lequel laquelle"
    )
    before_nouns = _words(
        "grand grande grandes grands haut haute nouveau nouveaux nouvel nouvelle nouvelles petit "
        "petite petites petits premier première principal principale principales principaux"
    )
    weak_words = before_nouns | _words(
        "droite essai force mine mot parole personne personnes pièce sujet valeur voie état"
    )
    before_objects = _words("le la les l' un une que qu' ce cette ces son sa ses leur leurs")
    rare_verb_form = re.compile("es$")
    determiners = _words(
        "le la les l' un une des du au aux ce cet cette ces son sa ses leur leurs notre nos votre "
        "vos mon ma mes chaque"
    )
    prepositions = _words("de d' par sans avec dans sur sous entre")
    before_infinitives = _words("la les l' le leur")
    before_adjectives = _words("est sont était étaient être été très plus moins aussi trop peu")
    infinitive = re.compile(r"(?:er|ir|re)$")
    participle = re.compile(r"(?:[éiu]e?s?|[ia]te?s?|ante?s?|ise?s?)$(?<!ait)")
    adjective = re.compile(
        r"\w{3}(?:iques?|ales?|aux|el(?:le)?s?|ifs?|ives?|euses?|[ai]bles?|ée?s?)$"
    )
    noun = re.compile(r"(?:ion|té|ment|isme|ie|age|[ae]nce|ure|ude)s?$")
    with_pronoun = re.compile(r"-(?:t-)?(?:ils?|elles?|on|nous|vous|je|tu|ce|moi|en|y|ci|là)$")
    _INVARIABLE = _words("cours fonds temps pois poids mois fois sens pays bois")
    _PLURAL = re.compile(r"(?<=\w\w)[sx]$")
    _IN_AL = re.compile(r"(?<=\w\w)al$|(?:(?<=trav)|(?<=vitr)|(?<=cor)|(?<=ém))ail$")

    def _is_adverb(self, word: str) -> bool:
        return word.endswith("mment") or (word.endswith("ment") and word[:-4] in self.lemmas)

    def _is_conjugated(self, infinitive: str) -> bool:
        stem = infinitive[:-2]
        forms = infinitive.removesuffix("e") + "ait", stem + "ait", stem + "ons", stem[:-1] + "ait"
        return any(self.lemmas.get(form) == infinitive for form in forms)

    def _without_number(self, word: str) -> str:
        if word not in self._INVARIABLE:
            word = self._IN_AL.sub("au", self._PLURAL.sub("", word))
        return _without_accents(word[0]) + word[1:]  # capitals often lack their accents


class Spanish(Romance):
    """Its word lists and endings."""

    stop_words = _words("acá allá allí cuál cuáles cuándo cuánto dónde etc quizá quizás tras vía")
    before_nouns = _words(
        "buen buena buenas buenos gran grandes mayor nueva nuevas nuevo nuevos primer primera "
        "principal principales"
    )
    weak_words = before_nouns | _words(
        "cuenta empleo estado estados largo lugar modo poder tiempo total trabajo valor verdad"
    )
    before_objects = _words("el la los las un una unos unas que a al su sus")
    rare_verb_form = re.compile("(?<!nd)o$|(?<!m)os$|(?<![bí])as$")
    determiners = _words(
        "el la los las un una unos unas del al este esta estos estas ese esa su sus mi mis tu "
        "nuestro nuestra nuestros nuestras cada otro otra otros otras"
    )
    prepositions = _words("de en con por sin sobre entre para")
    before_infinitives = _words("al")
    before_adjectives = _words("es son era eran ser sido está están muy tan lo")
    infinitive = re.compile(r"[aeií]r$")
    participle = re.compile(r"(?:[aií]d|iert|uest|uelt|crit)[oa]s?$")
    adjective = re.compile(r"\w{3}(?:ic[oa]s?|al(?:es)?|iv[oa]s?|os[oa]s?|[ai]bles?|[ai]d[oa]s?)$")
    noun = re.compile(r"(?:ión|iones|dad(?:es)?|(?:miento|ismo|ncia|ura|gía)s?)$")
    with_pronoun = re.compile(r"\w(?:[aeiáéí]r|[áé]ndo)(?:se|me|te|nos|l[oae]s?){1,2}$")
    _PLURAL = re.compile(r"(?<=\w{3})[es]+$")

    def _without_number(self, word: str) -> str:
        return re.sub("z$", "c", self._PLURAL.sub("", _without_accents(word)))


class Portuguese(Romance):
    """Its word lists and endings."""

    stop_words = _words(
        "ainda além apenas assim através embora nunca outra outras outros sempre todas"
    )
    before_nouns = _words(
        "boa bom grande grandes maior nova novas novo novos primeira primeiro principais principal"
    )
    weak_words = before_nouns | _words(
        "caminho corrente estado nome povo tempo trabalho valor verdade"
    )
    before_objects = _words("o a os as um uma que seu sua seus suas")
    rare_verb_form = re.compile("(?<![ãd])o$|(?<!m)os$|(?<!v)as$")
    determiners = _words(
        "o a os as um uma uns umas do da dos das no na nos nas ao aos à às pelo pela pelos pelas "
        "este esta esse essa seu sua seus suas meu minha nosso nossa cada"
    )
    prepositions = _words("de em com por sem sobre entre para")
    before_infinitives = _words("a ao o os as nos")
    before_adjectives = _words("é são era eram ser sido foi foram está estão tão")
    infinitive = re.compile(r"[aeioô]r$")
    participle = re.compile(r"(?:[aií]d|ert|ost|crit|eit)[oa]s?$")
    adjective = re.compile(r"\w{3}(?:ic[oa]s?|al|ais|iv[oa]s?|os[oa]s?|ve(?:l|is)|[ai]d[oa]s?)$")
    noun = re.compile(r"(?:[çs]ão|[çs]ões|agem|agens|(?:dade|mento|ismo|ncia|ura|gia)s?)$")
    with_pronoun = re.compile(r"-(?:se|me|te|nos|lhes?|[ln]?[oa]s?)$")
    _PLURALS = (
        (re.compile(r"(?:o\u0303e|a\u0303e)s$"), "a\u0303o"),
        (re.compile(r"(?<=\w\w[aeou])is$"), "l"),
        (re.compile(r"ns$"), "m"),
        (re.compile(r"(?<=\w\w)[ei]l$|(?<=\w{3})is$"), "l"),
        (re.compile(r"(?<=\w{3})[es]+$"), ""),
    )

    def _without_number(self, word: str) -> str:
        word = _without_accents(word)
        for pattern, ending in self._PLURALS:
            word = pattern.sub(ending, word)
        return word
