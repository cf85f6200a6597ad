"""Run the generator over a batch of documents."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch

from indexer.arrays import Array, best_first
from indexer.corpus.analysis import DECODER_PROBABILITY, LEAST_SPAN_LOGIT, SPAN_LOGIT
from indexer.corpus.vectors import owners
from indexer.neural.beam import Hypothesis, beam_search
from indexer.neural.config import NARROW, WIDE, Beam
from indexer.neural.device import best_device, compute_type, halving_when_out_of_memory
from indexer.neural.encoding import Encoding, Opinion
from indexer.neural.generator import Generator
from indexer.neural.pieces import Pieces
from indexer.neural.source import Source, SourceBatch, read_sources
from indexer.text.batch import phrase_keys
from indexer.text.candidates import Candidates, identities

_SPANS_A_DOCUMENT = 24
_PIECES_A_PASS = {"cpu": 6000, "cuda": 60_000}
_REMEMBERED_PHRASES = 200_000


class _Output(NamedTuple):
    """The generator's output for one document. span_logits goes with its source's keys."""

    hypotheses: list[Hypothesis]
    span_logits: Array
    dense: Array


class Generation:
    """A trained generator as an Encoder: it scores the text's spans and decodes phrases."""

    def __init__(self, load_generator: Callable[[], Generator], pieces: Pieces) -> None:
        self._load_generator = load_generator
        self._move_to(best_device())
        self._pieces = pieces
        self._keys: dict[tuple[int, ...], int] = {}

    def encode(self, candidates: Candidates, wide: bool) -> Encoding:
        if best_device() != self._device:  # as in a forked child that has taken a GPU
            self._move_to(best_device())
        sources = read_sources(candidates, self._pieces)
        outputs = self._run_in_groups(sources, WIDE if wide else NARROW)
        opinions = {
            DECODER_PROBABILITY: self._decoded_phrases(outputs, candidates.tokens.language.code),
            SPAN_LOGIT: _best_spans(sources, outputs),
        }
        return Encoding(opinions, [output.dense for output in outputs])

    def _move_to(self, device: torch.device) -> None:
        """Loads the weights anew, since the last device may have rounded them."""
        self._generator = self._load_generator().to(device, compute_type(device)).eval()
        self._device = device

    def _run_in_groups(self, sources: Sequence[Source], beam: Beam) -> list[_Output]:
        """Only documents of one padded length run together, so none affects another's result."""

        def padded_length(row: int) -> int:
            return sources[row].padded_length

        outputs: dict[int, _Output] = {}
        run = partial(self._run, beam=beam)
        for length, alike in groupby(sorted(range(len(sources)), key=padded_length), padded_length):
            rows = list(alike)
            size = max(1, _PIECES_A_PASS[self._device.type] // length)
            for start in range(0, len(rows), size):
                group = rows[start : start + size]
                found = halving_when_out_of_memory(run, [sources[row] for row in group])
                outputs.update(zip(group, found, strict=True))
        return [outputs[row] for row in range(len(sources))]

    @torch.inference_mode()
    def _run(self, sources: Sequence[Source], beam: Beam) -> list[_Output]:
        batch = SourceBatch.join(sources, self._device)
        memory = self._generator.encode(batch)
        logits = self._generator.score_candidates(batch, memory).cpu().numpy()
        starts = np.cumsum([len(source.keys) for source in sources[:-1]], dtype=int)
        pooled = memory.pooled[:, 0].float()
        dense = (127 * pooled / pooled.abs().amax(1, keepdim=True)).round().to(torch.int8)
        hypotheses = beam_search(self._generator, memory, beam)
        return list(map(_Output, hypotheses, np.split(logits, starts), dense.cpu().numpy()))

    def _decoded_phrases(self, outputs: Sequence[_Output], language: str) -> Opinion:
        document = owners([output.hypotheses for output in outputs])
        hypotheses = [hypothesis for output in outputs for hypothesis in output.hypotheses]
        keys = self._keys_of([pieces for pieces, _ in hypotheses], language)
        probabilities = np.array([probability for _, probability in hypotheses])
        return Opinion(identities(document, keys), probabilities)

    def _keys_of(self, phrases: list[tuple[int, ...]], language: str) -> Array:
        if len(self._keys) > _REMEMBERED_PHRASES:
            self._keys = {}
        known = self._keys
        new = list({phrase for phrase in phrases if phrase not in known})
        keys = phrase_keys(self._pieces.decode(new), language)
        known.update(zip(new, keys.tolist(), strict=True))
        return np.array([known[phrase] for phrase in phrases], np.int64)


def _best_spans(sources: Sequence[Source], outputs: Sequence[_Output]) -> Opinion:
    keys = [source.keys for source in sources]
    document = owners(keys)
    logits = np.concatenate([output.span_logits for output in outputs])
    logits = np.maximum(logits - LEAST_SPAN_LOGIT, 0)
    best = best_first(document, logits, _SPANS_A_DOCUMENT)
    return Opinion(identities(document[best], np.concatenate(keys)[best]), logits[best])
