"""A model's generator and rerankers, to and from plain arrays."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
import torch
from torch import nn

from indexer.arrays import Array, rank_in_group
from indexer.errors import FormatError, InputError
from indexer.neural.config import GeneratorConfig
from indexer.neural.generation import Generation
from indexer.neural.generator import Generator
from indexer.neural.pieces import PAD, Pieces
from indexer.neural.reranker import PHRASE_PIECES, Shortlists

GENERATOR = "generator"
_LARGEST_EXACT_MATRIX = 20_000


class Networks:
    """The weights of a model's torch modules, each under its own name, and their pieces.

    A large matrix is stored as int8, with a step size for each row. Modules are made on demand.
    """

    def __init__(self, arrays: Mapping[str, Array], config: GeneratorConfig, pieces: Pieces):
        self.arrays = dict(arrays)
        self.config = config
        self.pieces = pieces
        self._rerankers: dict[str, nn.Module] = {}

    def store(self, name: str, module: nn.Module) -> None:
        for key, tensor in module.state_dict().items():
            values = tensor.cpu().contiguous().numpy()
            if values.size > _LARGEST_EXACT_MATRIX and values.ndim == 2:
                steps = np.abs(values).max(1, keepdims=True) / 127 + np.float32(1e-12)
                self.arrays[f"{name}/{key}.steps"] = steps
                values = np.round(values / steps).astype(np.int8)
            self.arrays[f"{name}/{key}"] = values

    def has(self, name: str) -> bool:
        return any(key.startswith(f"{name}/") for key in self.arrays)

    def load_into(self, name: str, module: nn.Module) -> None:
        if not self.has(name):
            raise InputError(f"this model has no {name} network")
        try:
            module.load_state_dict({k: self._tensor(f"{name}/{k}") for k in module.state_dict()})
        except (KeyError, RuntimeError) as error:
            raise FormatError(
                f"the model is damaged: its {name} network does not fit its model.json"
            ) from error

    def generator(self) -> Generator:
        generator = Generator(self.config)
        self.load_into(GENERATOR, generator)
        return generator

    @cached_property
    def generation(self) -> Generation:
        return Generation(self.generator, self.pieces)

    @cached_property
    def piece_vectors(self) -> torch.Tensor:
        return self._tensor(f"{GENERATOR}/embedding.weight")

    def shortlists(
        self, document: Array, phrases: list[str], features: Array, prior: Array, dense: Array
    ) -> Shortlists:
        """Pad a list of phrases, which is sorted by document and then by first-stage rank.

        features has a row for each feature. dense has one for each document of the batch.
        """
        rank = rank_in_group(document)
        ids, bounds = self.pieces.encode(phrases)
        places = bounds[:-1, None] + np.arange(PHRASE_PIECES)
        pieces = np.where(places < bounds[1:, None], ids.take(places, mode="clip"), PAD)

        def padded(rows: Array) -> torch.Tensor:
            table = np.zeros((len(dense), rank.max() + 1, *rows.shape[1:]), rows.dtype)
            table[document, rank] = rows
            return torch.from_numpy(table)

        return Shortlists(
            features=padded(features.T),
            prior=padded(prior.astype(np.float32)),
            pieces=padded(pieces.astype(np.int64)),
            dense=torch.tensor(dense).float(),
        )

    @torch.inference_mode()
    def rerank(self, name: str, new_network: Callable[[], nn.Module], lists: Shortlists) -> Array:
        """A probability for each real phrase. Rerankers are small enough to stay on the CPU."""
        if name not in self._rerankers:
            network = new_network()
            self.load_into(name, network)
            self._rerankers[name] = network.eval()
        logits = self._rerankers[name](lists, self.piece_vectors)
        return np.asarray(logits[lists.is_real].sigmoid().numpy())

    def _tensor(self, path: str) -> torch.Tensor:
        return torch.from_numpy(self.arrays[path] * self.arrays.get(f"{path}.steps", 1))
