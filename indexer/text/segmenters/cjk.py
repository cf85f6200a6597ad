"""What Japanese and Chinese share: a segmenter that never sees the Latin words."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable

from indexer.text.cleaning import CJK
from indexer.text.languages import Language
from indexer.text.segmenters.spaced import SpacedTokenizer
from indexer.text.tokens import Kind, RecordCache, pack_token

LONGEST_WORD = 40
_FOREIGN_RUN = re.compile(f"[^{CJK}]+")
_SLICE = 2000  # the segmenters' time and memory are not linear in one unbroken string


class CjkTokenizer(ABC):
    """Segments the CJK characters; other runs keep their names, such as COVID-19, whole."""

    def __init__(self, language: Language) -> None:
        self._spaced = SpacedTokenizer(language)
        self._lines = RecordCache(self.pack_line)

    @abstractmethod
    def segment(self, text: str) -> Iterable[str]:
        """A line for each word: the word, a tab and its class."""

    @abstractmethod
    def pack_line(self, line: str) -> bytes: ...

    def pack(self, text: str) -> bytes:
        runs = iter(_FOREIGN_RUN.findall(text))
        outline = _FOREIGN_RUN.sub(lambda run: "X" if _has_word(run[0]) else "、", text)
        return b"".join(
            self._pack_run(next(runs)) if line[0] in "X、" else self._lines[line]
            for start in range(0, len(outline), _SLICE)
            for line in _apart(self.segment(outline[start : start + _SLICE]))
        )

    def _pack_run(self, run: str) -> bytes:
        return pack_token(run, Kind.PUNCTUATION) if run.isspace() else self._spaced.pack(run)


def _has_word(run: str) -> bool:
    return run[0].isalnum() or run[-1].isalnum()


def _apart(lines: Iterable[str]) -> Iterable[str]:
    """A segmenter may join a placeholder to its neighbour; take them apart again."""
    for line in lines:
        if line[1:2] != "\t" and ("X" in line or "、" in line):
            word, _, tag = line.partition("\t")
            yield from (f"{part}\t{tag}" for part in re.split("([X、])", word) if part)
        elif line:
            yield line
