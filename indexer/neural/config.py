"""The networks' settings that other code reads too. Importing this does not import torch."""

from dataclasses import dataclass
from typing import Literal

EncoderKind = Literal["conv", "gru"]

# Misawa et al. rerank this many of the generator's phrases.
PUBLISHED_SHORTLIST = 20
# The most pieces in a phrase that the decoder writes, or is trained to write.
LONGEST_PHRASE = 9


@dataclass(frozen=True)
class GeneratorConfig:
    """A generator's shape. It reads all the pieces, and can write output_vocabulary of them."""

    pieces: int
    output_vocabulary: int
    width: int
    encoder: EncoderKind


@dataclass(frozen=True)
class Beam:
    """How many prefixes a beam search keeps for a document, and how likely each must be."""

    width: int
    least_probability: float


NARROW = Beam(12, 0.004)
WIDE = Beam(64, 0.0002)
