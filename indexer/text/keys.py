"""Keys that unify spellings.

A term key is a number over a phrase's stems; statistics and scores use it. A concept key is
a stricter string that keeps "organ" and "organization" apart; display forms, facets and curation
use it.
"""

import re
import unicodedata
from functools import lru_cache

import numpy as np
import regex

from indexer.arrays import Array
from indexer.text import english
from indexer.text.grammar import get_grammar
from indexer.text.languages import SEGMENTED, Language
from indexer.text.plurals import is_plural_acronym, is_plural_after, singular, without_number

KEY_BITS = 48
_BASE = 0x9E3779B97F4A7C15
_MASK = 2**64 - 1
_SPELLING = re.compile(
    r"(?<=\w{3}[iy])s(?=(?:e[dsr]?|ers|ing|ations?)$)|(?<=\w{3}o)u(?=r(?:s|al|ed|ing|hoods?)?$)"
)
_SILENT = re.compile(r"(?<=\D)\.|'")
_PART_BOUNDARY = re.compile(r"[-():\[\]*]|,(?!\d{3})|(?<=\d)\+")
_WORDS = re.compile(r"(?:^\.)?[^\W_]+[+#]*")
# Unlike re, regex counts vowel marks and the half-space as parts of a word.
_WORDS_WITH_MARKS = regex.compile(_WORDS.pattern)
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
    parts = word_parts(word[:-1] if is_plural_acronym(word) else word)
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
    """The same for spellings that differ in case, width, hyphens, spaces or number."""
    plain = unicodedata.normalize("NFKC", text).replace("’", "'").replace("'s ", " ")
    if code == "en" or code in SEGMENTED:
        return _LONG_VOWEL.sub("", _english_key(_WORDS.findall(plain)))
    grammar, words = get_grammar(code), _WORDS_WITH_MARKS.findall(plain)
    if grammar.language.has_english_words:
        words = [without_number(word) if word.isascii() else word for word in words]
    return f"{code}:{grammar.concept(words) if words else ''}"


def _english_key(words: list[str]) -> str:
    """Only a phrase's head loses its ending, so that "cache line" still equals "cacheline"."""
    if len(words) > 1 and is_plural_after(words[-2], words[-1]):
        words = [*words[:-1], words[-1][:-1]]
    are_heads = [following.lower() in english.STOP_WORDS for following in words[1:]] + [True]
    return "".join(
        _american(without_number(word) if is_head else singular(word))
        for word, is_head in zip(words, are_heads, strict=False)
    )


def _american(word: str) -> str:
    if "is" in word or "ys" in word or "our" in word:
        return _SPELLING.sub(lambda letter: "z" if letter[0] == "s" else "", word)
    return word
