"""Text to packed token records. Each distinct spelling is worked out once and cached."""

import struct
import zlib
from collections.abc import Callable
from enum import IntEnum

import numpy as np
import regex

from indexer.text import english
from indexer.text.cleaning import BOUNDARY
from indexer.text.keys import stem_hash, word_stems
from indexer.text.languages import Language


class Kind(IntEnum):
    """What part a token can play in a phrase. The order matters: higher is more like a word."""

    BLANK = 0
    SENTENCE_END = 1
    PUNCTUATION = 2
    STOP = 3
    CONNECTOR = 4  # "of"
    JOINT = 5  # "'s", "-based"
    NUMBER = 6
    PREFIX = 7
    SUFFIX = 8
    WEAK = 9  # in a phrase, but never a whole one
    WORD = 10


class Shape(IntEnum):
    """A token's capitals or script."""

    LOWER = 0
    CAPITALISED = 1
    UPPER = 2
    MIXED = 3
    OPENING_BRACKET = 4
    KATAKANA = 5


class WordClass(IntEnum):
    """The parts of speech that tell where a noun phrase begins and ends."""

    OTHER = 0
    ADJECTIVE = 1
    NOUN = 2
    NAME = 3


# width runs to the next token's start, so offsets are its running sum.
TOKEN = np.dtype(
    [
        ("head", "<u8"),
        ("tail", "<u8"),
        ("tail_shift", "<u8"),
        ("word", "<u4"),
        ("width", "<i4"),
        ("length", "<u2"),
        ("ending", "<u2"),
        ("kind", "u1"),
        ("shape", "u1"),
        ("word_class", "u1"),
    ],
    align=True,
)
_pack = struct.Struct("<QQQIiHHBBBx").pack
# Where the last token's width lies in a run of records, counted from the run's end.
_WIDTH_SIZE = TOKEN["width"].itemsize
_WIDTH_START = dict(TOKEN.fields or {})["width"][1] - TOKEN.itemsize
_WIDTH_END = _WIDTH_START + _WIDTH_SIZE
ENDINGS = 4096
_LONGEST_WORD = 48
_CACHE_SIZE = 300_000
_WORD = r"""
      (?P<address>(?:https?://|www\.)\S++|(?<![\w.+-])[\w.+-]++@[\w-]++\.[\w.-]++
        |(?<![\w+/=-])(?=[a-zA-Z_+/=-]*+\d)[a-zA-Z\d_+/=-]{32,}+)
    | (?:\p{L}\.){2,}+(?!\w)
    | (?<![^(\["'])\.\p{L}{2,}+
    | (?<=\w)'s(?!\w)
    | ELISION
      [^\W_]++
      (?:
        (?: [-&_] | '(?!s\b)
          | (?<=\d),(?=\d{3}(?!\d))                                     # 2,000
          | \.(?=[\p{Ll}\d]|\p{Lu}{2})                                  # Node.js
          | (?<=\p{Lu})/(?=\p{Lu})                                      # TCP/IP
          | (?<=\b(?:\d\d?|[NOop]))'?,(?=(?:[\dNOp']{1,3},){0,8}[\dNOp']{1,3}-\p{L})  # 1,3-diol
          | (?<=\b\d)'-                                                 # 5'-UTR
          | (?<=\p{L})[(\[][a-z][)\]](?=\p{L}{4})                       # benzo[a]pyrene
        ) [^\W_]++
        | (?: (?<=\p{L})\((?:[IVX]{1,4}|OH|[A-Z]{2}\d)\)                # Fe(III)
            | (?<=\b\p{Lu}{1,2})\(\d\) | (?<=\b\d{3})\([a-z]\)          # SO(3), 401(k)
            | (?<=\b[Pp]oly)\(\w{1,30}\)
          ) [^\W_]*+
      )*+
      (?: (?<=\p{L})(?:\+\+?|\#)(?!\w)                                  # C++
        | (?<=\p{Lu}\p{Ll}?\d{1,3})\+(?!\d)                             # Ca2+
        | (?<=^\p{Lu})\*$                                               # A*
      )?
    | (?P<mark>.)\2*+"""
_ELIDING = ("fr", "it", "ca")
_CONTRACTIONS = ("n't", "'re", "'ve", "'ll", "'d", "'m")


class RecordCache(dict[str, bytes]):
    """Bounded, and several times as fast as lru_cache under map()."""

    def __init__(self, compute: Callable[[str], bytes]) -> None:
        self._compute = compute

    def __missing__(self, text: str) -> bytes:
        records = self._compute(text)
        if len(self) >= _CACHE_SIZE:
            self.clear()
        if len(text) <= _LONGEST_WORD:
            self[text] = records
        return records


def pack_token(
    text: str,
    kind: Kind,
    stems: tuple[str, str] = ("", ""),
    shape: Shape = Shape.LOWER,
    word_class: WordClass = WordClass.OTHER,
    gap: int = 0,
) -> bytes:
    tail, shift = stem_hash(stems[1])
    head = tail if stems[0] == stems[1] else stem_hash(stems[0])[0]
    lower = text.lower().encode()
    word, ending = zlib.crc32(lower), zlib.crc32(lower[-3:]) % ENDINGS
    width, length = len(text) + gap, min(len(text), 0xFFFF)
    return _pack(head, tail, shift, word, width, length, ending, kind, shape, word_class)


SPACE = pack_token("", Kind.BLANK, gap=1)
NO_SPACE = pack_token("", Kind.BLANK, gap=-1)


class SpacedTokenizer:
    """For scripts that put spaces between words."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._is_english = language.stop_words is english.STOP_WORDS
        elision = r"\p{L}{1,6}'(?=\p{L}) |" if language.code in _ELIDING else ""
        self._pattern = regex.compile(_WORD.replace("ELISION", elision), regex.X | regex.S)
        self._chunks = RecordCache(self._pack_chunk)
        self._words = RecordCache(self._pack_word)
        self._marks = RecordCache(_pack_mark)

    def pack(self, text: str) -> bytes:
        return b"".join(map(self._chunks.__getitem__, text.split(" "))) + NO_SPACE

    def _pack_chunk(self, chunk: str) -> bytes:
        if chunk.isalpha():
            records = self._pack_word(chunk)
        elif chunk[:-1].isalpha() and chunk[-1] in ",.;:)" and len(chunk) > 2:
            records = self._words[chunk[:-1]] + self._marks[chunk[-1]]
        else:
            records = b"".join(
                (self._marks if match.lastgroup else self._words)[match[0]]
                for match in self._pattern.finditer(chunk)
            )
        if not records:
            return SPACE
        # The last token's width takes in the space after it.
        width = int.from_bytes(records[_WIDTH_START:_WIDTH_END], "little") + 1
        return records[:_WIDTH_START] + width.to_bytes(_WIDTH_SIZE, "little") + records[_WIDTH_END:]

    def _pack_word(self, word: str) -> bytes:
        if len(word) > _LONGEST_WORD:
            return _pack_mark(word)
        if word == "'s":
            return pack_token(word, Kind.JOINT)
        base, _, ending = word.rpartition("-")
        if base and self._is_english and ending.lower() in english.MODIFIER_ENDINGS:
            joint = pack_token(f"-{ending}", Kind.JOINT, word_stems(ending, self._language))
            return self._words[base] + joint
        kind = self._kind(word)
        word_class = WordClass.NOUN if kind >= Kind.WEAK else WordClass.OTHER
        return pack_token(word, kind, word_stems(word, self._language), _shape(word), word_class)

    def _kind(self, word: str) -> Kind:
        lower = word.lower()
        if lower in self._language.connectors:
            return Kind.CONNECTOR
        if lower in self._language.stop_words or lower.endswith((*_CONTRACTIONS, "'")):
            is_acronym = self._is_english and word in english.ACRONYMS_LIKE_STOP_WORDS
            return Kind.WORD if is_acronym else Kind.STOP
        if not word.isalpha() and not any(map(str.isalpha, word)):
            return Kind.NUMBER
        if self._is_english and lower == "based":
            return Kind.JOINT
        is_short = len(word) == 1 or (len(word) == 2 and word.isalpha() and word.islower())
        is_weak = is_short or (self._is_english and lower in english.WEAK_WORDS)
        return Kind.WEAK if is_weak else Kind.WORD


def _pack_mark(mark: str) -> bytes:
    kind = Kind.SENTENCE_END if mark[0] in f".!?:。{BOUNDARY}" else Kind.PUNCTUATION
    return pack_token(mark, kind, shape=Shape.OPENING_BRACKET if mark in "(「" else Shape.LOWER)


def _shape(word: str) -> Shape:
    if word == word.lower():
        return Shape.LOWER
    if word.removesuffix("s").isupper() and word[1:] != "s":
        return Shape.UPPER
    is_plain = all(part[1:] == part[1:].lower() for part in word.split("-"))
    return Shape.CAPITALISED if is_plain and word.replace("-", "").isalpha() else Shape.MIXED
