"""A small network in NumPy, so that the fast method starts without torch."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array

_BLOCK = 512


@dataclass(frozen=True)
class Mlp:
    layers: tuple[tuple[Array, Array], ...]

    def logits(self, features: Array) -> Array:
        """features has a row for each feature and a column for each phrase."""
        size = features.shape[1]
        logits = np.empty(size + _BLOCK, np.float32)
        # Blocks of one shape stay in the cache, and round alike whatever the batch.
        for start in range(0, size, _BLOCK):
            values = features[:, start : start + _BLOCK]
            if values.shape[1] < _BLOCK:
                values = np.pad(values, ((0, 0), (0, _BLOCK - values.shape[1])))
            for weight, bias in self.layers[:-1]:
                values = weight @ values
                values += bias[:, None]
                np.maximum(values, 0, out=values)
            weight, bias = self.layers[-1]
            logits[start : start + _BLOCK] = weight[0] @ values + bias[0]
        return logits[:size]

    def to_arrays(self, name: str) -> dict[str, Array]:
        return {
            f"{name}.{number}.{part}": array
            for number, layer in enumerate(self.layers)
            for part, array in zip(("weight", "bias"), layer, strict=True)
        }

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Array], name: str) -> "Mlp":
        layers = [f"{name}.{n}" for n in range(len(stored)) if f"{name}.{n}.bias" in stored]
        return cls(tuple((stored[f"{layer}.weight"], stored[f"{layer}.bias"]) for layer in layers))
