"""Scripts that put spaces between words. Each distinct spelling is worked out once and cached."""

import regex

from indexer.text import english
from indexer.text.cleaning import BOUNDARY
from indexer.text.grammar import get_grammar
from indexer.text.keys import word_stems
from indexer.text.languages import Language
from indexer.text.tokens import LONGEST_WORD, TOKEN, Kind, RecordCache, Shape, WordClass, pack_token

# Where the last token's width lies in a run of records, counted from the run's end.
_WIDTH_SIZE = TOKEN["width"].itemsize
_WIDTH_START = dict(TOKEN.fields or {})["width"][1] - TOKEN.itemsize
_WIDTH_END = _WIDTH_START + _WIDTH_SIZE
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
          | (?<=\b\d\d?):(?=\d\d?-\p{L})                                # 2:0-Sieg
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
_SPACE = pack_token("", Kind.BLANK, gap=1)
_NO_SPACE = pack_token("", Kind.BLANK, gap=-1)


class SpacedTokenizer:
    """Splits at spaces, then by a pattern, then at the clitics that the grammar knows."""

    def __init__(self, language: Language) -> None:
        self._language, self._grammar = language, get_grammar(language.code)
        self._is_english = language.stop_words is english.STOP_WORDS
        self._stop_words = language.stop_words | self._grammar.stop_words
        if language.has_english_words:
            self._stop_words |= english.STOP_WORDS
        elision = r"\p{L}{1,6}'(?=\p{L}) |" if language.code in _ELIDING else ""
        self._pattern = regex.compile(_WORD.replace("ELISION", elision), regex.X | regex.S)
        self._chunks = RecordCache(self._pack_chunk)
        self._words = RecordCache(self._pack_word)
        self._marks = RecordCache(_pack_mark)

    def pack(self, text: str) -> bytes:
        return b"".join(map(self._chunks.__getitem__, text.split(" "))) + _NO_SPACE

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
            return _SPACE
        # The last token's width takes in the space after it.
        width = int.from_bytes(records[_WIDTH_START:_WIDTH_END], "little") + 1
        return records[:_WIDTH_START] + width.to_bytes(_WIDTH_SIZE, "little") + records[_WIDTH_END:]

    def _pack_word(self, word: str) -> bytes:
        if len(word) > LONGEST_WORD:
            return _pack_mark(word)
        if word == "'s":
            return pack_token(word, Kind.JOINT)
        base, _, ending = word.rpartition("-")
        if base and self._is_english and ending.lower() in english.MODIFIER_ENDINGS:
            joint = pack_token(f"-{ending}", Kind.JOINT, word_stems(ending, self._language))
            return self._words[base] + joint
        before, bare, after = self._grammar.split(word)
        if bare != word:
            return _pack_clitic(before) + self._pack_bare(bare) + _pack_clitic(after)
        return self._pack_bare(word)

    def _pack_bare(self, word: str) -> bytes:
        kind = self._kind(word)
        if kind < Kind.WEAK:
            return pack_token(word, kind, word_stems(word, self._language), _shape(word))
        role, stem = self._grammar.read(word)
        stems = (stem, stem) if stem else word_stems(word, self._language)
        return pack_token(word, kind, stems, _shape(word), WordClass.NOUN, role=role)

    def _kind(self, word: str) -> Kind:
        lower = word.lower()
        if lower in self._language.connectors:
            return Kind.CONNECTOR
        if lower in self._grammar.weak_words:
            return Kind.WEAK
        if lower in self._stop_words or lower.endswith((*_CONTRACTIONS, "'")):
            is_acronym = (
                self._language.has_english_words and word in english.ACRONYMS_LIKE_STOP_WORDS
            )
            return Kind.WORD if is_acronym else Kind.STOP
        if not word.isalpha() and not any(map(str.isalpha, word)):
            return Kind.NUMBER
        if self._is_english and lower == "based":
            return Kind.JOINT
        is_short = len(word) == 1 or (len(word) == 2 and word.isalpha() and word.islower())
        is_weak = is_short or (self._is_english and lower in english.WEAK_WORDS)
        return Kind.WEAK if is_weak else Kind.WORD


def _pack_clitic(clitic: str) -> bytes:
    return pack_token(clitic, Kind.STOP, (clitic, clitic)) if clitic else b""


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
