"""Which language a document is in.

The script or a few function words settle most documents. The statistical model takes half a
second to load, so it is asked only about the rest.
"""

import re
from functools import cache
from typing import TYPE_CHECKING

import regex

from indexer.text import english
from indexer.text.cleaning import CJK
from indexer.text.document import Document
from indexer.text.english_vocabulary import is_known_word
from indexer.text.languages.codes import CODES, UNKNOWN
from indexer.text.languages.profiles import STEMMED

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier  # type: ignore[import-untyped]

_SAMPLE = 600
_NOT_WORDS = regex.compile(r"(?:https?://|www\.)\S+|[\W\d_]+")
_KANA = re.compile("[\u3041-\u30fa]")
_CJK_CHARACTER = re.compile(f"[{CJK}]")
_HANGUL = re.compile("[가-힣]")
_FOREIGN_LETTER = re.compile(r"[^\x00-\x7f\W]")
_NOT_LATIN = regex.compile(r"[^\p{Latin} ]")
_LATIN_WORD = regex.compile(r"\p{Latin}+")
# Text in these scripts quotes many Latin words, so an eighth of its characters is enough.
_SCRIPT_SHARE = 1 / 8
# English function words that are as frequent in another language.
_SHARED_WORDS = frozenset(
    "a al also am an are as at be do done due eg et even for had he her i ie in is just let me "
    "mr ms my no of on over per so to us via was we will".split()
)
_ENGLISH_MARKERS = english.STOP_WORDS - _SHARED_WORDS
_ENGLISH_MARKER_SHARE = 0.1
_KNOWN_SHARE, _KNOWN_SHARE_WITH_ACCENTS = 0.6, 0.7
# Names and jargon look like any language, and English is the likeliest to be all ASCII.
_LEAD_OVER_ENGLISH = 6.0


def detect_language(document: Document) -> str:
    """The language of the opening of a document's main content."""
    sample = _sample(document)
    if _has_english_markers(sample):
        return "en"
    sample = _NOT_WORDS.sub(" ", sample).strip()
    least = _SCRIPT_SHARE * len(sample)
    if len(_HANGUL.findall(sample)) > least:
        return "ko"
    if len(_CJK_CHARACTER.findall(sample)) > least:
        return _japanese_or_chinese(sample)
    if len(_NOT_LATIN.findall(sample)) > 3 * least:
        return _likeliest(_LATIN_WORD.sub("", sample))
    return "en" if _has_english_words(sample) else _likeliest(sample)


def _sample(document: Document) -> str:
    sample = ""
    for clean in document.cleaned:
        sample += clean.text[:_SAMPLE] + " "
        if len(sample) > _SAMPLE:
            break
    return sample


def _has_english_markers(sample: str) -> bool:
    words = sample.lower().split()
    markers = sum(map(_ENGLISH_MARKERS.__contains__, words))
    if not sample.isascii():
        markers -= len(_FOREIGN_LETTER.findall(sample))
    return markers > _ENGLISH_MARKER_SHARE * len(words)


def _has_english_words(sample: str) -> bool:
    """For titles and lists, which have few function words. Short words are in any language."""
    written = (sample.lower() if sample.isupper() else sample).split()
    words = [word for word in written if len(word) > 3 and word[1:].islower()]
    known = sum(map(is_known_word, words))
    if sample.isascii():
        is_one_name = len(words) < 2 and not any(map(str.islower, written))
        return is_one_name or known >= _KNOWN_SHARE * len(words)
    return known > _KNOWN_SHARE_WITH_ACCENTS * len(words) + 2


def _japanese_or_chinese(sample: str) -> str:
    if _KANA.search(sample):
        return "ja"
    characters = "".join(_CJK_CHARACTER.findall(sample))
    if not _fits(characters, "cp932"):
        return "zh"
    if not _fits(characters, "gb2312") and not _fits(characters, "big5"):
        return "ja"
    scores = dict(_identifier().rank(characters))
    return "zh" if scores["zh"] > scores["ja"] else "ja"


def _fits(characters: str, encoding: str) -> bool:
    """Whether a national character set has them all."""
    return b"?" not in characters.encode(encoding, "replace")


def _likeliest(sample: str) -> str:
    ranked = _identifier().rank(sample)
    if ranked[0][1] == ranked[-1][1]:  # nothing in the sample is known to the model
        return "en" if sample.isascii() else UNKNOWN
    # Short technical English resembles many small languages.
    allowed = STEMMED if sample.isascii() else CODES
    scores = {code: score for code, score in ranked if code in allowed}
    scores["en"] += _LEAD_OVER_ENGLISH * sample.isascii()
    return max(scores, key=scores.__getitem__)


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
