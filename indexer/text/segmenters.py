"""Japanese (MeCab) and Chinese (Jieba) to the same token records as spaced text."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from indexer.text.cleaning import CJK
from indexer.text.keys import drop_long_vowel
from indexer.text.languages import SEGMENTED, Language, get_language
from indexer.text.tokens import Kind, RecordCache, Shape, SpacedTokenizer, WordClass, pack_token

_FOREIGN_RUN = re.compile(f"[^{CJK}]+")
_IS_KATAKANA = re.compile("[ァ-ー]+").fullmatch
_IS_HIRAGANA = re.compile("[ぁ-ゟ]{1,2}").fullmatch
_SLICE = 2000  # the segmenters' time and memory are not linear in one unbroken string
_JAPANESE_STOP_WORDS = frozenset(
    "本 各 当該 同 約 等 ら たち 際 ごと 以上 以下 場合 今後 近年 従来 今回 "
    "明らか 様々 本稿 一方 本論 それぞれ".split()
)
_JAPANESE_WORD_CLASSES = {"固有名詞": WordClass.NAME, "形容動詞語幹": WordClass.ADJECTIVE}
_CHINESE_STOP_WORDS = frozenset(
    "是 有 进行 提出 具有 采用 利用 表明 通过 使 为 能 可以 得到 给出 介绍 及其".split()
)


class SegmentingTokenizer:
    """Segments the CJK characters; other runs keep their names, such as COVID-19, whole."""

    def __init__(
        self,
        language: Language,
        segment: Callable[[str], Iterable[str]],
        pack_line: Callable[[str], bytes],
    ) -> None:
        self._spaced = SpacedTokenizer(language)
        self._segment = segment
        self._lines = RecordCache(pack_line)

    def pack(self, text: str) -> bytes:
        runs = iter(_FOREIGN_RUN.findall(text))
        outline = _FOREIGN_RUN.sub(lambda run: "X" if _has_word(run[0]) else "、", text)
        return b"".join(
            self._pack_run(next(runs)) if line[0] in "X、" else self._lines[line]
            for start in range(0, len(outline), _SLICE)
            for line in self._segment(outline[start : start + _SLICE])
        )

    def _pack_run(self, run: str) -> bytes:
        return pack_token(run, Kind.PUNCTUATION) if run.isspace() else self._spaced.pack(run)


def _has_word(run: str) -> bool:
    return run[0].isalnum() or run[-1].isalnum()


@cache
def get_tokenizer(code: str) -> SpacedTokenizer | SegmentingTokenizer:
    language = get_language(code)
    if code not in SEGMENTED:
        return SpacedTokenizer(language)
    if code == "ja":
        return SegmentingTokenizer(language, _mecab(), _pack_japanese)
    return SegmentingTokenizer(language, _jieba, _pack_chinese)


def _apart(lines: Iterable[str]) -> Iterable[str]:
    """A segmenter may join a placeholder to its neighbour; take them apart again."""
    for line in lines:
        if line[1:2] != "\t" and ("X" in line or "、" in line):
            word, _, tag = line.partition("\t")
            yield from (f"{part}\t{tag}" for part in re.split("([X、])", word) if part)
        elif line:
            yield line


def _mecab() -> Callable[[str], Iterable[str]]:
    import fugashi
    import ipadic

    line = r'"%m\\t%f[0],%f[1]\\n"'
    tagger = fugashi.GenericTagger(f'{ipadic.MECAB_ARGS} -O "" -F {line} -U {line} -E ""')
    return lambda text: _apart(tagger.parse(text).split("\n"))


def _jieba(text: str) -> Iterable[str]:
    import rjieba

    return _apart(f"{word}\t{tag}" for word, tag in rjieba.tag(text))


def _pack_japanese(line: str) -> bytes:
    word, _, tag = line.partition("\t")
    part, _, detail = tag.partition(",")
    if word == "・":
        return pack_token(word, Kind.JOINT)
    if len(word) > 40:
        return pack_token(word, Kind.PUNCTUATION)
    if word in "内間中後上下" and part == "名詞":  # 腸内細菌, 細胞間
        kind = Kind.WEAK
    elif detail == "連体化" or (word, part) == ("な", "助動詞"):
        kind = Kind.CONNECTOR
    elif word in _JAPANESE_STOP_WORDS or detail in ("非自立", "代名詞"):
        kind = Kind.STOP
    elif part == "接頭詞":
        kind = Kind.PREFIX
    elif part != "名詞":
        kind = Kind.STOP
    elif detail == "接尾":
        kind = Kind.SUFFIX
    elif detail in ("数", "副詞可能") or (_IS_HIRAGANA(word) and word != "がん"):
        kind = Kind.WEAK
    else:
        kind = Kind.WORD
    word_class = _JAPANESE_WORD_CLASSES.get(detail, WordClass.NOUN)
    stem = drop_long_vowel(word).replace("・", "")
    shape = Shape.KATAKANA if _IS_KATAKANA(word) else Shape.LOWER
    is_content = kind >= Kind.PREFIX
    return pack_token(
        word, kind, (stem, stem), shape, word_class if is_content else WordClass.OTHER
    )


def _pack_chinese(line: str) -> bytes:
    word, _, tag = line.partition("\t")
    if word in _CHINESE_STOP_WORDS or tag[0] in "cdefopqruy" or len(word) > 40:
        return pack_token(word, Kind.STOP, (word, word))
    kind = Kind.WEAK if len(word) == 1 or tag[0] in "mt" else Kind.WORD
    return pack_token(word, kind, (word, word), word_class=WordClass.NOUN)
