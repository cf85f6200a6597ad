"""The documents that boilerplate is learnt from, in a bounded amount of memory."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice

from indexer.corpus.boilerplate.sentences import Sentences, Text
from indexer.text.cleaning import BOUNDARY
from indexer.text.document import Document

SAMPLED_DOCUMENTS = 1000
_MOST_CHARACTERS_READ = 40_000_000
_MOST_CHARACTERS_KEPT = 4_000_000
_CHARACTERS_AT_EACH_END = 5000


class Sample:
    """The first so many of some documents in random order, from a corpus of corpus_size."""

    def __init__(self, shuffled: Iterable[Document], corpus_size: int) -> None:
        self.corpus_size = corpus_size
        self.is_whole = corpus_size <= SAMPLED_DOCUMENTS
        self.documents = read = kept = 0
        self._texts: list[Text] = []
        for document in islice(shuffled, SAMPLED_DOCUMENTS):
            # A document that cannot be cleaned fails by itself when it is tagged.
            with suppress(Exception):
                for passage, clean in zip(document.passages, document.main_content, strict=True):
                    self._texts.append(Text(self.documents, passage.is_title, _ends(clean.text)))
                    read += len(passage.text)
                    kept += len(self._texts[-1].text)
            self.documents += 1
            if read > _MOST_CHARACTERS_READ or kept > _MOST_CHARACTERS_KEPT:
                self.is_whole = False
                break

    @cached_property
    def sentences(self) -> Sentences:
        return Sentences(self._texts)


def _ends(text: str) -> str:
    if len(text) <= 2 * _CHARACTERS_AT_EACH_END:
        return text
    return text[:_CHARACTERS_AT_EACH_END] + BOUNDARY + text[-_CHARACTERS_AT_EACH_END:]
