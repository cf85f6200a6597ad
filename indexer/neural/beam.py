"""Batched beam search that drops a prefix as soon as it is too unlikely to matter."""

from dataclasses import dataclass

import torch

from indexer.neural.generator import Generator, Memory
from indexer.neural.pieces import END, START

_LONGEST = 9


@dataclass(frozen=True)
class Beam:
    width: int
    least_probability: float


NARROW = Beam(12, 0.004)
WIDE = Beam(64, 0.0002)


def beam_search(
    generator: Generator, memory: Memory, beam: Beam
) -> list[list[tuple[tuple[int, ...], float]]]:
    """For each document, every finished phrase as (pieces, probability)."""
    documents = len(memory.pieces)
    spoken_count = len(generator.spoken)
    spoken = generator.embedding(generator.spoken)
    end_slot = int(torch.searchsorted(generator.spoken, END))
    # Writing a piece and copying it from any position are one outcome, with one slot.
    slot = torch.searchsorted(generator.spoken, memory.pieces).clamp(max=spoken_count - 1)
    first_place = (memory.pieces[:, :, None] == memory.pieces[:, None]).max(2).indices
    slot = torch.where(generator.spoken[slot] == memory.pieces, slot, spoken_count + first_place)
    piece_in_slot = torch.cat([generator.spoken.expand(documents, -1), memory.pieces], 1)

    finished: list[list[tuple[tuple[int, ...], float]]] = [[] for _ in range(documents)]
    owner = torch.arange(documents, device=slot.device)
    state = generator.initial_state(memory)
    history = slot.new_full((documents, 1, 2), START)
    probability = torch.ones(documents, 1, device=slot.device)
    for step in range(_LONGEST + 1):
        last = history[..., -1]
        places = generator.locate(memory, last, history[..., -2])
        inputs = generator.decoder_input(memory, generator.embedding(last), places)
        state = generator.gru(inputs.flatten(0, 1), state.flatten(0, 1)).view_as(inputs)
        row, prefix = (probability > 0).nonzero().unbind(1)
        logits = generator.logits(memory, state, places, spoken, (row, prefix))
        outcomes = logits.softmax(-1, dtype=torch.float32)
        copied = outcomes[:, spoken_count:].clone()
        outcomes[:, spoken_count:] = 0
        outcomes.scatter_add_(1, slot[row], copied).mul_(probability[row, prefix, None])
        if step:
            ends = (outcomes[:, end_slot] >= beam.least_probability / 2).nonzero()[:, 0]
            found = owner[row[ends]], history[row[ends], prefix[ends], 2:], outcomes[ends, end_slot]
            for document, pieces, chance in zip(*(part.tolist() for part in found), strict=True):
                finished[document].append((tuple(pieces), chance))
        outcomes[:, end_slot] = 0

        source, choice = _above(outcomes, beam.least_probability)
        if not len(source):
            break
        chance = outcomes[source, choice]
        order = torch.argsort(2 * row[source] - chance.double(), stable=True)
        rows, new_row, counts = row[source[order]].unique_consecutive(True, True)
        rank = torch.arange(len(order), device=slot.device) - (counts.cumsum(0) - counts)[new_row]
        kept = rank < beam.width
        table = slot.new_full((len(rows), min(beam.width, int(counts.max()))), -1)
        table[new_row[kept], rank[kept]] = order[kept]
        parent = row[source[table]], prefix[source[table]]
        probability = chance[table] * (table >= 0)
        state = state[parent]
        piece = piece_in_slot[parent[0], choice[table]]
        history = torch.cat([history[parent], piece[..., None]], -1)
        if len(rows) < len(owner):
            owner, slot, piece_in_slot = owner[rows], slot[rows], piece_in_slot[rows]
            memory = memory.of_documents(rows)
    return finished


def _above(values: torch.Tensor, least: float) -> tuple[torch.Tensor, torch.Tensor]:
    """(values >= least).nonzero(), looking only inside the few blocks that hold any."""
    block = 16 if values.shape[1] % 16 == 0 else 1
    blocks = values.view(-1, block)
    hits = (blocks @ blocks.new_ones(block) >= least).nonzero()[:, 0]
    hit, within = (blocks[hits] >= least).nonzero().unbind(1)
    flat = hits[hit] * block + within
    return flat // values.shape[1], flat % values.shape[1]
