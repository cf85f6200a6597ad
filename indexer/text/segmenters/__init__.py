"""Text to packed token records, by a segmenter for each kind of script."""

from functools import cache
from typing import Protocol

from indexer.text.languages import get_language
from indexer.text.languages.extras import has_extra
from indexer.text.segmenters import chinese, japanese, korean, thai
from indexer.text.segmenters.spaced import SpacedTokenizer


class Tokenizer(Protocol):
    """Its records' widths add up to the length of the text."""

    def pack(self, text: str) -> bytes: ...


@cache
def get_tokenizer(code: str) -> Tokenizer:
    language = get_language(code)
    if code == "ja":
        return japanese.JapaneseTokenizer(language)
    if code == "zh":
        return chinese.ChineseTokenizer(language)
    if code == "ko" and has_extra(code):
        return korean.KoreanTokenizer(language)
    if code == "th" and has_extra(code):
        return thai.ThaiTokenizer(language)
    return SpacedTokenizer(language)
