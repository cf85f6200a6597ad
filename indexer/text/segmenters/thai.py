"""Thai, by PyThaiNLP: words from its dictionary, and their classes from its tagger."""

import os
import re
import unicodedata
from collections.abc import Iterator

from indexer.text.grammar.thai import compose
from indexer.text.languages import Language
from indexer.text.roles import Role
from indexer.text.segmenters.spaced import SpacedTokenizer
from indexer.text.tokens import Kind, WordClass, pack_token

_THAI_RUN = re.compile("([\u0e01-\u0e2e\u0e30-\u0e3a\u0e40-\u0e45\u0e47-\u0e4e]{1,500})")
# Classes of the ORCHID corpus.
_NOUNS, _NOMINALISER, _ADJECTIVE, _VERBS = ("NCMN", "NPRP"), "FIXN", "VATT", ("VACT", "VSTA")
# The tagger takes some compounds for verbs, though they begin with a noun that makes nouns.
_NOUN_HEADS = tuple("การ ความ นัก ผู้ น้ำ ภัย โรค เครื่อง โรง".split())


class ThaiTokenizer:
    """A phrase begins with its noun, or with การ or ความ, which make a noun of a verb."""

    def __init__(self, language: Language) -> None:
        # Otherwise it makes a folder in the user's home, for downloads that we never need.
        os.environ.setdefault("PYTHAINLP_READ_ONLY", "1")
        self._spaced = SpacedTokenizer(language)
        self._stop_words = language.stop_words

    def pack(self, text: str) -> bytes:
        parts = _THAI_RUN.split(text)
        return b"".join(
            b"".join(self._pack_run(part)) if at % 2 else self._pack_other(part)
            for at, part in enumerate(parts)
        )

    def _pack_other(self, text: str) -> bytes:
        """A space ends a clause."""
        return pack_token(text, Kind.PUNCTUATION) if text.isspace() else self._spaced.pack(text)

    def _pack_run(self, run: str) -> Iterator[bytes]:
        from pythainlp.tag import pos_tag
        from pythainlp.tokenize import word_tokenize

        previous = ""
        for composed, tag in pos_tag(word_tokenize(compose(run), engine="newmm")):
            word = unicodedata.normalize("NFKC", composed)
            kind, role = Kind.WORD, Role.NONE
            if tag == _NOMINALISER:
                kind, role = Kind.WEAK, Role.BEFORE_NOUN
            elif word in self._stop_words:
                kind = Kind.STOP
            elif tag in _NOUNS or composed.startswith(_NOUN_HEADS):
                role = Role.NOUN
            elif tag == _ADJECTIVE or (tag in _VERBS and previous == _NOMINALISER):
                role = Role.AFTER_NOUN
            previous = tag
            yield pack_token(word, kind, (word, word), word_class=WordClass.NOUN, role=role)
