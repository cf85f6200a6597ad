"""The English word-class network's weights, and the frequent words that it knows."""

import zlib
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from indexer.arrays import Array, find

WEIGHTS = Path(__file__).with_name("english_word_classes.safetensors")


@cache
def english_weights() -> dict[str, Array]:
    stored = load_file(WEIGHTS)
    return {n: a.astype(np.float32) if a.dtype == np.float16 else a for n, a in stored.items()}


def is_known_word(word: str) -> bool:
    """Whether it is frequent in English text, as a word or as a name."""
    return zlib.crc32(word.lower().encode()) in _is_common()


def is_common_word(word: str) -> bool:
    """Whether it is frequent in English text, and usually written in lower case."""
    return _is_common().get(zlib.crc32(word.lower().encode()), False)


def are_common_words(words: Array) -> Array:
    """The same for the "word" column of token records."""
    weights = english_weights()
    return np.asarray(weights["is_common"][find(weights["words"], words)])


@cache
def _is_common() -> dict[int, bool]:
    weights = english_weights()  # is_common has one more row, for unknown words
    return dict(zip(weights["words"].tolist(), weights["is_common"].tolist(), strict=False))
