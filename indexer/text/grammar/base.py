"""The interface of a grammar, and the grammar of a language that has none of its own."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from indexer.text.languages import get_language
from indexer.text.roles import Role

if TYPE_CHECKING:
    from indexer.text.batch import TokenBatch


class Reading(NamedTuple):
    """What a word is, out of context. With no stem, the language's stemmer gives one."""

    role: int
    stem: str = ""


class Grammar:
    """Takes every content word for a noun, and leaves it as it is written.

    stop_words add to the published lists. weak_words are nouns and adjectives that those lists
    hold: they may be part of a phrase, but never a whole one.
    """

    stop_words: frozenset[str] = frozenset()
    weak_words: frozenset[str] = frozenset()
    inflects = False

    def __init__(self, code: str) -> None:
        self.language = get_language(code)

    def split(self, word: str) -> tuple[str, str, str]:
        """The clitics before a word, the word itself, and the clitics after it."""
        return "", word, ""

    def read(self, word: str) -> Reading:
        return Reading(Role.NOUN)

    def settle(self, tokens: "TokenBatch") -> None:
        """Corrects the tokens' roles by their context."""

    def dictionary_form(self, phrase: str, before: str, after: str) -> str:
        """Asked only if inflects. before and after are the tokens beside the phrase."""
        return phrase

    def concept(self, words: list[str]) -> str:
        """The same for a phrase's inflections, whatever their letter case."""
        return "".join(self.language.stem(word.lower()) for word in words)

    @cached_property
    def lemmas(self) -> Mapping[str, str]:
        """Simplemma's dictionary, in the form that is quickest to load and smallest."""
        from simplemma.strategies.dictionaries import StreamDictionaryFactory

        return StreamDictionaryFactory().get_dictionary(self.language.code)

    def is_stop_word(self, word: str) -> bool:
        """For a word in lower case."""
        is_listed = word in self.language.stop_words or word in self.stop_words
        return is_listed and word not in self.weak_words
