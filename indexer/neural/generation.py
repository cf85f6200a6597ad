"""Run the generator over a batch of documents."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch

from indexer.arrays import Array, best_first
from indexer.corpus.analysis import LEAST_SPOTTED
from indexer.neural.beam import NARROW, WIDE, beam_search
from indexer.neural.device import best_device, compute_type, halving_when_out_of_memory
from indexer.neural.generator import Generator
from indexer.neural.pieces import Pieces
from indexer.neural.source import Source, SourceBatch, read_sources
from indexer.text.batch import phrase_keys
from indexer.text.candidates import Candidates, identities

_MOST_SPOTTED = 24
_PIECES_A_PASS = {"cpu": 6000, "cuda": 60_000}
_REMEMBERED_PHRASES = 200_000

Reading = tuple[list[tuple[tuple[int, ...], float]], Array, Array]


class Generation:
    def __init__(self, generator: Generator, pieces: Pieces) -> None:
        self._device = best_device()
        self._generator = generator.to(self._device, compute_type(self._device)).eval()
        self._pieces = pieces
        self._keys: dict[tuple[int, ...], int] = {}

    def generate(
        self, candidates: Candidates, wide: bool
    ) -> tuple[dict[str, tuple[Array, Array]], Sequence[Array]]:
        """The decoder's and the encoder's opinions as identities and values; dense vectors."""
        sources = read_sources(candidates, self._pieces)
        phrases, spotted, dense = zip(*self._read_all(sources, wide), strict=True)
        documents = np.arange(len(sources))
        written = [phrase for found in phrases for phrase in found]
        written_in = np.repeat(documents, [len(found) for found in phrases])
        written_keys = self._keys_of([pieces for pieces, _ in written], candidates)
        logits = np.maximum(np.concatenate(spotted) - LEAST_SPOTTED, 0)
        spotted_in = np.repeat(documents, [len(source.keys) for source in sources])
        best = best_first(spotted_in, logits, _MOST_SPOTTED)
        spotted_keys = np.concatenate([source.keys for source in sources])[best]
        return {
            "written": (identities(written_in, written_keys), np.array([p for _, p in written])),
            "spotted": (identities(spotted_in[best], spotted_keys), logits[best]),
        }, dense

    def _read_all(self, sources: Sequence[Source], wide: bool) -> list[Reading]:
        """A document's padding depends on its own length only, and so does its result."""
        readings: dict[int, Reading] = {}
        order = sorted(range(len(sources)), key=lambda at: sources[at].padded_length)
        for length, alike in groupby(order, lambda at: sources[at].padded_length):
            rows, size = list(alike), max(1, _PIECES_A_PASS[self._device.type] // length)
            for start in range(0, len(rows), size):
                group = [sources[at] for at in rows[start : start + size]]
                read = halving_when_out_of_memory(lambda part: self._read(part, wide), group)
                readings.update(zip(rows[start:], read, strict=False))
        return [readings[at] for at in range(len(sources))]

    @torch.inference_mode()
    def _read(self, sources: Sequence[Source], wide: bool) -> list[Reading]:
        batch = SourceBatch.join(sources, self._device)
        memory = self._generator.encode(batch)
        logits = self._generator.score_candidates(batch, memory).cpu().numpy()
        spotted = np.split(
            logits, np.cumsum([len(source.keys) for source in sources[:-1]], dtype=int)
        )
        pooled = memory.pooled[:, 0].float()
        dense = (127 * pooled / pooled.abs().amax(1, keepdim=True)).round().to(torch.int8)
        phrases = beam_search(self._generator, memory, WIDE if wide else NARROW)
        return list(zip(phrases, spotted, dense.cpu().numpy(), strict=True))

    def _keys_of(self, phrases: list[tuple[int, ...]], candidates: Candidates) -> Array:
        if len(self._keys) > _REMEMBERED_PHRASES:
            self._keys = {}
        known = self._keys
        new = list({phrase for phrase in phrases if phrase not in known})
        keys = phrase_keys(self._pieces.decode(new), candidates.tokens.language.code)
        known.update(zip(new, keys.tolist(), strict=True))
        return np.array([known[phrase] for phrase in phrases], np.int64)
