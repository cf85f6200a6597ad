"""Japanese, by MeCab."""

import re
from collections.abc import Iterable

from indexer.text.keys import drop_long_vowel
from indexer.text.languages import Language
from indexer.text.segmenters.cjk import LONGEST_WORD, CjkTokenizer
from indexer.text.tokens import Kind, Shape, WordClass, pack_token

_IS_KATAKANA = re.compile("[ァ-ー]+").fullmatch
_IS_HIRAGANA = re.compile("[ぁ-ゟ]{1,2}").fullmatch
_STOP_WORDS = frozenset(
    "本 各 当該 同 約 等 ら たち 際 ごと 以上 以下 場合 今後 近年 従来 今回 "
    "明らか 様々 本稿 一方 本論 それぞれ".split()
)
_WORD_CLASSES = {"固有名詞": WordClass.NAME, "形容動詞語幹": WordClass.ADJECTIVE}
# Verbs in their continuative form are a noun before a case particle: 食べ残しを, 乗り換えの.
_VERBS_AS_NOUN = re.compile(r"(?:^[^\t\n]+\t動詞,自立,連用形\n){2}(?=[をがの]\t助詞)", re.MULTILINE)


class JapaneseTokenizer(CjkTokenizer):
    """Nouns, their affixes, の and な make up phrases."""

    def __init__(self, language: Language) -> None:
        import fugashi
        import ipadic

        super().__init__(language)
        line = r'"%m\\t%f[0],%f[1],%f[5]\\n"'
        self._mecab = fugashi.GenericTagger(f'{ipadic.MECAB_ARGS} -O "" -F {line} -U {line} -E ""')

    def segment(self, text: str) -> Iterable[str]:
        lines: str = self._mecab.parse(text)
        if "連用形\nを" in lines or "連用形\nが" in lines or "連用形\nの" in lines:
            lines = _VERBS_AS_NOUN.sub(_as_one_noun, lines)
        return lines.split("\n")

    def pack_line(self, line: str) -> bytes:
        word, _, tag = line.partition("\t")
        part, detail, _ = tag.split(",")
        if word == "・":
            return pack_token(word, Kind.JOINT)
        if len(word) > LONGEST_WORD:
            return pack_token(word, Kind.PUNCTUATION)
        if word in "内間中後上下" and part == "名詞":  # 腸内細菌, 細胞間
            kind = Kind.WEAK
        elif detail == "連体化" or (word, part) == ("な", "助動詞"):
            kind = Kind.CONNECTOR
        elif word in _STOP_WORDS or detail in ("非自立", "代名詞"):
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
        word_class = _WORD_CLASSES.get(detail, WordClass.NOUN)
        stem = drop_long_vowel(word).replace("・", "")
        shape = Shape.KATAKANA if _IS_KATAKANA(word) else Shape.LOWER
        is_content = kind >= Kind.PREFIX
        return pack_token(
            word, kind, (stem, stem), shape, word_class if is_content else WordClass.OTHER
        )


def _as_one_noun(verbs: re.Match[str]) -> str:
    return "".join(line.partition("\t")[0] for line in verbs[0].splitlines()) + "\t名詞,一般,\n"
