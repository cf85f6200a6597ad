"""Korean, by Kiwi: nouns apart from their particles and endings."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from indexer.text.languages import Language
from indexer.text.roles import Role
from indexer.text.segmenters.spaced import SpacedTokenizer
from indexer.text.tokens import Kind, WordClass, pack_token

_HANGUL_RUN = re.compile("[가-힣]+")
_REMEMBERED_PIECES = 1024
_PIECE = re.compile(r".{1,1000}(?:\s|$)|.{1,1000}", re.DOTALL)
_NOUNS = ("NNG", "NNP")
_AFFIXES = ("XPN", "XSN")
_VERB_MAKERS = ("XSV", "XSA")
_PLURAL = "들"
_LONGEST_WORD = 40


class Morpheme(NamedTuple):
    """Where it ends in the text, and its class."""

    end: int
    tag: str


class KoreanTokenizer:
    """A written word becomes its leading nouns as one token, and the rest as a stop word."""

    def __init__(self, language: Language) -> None:
        from kiwipiepy import Kiwi  # type: ignore[import-untyped]

        self._kiwi = Kiwi(num_workers=1, load_multi_dict=False, load_typo_dict=False)
        self._spaced = SpacedTokenizer(language)
        self._stop_words = language.stop_words
        # Kiwi is slow, and a document is read again when it is ranked.
        self._pack_piece = lru_cache(_REMEMBERED_PIECES)(lambda text: b"".join(self._parts(text)))

    def pack(self, text: str) -> bytes:
        return b"".join(map(self._pack_piece, _PIECE.findall(text)))

    def _parts(self, text: str) -> Iterator[bytes]:
        found = self._kiwi.tokenize(text) if _HANGUL_RUN.search(text) else []
        morphemes = {each.start: Morpheme(each.end, each.tag) for each in reversed(found)}
        done = 0
        for run in _HANGUL_RUN.finditer(text):
            yield self._spaced.pack(text[done : run.start()])
            done = run.end()
            end, is_noun = _leading_nouns(run, morphemes)
            if noun := text[run.start() : end]:
                yield self._pack_noun(noun, is_noun)
            if ending := text[end:done]:
                yield pack_token(ending, Kind.STOP, (ending, ending))
        yield self._spaced.pack(text[done:])

    def _pack_noun(self, noun: str, is_noun: bool) -> bytes:
        if len(noun) > _LONGEST_WORD:
            return pack_token(noun, Kind.PUNCTUATION)
        kind = Kind.WEAK if len(noun) == 1 or noun in self._stop_words else Kind.WORD
        role = Role.BEFORE_NOUN if noun.endswith("적") and len(noun) > 2 else Role.NOUN
        role = role if is_noun else Role.NONE
        return pack_token(noun, kind, (noun, noun), word_class=WordClass.NOUN, role=role)


def _leading_nouns(word: re.Match[str], morphemes: Mapping[int, Morpheme]) -> tuple[int, bool]:
    """Where a word's nouns and their affixes end, and whether they are used as a noun."""
    end, has_noun = word.start(), False
    while end < word.end() and (morpheme := morphemes.get(end)):
        if morpheme.tag.startswith(_VERB_MAKERS):
            return end, False
        is_plural = has_noun and word.string[end : morpheme.end] == _PLURAL
        if morpheme.tag not in _NOUNS + _AFFIXES or is_plural or morpheme.end <= end:
            break
        end, has_noun = min(morpheme.end, word.end()), has_noun or morpheme.tag in _NOUNS
    return end, has_noun
