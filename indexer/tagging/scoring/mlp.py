"""A small network in NumPy, so that the fast method starts without torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from indexer.arrays import Array
from indexer.tagging.scoring.table import FeatureTable

_BLOCK = 512


class Layer(NamedTuple):
    """A linear layer. weight has a row for each output."""

    weight: Array
    bias: Array


@dataclass(frozen=True)
class Mlp:
    """Linear layers with ReLU between them, from the named features to one logit."""

    features: tuple[str, ...]
    layers: tuple[Layer, ...]

    def logits(self, table: FeatureTable) -> Array:
        inputs = table.select(self.features)
        phrases = inputs.shape[1]
        logits = np.empty(phrases + _BLOCK, np.float32)
        *hidden, last = self.layers
        # Blocks of one shape stay in the cache, and round alike whatever the batch.
        for start in range(0, phrases, _BLOCK):
            values = inputs[:, start : start + _BLOCK]
            if values.shape[1] < _BLOCK:
                values = np.pad(values, ((0, 0), (0, _BLOCK - values.shape[1])))
            for weight, bias in hidden:
                values = weight @ values
                values += bias[:, None]
                np.maximum(values, 0, out=values)
            logits[start : start + _BLOCK] = last.weight[0] @ values + last.bias[0]
        return logits[:phrases]

    def to_arrays(self, name: str) -> dict[str, Array]:
        return {
            f"{name}.{number}.{part}": array
            for number, layer in enumerate(self.layers)
            for part, array in layer._asdict().items()
        }

    @classmethod
    def from_arrays(
        cls, stored: Mapping[str, Array], name: str, features: tuple[str, ...]
    ) -> "Mlp":
        layers: list[Layer] = []
        while f"{name}.{len(layers)}.weight" in stored:
            prefix = f"{name}.{len(layers)}"
            layers.append(Layer(stored[f"{prefix}.weight"], stored[f"{prefix}.bias"]))
        return cls(features, tuple(layers))
