"""What differs between languages, and which one a document is in."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import pycld2
import Stemmer

from indexer.errors import InputError
from indexer.text import english
from indexer.text.cleaning import CJK, CleanText
from indexer.text.document import Document

SEGMENTED = ("ja", "zh")
UNKNOWN = "und"
_SNOWBALL = frozenset(
    "ar ca cs da de el en eo es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr st sv "
    "ta tr yi".split()
)
# Function words that may stand inside a phrase.
_CONNECTORS = {
    "en": "of",
    "fr": "de d' du des la l' à",
    "es": "de del la",
    "it": "di del della dell' dei delle",
    "pt": "de do da dos das",
    "ca": "de d' del la l'",
    "ro": "de",
}
_SAMPLE = 600
_KANA = re.compile("[\u3041-\u30fa]")
_CJK_CHARACTER = re.compile(f"[{CJK}]")
_NOT_WORDS = re.compile(r"[\W\d_]+")


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    stem: Callable[[str], str]
    stop_words: frozenset[str]
    connectors: frozenset[str]
    longest_phrase: int


@cache
def get_language(code: str) -> Language:
    # Latin-script words inside Japanese and Chinese are nearly always English.
    words_code = "en" if code in SEGMENTED else code
    connectors = frozenset(_CONNECTORS.get(words_code, "").split())
    return Language(
        code,
        stem=Stemmer.Stemmer(words_code, 0).stemWord if words_code in _SNOWBALL else str,
        stop_words=english.STOP_WORDS if words_code == "en" else _published_stop_words(code),
        connectors=connectors,
        longest_phrase=6 if code == "ja" else 5 if len(connectors) > 1 else 4,
    )


def _published_stop_words(code: str) -> frozenset[str]:
    """Both published lists hold some content words, but seldom the same ones."""
    import stop_words
    import stopwordsiso

    lists = [frozenset(stop_words.safe_get_stop_words(code)), stopwordsiso.stopwords(code)]
    return frozenset(lists[0] & lists[1] or lists[0] | lists[1])


def check_language(code: str) -> str:
    """The code in its usual form; "auto" stands for detection."""
    plain = code.lower().replace("_", "-").partition("-")[0]
    if plain != "auto" and plain not in {known for _, known in pycld2.LANGUAGES}:
        raise InputError(f"unknown language {code!r}: give a code such as en or ja, or auto")
    return plain


def detect_language(document: Document) -> str:
    sample = ""
    for passage in document.passages:
        # A page's text may begin only after much markup.
        reach = 20 * _SAMPLE if "<" in passage.text[:_SAMPLE] else _SAMPLE
        sample += CleanText(passage.text[:reach]).text[:_SAMPLE] + " "
        if len(sample) > _SAMPLE:
            break
    if not sample.isascii():
        sample = _NOT_WORDS.sub(" ", sample)
        if 8 * len(_CJK_CHARACTER.findall(sample)) > len(sample):
            return "ja" if _KANA.search(sample) or _guess(sample) != "zh" else "zh"
    guess = _guess(sample)
    return "en" if guess == UNKNOWN and sample.isascii() else guess


def _guess(sample: str) -> str:
    _, _, guesses = pycld2.detect(sample, isPlainText=True, bestEffort=not sample.isascii())
    code: str = guesses[0][1].partition("-")[0]
    # CLD2 takes short technical English for one of many small languages.
    is_doubtful = sample.isascii() and code not in _SNOWBALL
    return UNKNOWN if code in ("un", "xx") or is_doubtful else code
