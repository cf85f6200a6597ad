"""The English word-class network's weights, and the frequent words that it knows."""

import zlib
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from indexer.arrays import Array

WEIGHTS = Path(__file__).with_name("english_word_classes.safetensors")


@cache
def english_weights() -> dict[str, Array]:
    stored = load_file(WEIGHTS)
    return {n: a.astype(np.float32) if a.dtype == np.float16 else a for n, a in stored.items()}


def is_known_word(word: str) -> bool:
    """Whether it is frequent in English text, as a word or as a name."""
    return zlib.crc32(word.lower().encode()) in _is_common()


@cache
def _is_common() -> dict[int, bool]:
    weights = english_weights()
    return dict(zip(weights["words"].tolist(), weights["is_common"].tolist(), strict=False))
