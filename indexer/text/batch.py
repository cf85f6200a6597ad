"""The tokens of several documents in one language, as flat arrays."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array, find, group_bounds
from indexer.text.cleaning import BOUNDARY
from indexer.text.document import Document, Passage
from indexer.text.grammar import get_grammar
from indexer.text.keys import finish_keys
from indexer.text.languages import SEGMENTED, get_language
from indexer.text.mixing import drop_foreign_stop_words
from indexer.text.names import bind_abbreviations, bind_letters, with_latin_opening
from indexer.text.roles import Role
from indexer.text.segmenters import get_tokenizer
from indexer.text.tokens import TOKEN, Kind, pack_token, word_set

_SEPARATOR = pack_token(BOUNDARY, Kind.SENTENCE_END)


class Span(NamedTuple):
    """Character offsets into one value of one original field."""

    field: str
    item: int
    start: int
    end: int


class TokenBatch:
    """A separator token precedes the batch and follows each passage, so neighbours exist.

    is_bound marks the tokens that no phrase may part from the one before.
    """

    def __init__(self, documents: Sequence[Document], language: str) -> None:
        self.documents = documents
        self.language = get_language(language)
        self.passages = [passage for document in documents for passage in document.passages]
        self.cleaned = [clean for document in documents for clean in document.cleaned]
        texts = [clean.text for clean in self.cleaned]
        self.text = BOUNDARY.join(["", *texts, ""])
        packed = _SEPARATOR.join([b"", *map(get_tokenizer(language).pack, texts), b""])
        records = np.frombuffer(packed, TOKEN)
        offsets = np.cumsum(records["width"]) - records["width"]
        kept = np.flatnonzero(records["kind"])
        self.records = records.take(kept)
        self.kind = self.records["kind"].copy()
        self.shape = self.records["shape"].copy()
        self.start = offsets[kept]
        self.end = self.start + self.records["length"]
        self.passage_starts = np.cumsum([1] + [len(text) + 1 for text in texts])
        # The leading separator belongs to no passage and no document: it gets -1.
        sizes = np.diff(np.searchsorted(self.start, self.passage_starts), prepend=0)
        self.passage = np.repeat(np.arange(-1, len(texts)), sizes)
        owners = np.repeat(np.arange(len(documents)), [len(d.passages) for d in documents])
        self.document = np.repeat(np.append(-1, owners), sizes)
        self.in_title = np.repeat([False] + [p.is_title for p in self.passages], sizes)
        self.bounds = group_bounds(self.document, len(documents))
        self.is_bound = np.zeros(len(self), bool)
        self.role = self.records["role"].copy()
        self.grammar = get_grammar(language)
        self._read_context()

    def _read_context(self) -> None:
        """Corrects kind and role; the records keep what each word is out of context."""
        bind_abbreviations(self)
        bind_letters(self)
        drop_foreign_stop_words(self)
        self.grammar.settle(self)
        self.kind[self.role == Role.NONE] = Kind.STOP

    @classmethod
    def from_phrases(cls, phrases: Sequence[str], language: str) -> "TokenBatch":
        return cls([Document("", (Passage("", 0, text, False),)) for text in phrases], language)

    def __len__(self) -> int:
        return len(self.kind)

    @property
    def is_segmented(self) -> bool:
        return self.language.code in SEGMENTED

    @cached_property
    def position(self) -> Array:
        """Each token's place in its document."""
        return np.asarray(np.arange(len(self)) - self.bounds[self.document])

    @cached_property
    def may_be_capitalised(self) -> Array:
        """Where a capital says nothing about the word: in a title, or opening a sentence."""
        return np.asarray(self.in_title | np.roll(self.kind == Kind.SENTENCE_END, 1))

    @cached_property
    def stem_key(self) -> Array:
        return finish_keys(self.records["head"])

    def has(self, role: int) -> Array:
        return np.asarray(self.role & role > 0)

    def forbid(self, role: int, where: Array) -> None:
        self.role[where] &= ~np.uint8(role)

    def is_one_of(self, spellings: Iterable[str], at: Array | slice = slice(None)) -> Array:
        """Whether each token, or each of those at some places, is one of some lower-case words."""
        return word_set(frozenset(spellings)).holds(self.records["word"][at])

    def anywhere_in_document(self, where: Array) -> Array:
        """For each token: whether it holds for the same word somewhere in its document."""
        word = self.document.astype(np.int64) << 32 | self.records["word"]
        return np.asarray(find(np.sort(word[where]), word) >= 0)

    def words(self, first: int, stop: int) -> list[str]:
        return self.words_at(slice(first, stop))

    def words_at(self, at: Array | slice) -> list[str]:
        spans = zip(self.start[at].tolist(), self.end[at].tolist(), strict=True)
        return [self.text[start:end] for start, end in spans]

    def keys_of(self, first: Array, size: Array) -> Array:
        """The term key of each run of tokens."""
        hashes = self.records["head"].take(first, mode="clip")
        for step in range(1, int(size.max(initial=0))):
            longer = np.flatnonzero(size > step)
            following = self.records.take(first[longer] + step)
            hashes[longer] = hashes[longer] * following["tail_shift"] + following["tail"]
        return finish_keys(hashes)

    def whole_keys(self) -> Array:
        """The key of each document taken as one phrase."""
        return self.keys_of(self.bounds[:-1], np.diff(self.bounds) - 1)

    def extent(self, document: int) -> tuple[int, int]:
        """Where a document lies in text."""
        first, stop = self.bounds[document : document + 2]
        return (self.start.item(first), self.start.item(stop - 1)) if stop > first else (0, 0)

    def spans(self, first: Array, size: Array) -> list[Span]:
        starts = self.start[with_latin_opening(self, first)]
        return self.character_spans(starts, self.end[first + size - 1])

    def character_spans(self, starts: Array, ends: Array) -> list[Span]:
        passage = np.searchsorted(self.passage_starts, starts, "right") - 1
        starts, ends = starts - self.passage_starts[passage], ends - self.passage_starts[passage]
        return [
            Span(*self.passages[at][:2], *self.cleaned[at].original_span(start, end))
            for at, start, end in zip(passage.tolist(), starts.tolist(), ends.tolist(), strict=True)
        ]


def phrase_keys(phrases: Sequence[str], language: str) -> Array:
    """The term keys of free-standing phrases; 0 for one with no word."""
    return TokenBatch.from_phrases(phrases, language).whole_keys()
