"""Turkish: nouns without their case endings, and compounds with their possessive."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from indexer.text.grammar.base import Grammar, Reading
from indexer.text.roles import Role
from indexer.text.tokens import Kind, Shape

if TYPE_CHECKING:
    from indexer.text.batch import TokenBatch

_SUFFIXES = re.compile(
    r"""(?P<plural>l[ae]r)?
    (?: (?P<possessive>s?[ıiuü]) (?:n(?:[ıiuü]n?|[ae]|d[ae]n?|d[ae]ki)|yl[ae]|d[ıiuü]r)?
      | (?:[ıiuü]?[mn][ıiuü]z)? (?:n?[ıiuü]n|y?[ae]|y[ıiuü]|[dt][ae](?:n|ki)?|y?l[ae]|[dt][ıiuü]r)?
    )""",
    re.VERBOSE,
)
_VERB_ENDING = re.compile(
    r"\w\w(?:[ıiuü]yor\w*|m[ae]kt[ae]\w*|[ae]c[ae][kğ]\w*|m[ıiuü]şt[ıiuü]r?|[ae]r[ae]k"
    r"|[dt][ıiuü]ğ[ıiuü]\w*|[ıiuü]ld[ıiuü])$"
)
_INFINITIVE = re.compile(r"\w\wm[ae]k$")
_ADJECTIVE = re.compile(r"\w{3}(?:s[ae]l|yal|onel|l[ıiuü]|s[ıiuü]z)$")
_PLAIN_ADJECTIVES = frozenset(
    "yeni eski büyük küçük iyi kötü yüksek düşük uzun kısa genç yapay doğal ekonomik yerel ilk son "
    "özel genel temel açık geniş derin güzel yenilenebilir sürdürülebilir".split()
)
_LONGEST_PLACE_NAME = 7
_HARDENED = str.maketrans("ğbdcg", "kptçk")
_VOWELS = "aeıioöuü"


class Noun(NamedTuple):
    """A word's root, and the word without its case: plain has no possessive either."""

    root: str
    plain: str
    possessed: str


def _lower(word: str) -> str:
    return word.replace("İ", "i").replace("I", "ı").lower()


class Turkish(Grammar):
    """A word is a noun if it is a headword of the dictionary with a noun's suffixes."""

    stop_words = frozenset(
        "ancak ayrıca arasında artık bazı beş bile birçok böyle bunlar bunları değil dolayı eğer "
        "fakat göre hakkında hala henüz içinde ilgili kadar karşı kendi nasıl nedeniyle olan oldu "
        "olarak önce sadece sonra şey şimdi şu tarafından üzere üzerinde üzerine var yine yok "
        "zaten".split()
    )
    inflects = True

    def split(self, word: str) -> tuple[str, str, str]:
        """A name's suffixes follow an apostrophe."""
        name, apostrophe, suffixes = word.rpartition("'")
        return ("", name, apostrophe + suffixes) if name and suffixes.islower() else ("", word, "")

    def read(self, word: str) -> Reading:
        lower = _lower(word)
        if self._is_adjective(word):
            return Reading(Role.OPENS | Role.LEADS | Role.COMMON, lower)
        if not (noun := self._noun(lower)):
            is_verb = lower in self.lemmas or _VERB_ENDING.search(lower)
            return Reading(Role.NONE if is_verb and word.islower() else Role.NOUN, lower)
        if self.is_stop_word(noun.root):
            return Reading(Role.NONE)
        # Only a bare noun may have another after it.
        return Reading(Role.NOUN if noun.root == lower else Role.LAST_NOUN, noun.root)

    def _is_adjective(self, word: str) -> bool:
        lower = _lower(word)
        is_name = word.istitle() and len(word) <= _LONGEST_PLACE_NAME  # Denizli
        if not _ADJECTIVE.search(lower) or is_name:
            return lower in _PLAIN_ADJECTIVES
        noun = self._noun(lower)
        return noun.root == lower if noun else lower[:-2] in self.lemmas

    def settle(self, tokens: "TokenBatch") -> None:
        """The suffixed end of a name, as in "Merkez Bankası", is no phrase alone."""
        is_name = (tokens.shape == Shape.CAPITALISED) & ~tokens.in_title
        is_suffixed = (tokens.kind == Kind.WORD) & ~tokens.has(Role.LEADS)
        tokens.forbid(Role.OPENS, is_name & is_suffixed & np.roll(is_name, 1))

    @lru_cache(200_000)  # noqa: B019  (there is one grammar for each language)
    def _noun(self, word: str) -> Noun | None:
        """The reading with the longest root."""
        if _INFINITIVE.search(word) and word not in ("yemek", "ekmek", "emek", "ırmak"):
            return None
        for cut in range(len(word), 1, -1):
            base, rest = word[:cut], word[cut:]
            suffixes = _SUFFIXES.fullmatch(rest)
            if not suffixes or not _may_join(base, rest) or not (root := self._root(base, rest)):
                continue
            plural = suffixes["plural"] or ""
            plain = base + plural if plural else root
            possessive = suffixes["possessive"]
            return Noun(root, plain, base + plural + possessive if possessive else plain)
        return None

    def _root(self, base: str, suffixes: str) -> str | None:
        """The headword, with the changes that a vowel after it makes undone."""
        forms = [base]
        if suffixes and suffixes[0] in _VOWELS:
            forms.insert(0, base[:-1] + base[-1].translate(_HARDENED))  # kitabı
            forms += [base[:-1] + vowel + base[-1] for vowel in "ıiuü"]  # şehri
            lemma = self.lemmas.get(base + suffixes)
            if lemma in forms:
                return lemma
            del forms[2:]
        return next(filter(self._is_headword, forms), None)

    def _is_headword(self, word: str) -> bool:
        lemma = self.lemmas.get(word)
        is_verbal_noun = lemma is not None and word[:-2].startswith(lemma) and word[-2] == "m"
        return lemma == word or (is_verbal_noun and word[-1] in "ae")

    def dictionary_form(self, phrase: str, before: str, after: str) -> str:
        *modifiers, last = phrase.split(" ")
        noun = self._noun(_lower(last))
        # A name takes its suffixes after an apostrophe, so one in running text has none.
        is_name = not last.islower() and not modifiers and before[-1:].isalnum()
        if not noun or is_name or after.startswith("'"):
            return phrase
        is_compound = any(self.read(word).role & Role.CLOSES for word in modifiers)
        form = noun.possessed if is_compound else noun.plain
        same = next((at for at, old in enumerate(_lower(last)) if form[at : at + 1] != old), None)
        return " ".join([*modifiers, last[:same] + (form[same:] if same is not None else "")])

    def concept(self, words: list[str]) -> str:
        lowered = [_lower(word) for word in words]
        roots = [noun.root if (noun := self._noun(word)) else word for word in lowered]
        return "".join(roots).replace("ı", "i")


def _may_join(base: str, suffixes: str) -> bool:
    """A buffer consonant stands between two vowels, and nowhere else."""
    if not suffixes:
        return True
    return suffixes[0] not in (_VOWELS if base[-1] in _VOWELS else "syn")
