"""A model's generator and rerankers, to and from plain arrays."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import nn

from indexer.arrays import Array, rank_in_group
from indexer.errors import InputError
from indexer.neural.generation import Generation
from indexer.neural.generator import Generator
from indexer.neural.pieces import Pieces
from indexer.neural.reranker import PHRASE_PIECES, Shortlists, new_reranker

_SMALL = 20_000


class Networks:
    """Large matrices are stored as bytes with a step for each row. Modules are made on demand."""

    def __init__(self, arrays: Mapping[str, Array], config: Mapping[str, Any], pieces: Pieces):
        self.arrays, self.config, self.pieces = dict(arrays), dict(config), pieces
        self._rerankers: dict[str, nn.Module] = {}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Array], description: Mapping[str, Any], pieces: bytes
    ) -> "Networks":
        return cls(arrays, description["generator"], Pieces(pieces))

    def store(self, name: str, module: nn.Module) -> None:
        for key, tensor in module.state_dict().items():
            values = tensor.cpu().contiguous().numpy()
            if values.size > _SMALL and values.ndim == 2:
                steps = np.abs(values).max(1, keepdims=True) / 127 + np.float32(1e-12)
                self.arrays[f"{name}/{key}.steps"] = steps
                values = np.round(values / steps).astype(np.int8)
            self.arrays[f"{name}/{key}"] = values

    def _tensor(self, path: str) -> torch.Tensor:
        return torch.from_numpy(self.arrays[path] * self.arrays.get(f"{path}.steps", 1))

    def has(self, name: str) -> bool:
        return any(key.startswith(f"{name}/") for key in self.arrays)

    def load_into(self, name: str, module: nn.Module) -> None:
        if not self.has(name):
            raise InputError(f"this model has no {name} reranker")
        keys = module.state_dict()
        module.load_state_dict({key: self._tensor(f"{name}/{key}") for key in keys})

    def generator(self) -> Generator:
        generator = Generator(**self.config)
        self.load_into("generator", generator)
        return generator

    @cached_property
    def generation(self) -> Generation:
        return Generation(self.generator(), self.pieces)

    @cached_property
    def piece_vectors(self) -> torch.Tensor:
        return self._tensor("generator/embedding.weight")

    def shortlists(
        self, document: Array, labels: list[str], features: Array, prior: Array, dense: Array
    ) -> Shortlists:
        """Pad flat rows, sorted by document and then by first-stage rank."""
        rank = rank_in_group(document)
        ids, bounds = self.pieces.encode(labels)
        places = bounds[:-1, None] + np.arange(PHRASE_PIECES)
        pieces = np.where(places < bounds[1:, None], ids.take(places, mode="clip"), 0)

        def padded(rows: Array) -> torch.Tensor:
            table = np.zeros((len(dense), rank.max() + 1, *rows.shape[1:]), rows.dtype)
            table[document, rank] = rows
            return torch.from_numpy(table)

        tables = padded(features.T), padded(prior.astype("f4")), padded(pieces.astype("i8"))
        return Shortlists(*tables, torch.tensor(dense).float())

    @torch.inference_mode()
    def rerank(self, name: str, lists: Shortlists) -> Array:
        """A probability for each real row. Rerankers are small enough to stay on the CPU."""
        if name not in self._rerankers:
            reranker = new_reranker(name, self.config["width"], lists.features.shape[2])
            self.load_into(name, reranker)
            self._rerankers[name] = reranker.eval()
        logits = self._rerankers[name](lists, self.piece_vectors)
        return np.asarray(logits[lists.is_real].sigmoid().numpy())
