"""Each language's stemmer, function words and longest phrase."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import Stemmer

from indexer.text import english

SEGMENTED = ("ja", "zh")
STEMMED = frozenset(
    "ar ca cs da de el en eo es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr st sv "
    "ta tr yi".split()
)
_NOT_IN_LATIN_SCRIPT = frozenset("ar bg el fa he hi ja ko ru th uk zh".split())
_CONNECTORS = {
    "en": "of",
    "fr": "de d' du des la l' à",
    "es": "de del la",
    "it": "di del della dell' dei delle",
    "pt": "de do da dos das",
    "ca": "de d' del la l'",
    "ro": "de",
}


@dataclass(frozen=True, eq=False)
class Language:
    """One language's stemmer and word lists. Its connectors may stand inside a phrase."""

    code: str
    stem: Callable[[str], str]
    stop_words: frozenset[str]
    connectors: frozenset[str]
    longest_phrase: int

    @property
    def has_english_words(self) -> bool:
        """Whether the words in Latin script in its texts are nearly always English."""
        return self.code == "en" or self.code in _NOT_IN_LATIN_SCRIPT


@cache
def get_language(code: str) -> Language:
    # Latin-script words inside Japanese and Chinese are nearly always English.
    words_code = "en" if code in SEGMENTED else code
    connectors = frozenset(_CONNECTORS.get(words_code, "").split())
    return Language(
        code,
        stem=Stemmer.Stemmer(words_code, 0).stemWord if words_code in STEMMED else str,
        stop_words=english.STOP_WORDS if words_code == "en" else _published_stop_words(code),
        connectors=connectors,
        longest_phrase=6 if code == "ja" else 5 if len(connectors) > 1 else 4,
    )


def _published_stop_words(code: str) -> frozenset[str]:
    """Both published lists hold some content words, but seldom the same ones."""
    import stop_words
    import stopwordsiso

    # The Hebrew list wraps its words in quotes and commas.
    first = {word.strip('",') for word in stop_words.safe_get_stop_words(code)}
    second = stopwordsiso.stopwords(code)
    return frozenset(first & second or first | second)
