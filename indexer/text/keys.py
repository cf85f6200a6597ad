"""Keys that unify spellings.

A term key is a number over a phrase's stems; statistics and scores use it. A label key is a
stricter string that keeps "organ" and "organization" apart; labels, facets and curation use it.
"""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from indexer.arrays import Array
from indexer.text import english
from indexer.text.languages import SEGMENTED, Language, get_language

KEY_BITS = 48
_BASE = 0x9E3779B97F4A7C15
_MASK = 2**64 - 1
_SPELLING = re.compile(
    r"(?<=\w{3}[iy])s(?=(?:e[dsr]?|ers|ing|ations?)$)|(?<=\w{3}o)u(?=r(?:s|al|ed|ing|hoods?)?$)"
)
_PLURAL = re.compile(r"(?<=\w\w)ies$|(?:(?<=ss)|(?<=[cs]h)|(?<=x))es$|(?<=\w\w[^sui])s$")
_NOT_PLURAL = frozenset("news aids series species bias lens windows economics physics".split())
_SILENT = re.compile(r"(?<=\D)\.|'")
_PART_BOUNDARY = re.compile(r"[-()\[\]*]|,(?!\d{3})|(?<=\d)\+")
_LABEL_WORDS = re.compile(r"(?:^\.)?[^\W_]+[+#]*")
_LONG_VOWEL = re.compile(r"(?<=[ァ-ー]{2}[ァ-ヺ])ー")


def stem_hash(stem: str) -> tuple[int, int]:
    """A hash and a shift such that hash(a + b) = hash(a) * shift(b) + hash(b)."""
    value = 0
    for character in stem:
        value = (value * _BASE + ord(character)) & _MASK
    return value, _shift(len(stem))


@lru_cache(256)
def _shift(length: int) -> int:
    return pow(_BASE, length, 2**64)


def finish_keys(hashes: Array) -> Array:
    """Term keys from hashes of joined stems."""
    mixed = (hashes ^ (hashes >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(64 - KEY_BITS)).view(np.int64)


def word_parts(word: str) -> list[str]:
    """In lower case and split at hyphens and brackets, except after a prefix."""
    word = word.lower()
    if word.isalpha():
        return [word]
    parts = [part for part in _PART_BOUNDARY.split(_SILENT.sub("", word)) if part] or [word]
    if len(parts) > 1 and parts[0] in english.PREFIXES:
        parts[:2] = [parts[0] + parts[1]]
    return parts


def word_stems(word: str, language: Language) -> tuple[str, str]:
    """A word's stem at the start of a phrase, and further in.

    Further in it loses a final e, as it would in a compound: "data base" joins to "databas".
    """
    is_plural_acronym = word[-1] == "s" and len(word) > 2 and word[:-1].isupper()
    parts = word_parts(word[:-1] if is_plural_acronym else word)
    if language.stop_words is english.STOP_WORDS:
        parts = [_american(part) for part in parts]
    stems = [language.stem(part) for part in parts]
    rest = "".join(stem.removesuffix("e") for stem in stems[1:])
    return stems[0] + rest, (stems[0].removesuffix("e") or stems[0]) + rest


def drop_long_vowel(word: str) -> str:
    """コンピューター and コンピュータ are one word."""
    return word.removesuffix("ー") if len(word) > 3 else word


@lru_cache(200_000)
def concept_key(text: str, code: str) -> str:
    """The same for labels that differ in case, width, hyphens, spaces or number."""
    plain = unicodedata.normalize("NFKC", text).replace("’", "'").replace("'s ", " ")
    words = _LABEL_WORDS.findall(plain)
    if code != "en" and code not in SEGMENTED:
        return code + ":" + "".join(get_language(code).stem(word.lower()) for word in words)
    return _LONG_VOWEL.sub("", "".join(_american(_singular(word)) for word in words))


def _singular(word: str) -> str:
    if word[-1] != "s":
        return word.lower()
    if word[:-1].isupper() and len(word) > 2:
        return word[:-1].lower()
    word = word.lower()
    if word in _NOT_PLURAL:
        return word
    return _PLURAL.sub(lambda ending: "y" if ending[0] == "ies" else "", word)


def _american(word: str) -> str:
    if "is" in word or "ys" in word or "our" in word:
        return _SPELLING.sub(lambda letter: "z" if letter[0] == "s" else "", word)
    return word
