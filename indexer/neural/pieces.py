"""SentencePiece over our own tokens, so that every piece belongs to exactly one token."""

import io
from collections.abc import Iterable, Sequence

import numpy as np
import sentencepiece

from indexer.arrays import Array
from indexer.text.keys import word_parts
from indexer.text.tokens import RecordCache

PAD, UNKNOWN, START, END = range(4)
_MOST_PIECES_A_WORD = 12
_ENDS_WORD = 1 << 30  # a bit that is set on each word's last piece


def _plain(word: str) -> str:
    return "'s" if word == "'s" else " ".join(word_parts(word[:48].strip() or "¶"))


class Pieces:
    """A SentencePiece model, which turns words into numbered pieces and back."""

    def __init__(self, model: bytes) -> None:
        self.model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        self._words = RecordCache(self._encode_word)

    @classmethod
    def learn(cls, word_counts: Iterable[tuple[str, int]], size: int) -> "Pieces":
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(f"{_plain(word)}\t{count}" for word, count in word_counts),
            input_format="tsv",
            model_writer=model,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,
            byte_fallback=True,
            character_coverage=0.9998,
            normalization_rule_name="identity",
            pad_id=PAD,
            unk_id=UNKNOWN,
            bos_id=START,
            eos_id=END,
            minloglevel=2,
        )
        return cls(model.getvalue())

    def __len__(self) -> int:
        return int(self._processor.get_piece_size())

    def encode(self, words: Sequence[str]) -> tuple[Array, Array]:
        """All the words' pieces, and the bounds of each word among them."""
        marked = np.frombuffer(b"".join(map(self._words.__getitem__, words)), np.int32)
        return marked & (_ENDS_WORD - 1), np.append(0, np.flatnonzero(marked >= _ENDS_WORD) + 1)

    def decode(self, phrases: Sequence[Sequence[int]]) -> list[str]:
        return [self._processor.decode(list(ids)).replace(" 's", "'s") for ids in phrases]

    def _encode_word(self, word: str) -> bytes:
        pieces = self._processor.encode(_plain(word))[:_MOST_PIECES_A_WORD] or [UNKNOWN]
        pieces[-1] |= _ENDS_WORD
        return np.array(pieces, np.int32).tobytes()
