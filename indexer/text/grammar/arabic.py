"""Arabic: noun phrases without the conjunctions, prepositions and pronouns joined to them."""

import re
from typing import TYPE_CHECKING

import numpy as np

from indexer.text.grammar.base import Grammar, Reading
from indexer.text.roles import Role
from indexer.text.tokens import Kind

if TYPE_CHECKING:
    from indexer.text.batch import TokenBatch

_IS_DEFINITE, _MAY_BE_ADJECTIVE = Role.FIRST_FACT, Role.SECOND_FACT
_ARTICLE = "ال"
_VOWEL_MARKS = re.compile("[\u064b-\u0652\u0640]")
_PLAIN_LETTERS = str.maketrans("أإآىة", "ااايه")
_BEFORE_ARTICLE = re.compile(r"[وف]?[بك](?=ال\w{3})|[وف](?=ال\w\w)|[وف]?ل(?=ل\w\w)")
_PREFIX = re.compile("[وف][بل]|[وفبل]")
_PRONOUN = re.compile(r"(?<=\w{3})(?:هما|ها|هم|هن|كم|نا|ه)$")
_NOUN_ENDING = re.compile(r"(?:ة|ات)$")
_PLURAL = re.compile(r"(?<=\w{3})(?:ات|ون|ين|ة)$")
_UNKNOWN_VERB = re.compile(r"س?ي[^وا]\w{1,3}[^ةاي]").fullmatch
_IMPERFECT = re.compile(r"س?[يتن]")


def _plain(word: str) -> str:
    return _VOWEL_MARKS.sub("", word)


class Arabic(Grammar):
    """A clitic is split off if the dictionary lacks the word but has the rest. ال stays on."""

    stop_words = frozenset(
        "إلى أن إن أو أي إذا إلا أكثر أيضا أمس أنه أنها إنه إنها أمام بأن لأن تلك هؤلاء نحن هم أنا "
        "ليس عبر مثل لقد سوف كيف حين بينما لذلك كذلك تكون عليهم فقط جدا أجل أحد أخرى".split()
    )
    inflects = True

    def split(self, word: str) -> tuple[str, str, str]:
        prefix = _BEFORE_ARTICLE.match(word) or _PREFIX.match(word)
        if self._is_known(word) and not (prefix and prefix.re is _BEFORE_ARTICLE and len(word) > 5):
            return "", word, ""
        cuts = [0]
        if prefix and prefix.re is _BEFORE_ARTICLE:
            is_name = prefix[0] in "فك" and not self._is_known(word[1:])  # كاليفورنيا
            return ("", word, "") if is_name else (prefix[0], word[prefix.end() :], "")
        if prefix:
            cuts += sorted({1, prefix.end()})
        for cut in cuts:
            rest = word[cut:]
            if cut and len(rest) > 1 and self._is_known(rest):
                return word[:cut], rest, ""
            if pronoun := _PRONOUN.search(rest):
                noun = rest[: pronoun.start()]
                if self._is_known(noun) or self._is_known(_with_round_t(noun)):
                    return word[:cut], noun, pronoun[0]
        return "", word, ""

    def _is_known(self, word: str) -> bool:
        word = _plain(word)
        bare = word.removeprefix(_ARTICLE)
        return self.is_stop_word(word) or word in self.lemmas or bare in self.lemmas

    def read(self, word: str) -> Reading:
        word = _plain(word)
        is_definite = self._bare(word) != word
        if not is_definite and self._is_verb(word):
            return Reading(Role.NONE)
        role = Role.NOUN | (_IS_DEFINITE if is_definite else 0)
        if word.endswith(("ي", "ية")):
            role |= _MAY_BE_ADJECTIVE
        return Reading(role, self.concept([word]))

    def _bare(self, word: str) -> str:
        """Without the article, which loses its first letter after the preposition ل."""
        if word.startswith(_ARTICLE) and len(word) > 3:
            return word[2:]
        is_elided = word.startswith("ل") and word not in self.lemmas and word[1:] in self.lemmas
        return word[1:] if is_elided else word

    def _is_verb(self, word: str) -> bool:
        lemma = self.lemmas.get(word)
        if lemma is None or lemma[0] == "ي":
            return bool(_UNKNOWN_VERB(word)) and _ARTICLE + word not in self.lemmas
        if _NOUN_ENDING.search(word) or _ARTICLE + word in self.lemmas:
            return False
        if self._is_known(_with_round_t(word)) and word.endswith("ت") and lemma != word[:-1]:
            return False
        if _IMPERFECT.match(word) and lemma[0] != word[0]:
            return not (word[0] == "ت" and word[-2] == "ي" and len(word) == 5)  # تعليم is a noun
        if word in (lemma + "ت", lemma + "وا"):
            return not self._is_known(_with_round_t(word)) or lemma[0] in "أا"
        return word == lemma and word[0] in "أا" and self.lemmas.get("ي" + word[1:]) == word

    def settle(self, tokens: "TokenBatch") -> None:
        is_word = (tokens.kind >= Kind.WEAK) & (tokens.role > 0)
        is_joined = tokens.start == np.roll(tokens.end, 1)
        is_definite = tokens.has(_IS_DEFINITE)
        after_word, after_definite = np.roll(is_word, 1) & ~is_joined, np.roll(is_definite, 1)
        is_head = tokens.anywhere_in_document(is_word & ~after_word)
        is_head &= ~tokens.has(_MAY_BE_ADJECTIVE)
        # After a definite noun come only its adjectives, which are definite too.
        tokens.forbid(Role.FOLLOWS, is_word & after_definite & (is_head | ~is_definite))
        # A chain of nouns runs on to its definite end: ارتفاع درجات الحرارة.
        is_link = after_word & ~is_definite & ~tokens.has(_MAY_BE_ADJECTIVE)
        tokens.forbid(Role.CLOSES, is_link & np.roll(is_definite & after_word, -1))
        is_adjective = after_word & (after_definite == is_definite) & ~is_head
        tokens.forbid(Role.OPENS, is_adjective & (is_definite | tokens.has(_MAY_BE_ADJECTIVE)))

    def dictionary_form(self, phrase: str, before: str, after: str) -> str:
        words = phrase.split(" ")
        if before.endswith("ل") and len(before) <= 2 and self._bare(words[0]) == words[0][1:]:
            words[0] = "ا" + words[0]
        if _PRONOUN.fullmatch(f"___{after}", 3) and _with_round_t(words[-1]) in self.lemmas:
            words[-1] = _with_round_t(words[-1])
        return " ".join(words)

    def concept(self, words: list[str]) -> str:
        bare = (self._bare(_plain(word.lower())) for word in words)
        # The ending stays as a mark: مكتبة, a library, is not مكتب, an office.
        marked = (_PLURAL.sub(lambda end: "ة" if end[0] in "اتة" else "", word) for word in bare)
        return "".join(marked).translate(_PLAIN_LETTERS)


def _with_round_t(noun: str) -> str:
    """ة is written ت before a pronoun."""
    return noun[:-1] + "ة" if noun.endswith("ت") and not noun.endswith("ات") else noun
