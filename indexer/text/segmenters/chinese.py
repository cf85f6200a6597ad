"""Chinese, simplified or traditional, by Jieba."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from indexer.text.roles import Role
from indexer.text.segmenters.cjk import LONGEST_WORD, CjkTokenizer
from indexer.text.tokens import Kind, WordClass, pack_token

_STOP_WORDS = frozenset(
    "是 有 进行 提出 具有 采用 利用 表明 通过 使 为 能 可以 得到 给出 介绍 及其 "
    "之 提高 需要 使用 用于 应用于 包括 成为 作为 认为 发现 提供 导致 造成 表示 指出 本研究".split()
)
_FUNCTION_CLASSES = "cdefopqruy"
_MODIFIER_CLASSES = ("a", "ad", "t", "z")


class ChineseTokenizer(CjkTokenizer):
    """Jieba knows only simplified characters, so it reads a simplified copy of the text."""

    def segment(self, text: str) -> Iterable[str]:
        import rjieba

        start = 0
        for word, tag in rjieba.tag(self._simplified(text)):
            is_stop = word in _STOP_WORDS
            yield f"{text[start : start + len(word)]}\t{'u' if is_stop else tag}"
            start += len(word)

    def _simplified(self, text: str) -> str:
        if b"?" not in text.encode("gb2312", "replace"):
            return text
        simplified: str = self._converter.convert(text)
        return simplified if len(simplified) == len(text) else text

    @cached_property
    def _converter(self) -> Any:
        import opencc

        return opencc.OpenCC("t2s")

    def pack_line(self, line: str) -> bytes:
        word, _, tag = line.partition("\t")
        if tag[0] in _FUNCTION_CLASSES or len(word) > LONGEST_WORD:
            return pack_token(word, Kind.STOP, (word, word))
        kind = Kind.WEAK if len(word) == 1 or tag[0] in "mt" else Kind.WORD
        role = Role.BEFORE_NOUN if tag in _MODIFIER_CLASSES else Role.NOUN
        return pack_token(word, kind, (word, word), word_class=WordClass.NOUN, role=role)
