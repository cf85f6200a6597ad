"""Batched beam search that drops a prefix as soon as it is too unlikely to matter."""

import torch

from indexer.neural.config import LONGEST_PHRASE, Beam
from indexer.neural.generator import Generator, Memory
from indexer.neural.pieces import END, START

# A finished phrase: its pieces, and its probability.
Hypothesis = tuple[tuple[int, ...], float]
# The decoder looks at the last two pieces, so every history opens with two STARTs.
_OPENING = 2


def beam_search(generator: Generator, memory: Memory, beam: Beam) -> list[list[Hypothesis]]:
    """Every phrase that the search finishes, for each document."""
    documents = len(memory.pieces)
    vocabulary = generator.output_vocabulary
    output_vectors = generator.embedding(vocabulary)
    end_slot = int(torch.searchsorted(vocabulary, END))
    slot, piece_in_slot = _slots(vocabulary, memory.pieces)

    finished: list[list[Hypothesis]] = [[] for _ in range(documents)]
    # The tensors below have a row for each document that is still being searched, named by owner,
    # and a column for each of its prefixes.
    owner = torch.arange(documents, device=slot.device)
    state = generator.initial_state(memory)
    history = slot.new_full((documents, 1, _OPENING), START)
    probability = torch.ones(documents, 1, device=slot.device)
    for step in range(LONGEST_PHRASE + 1):
        last = history[..., -1]
        places = generator.locate(memory, last, history[..., -2])
        inputs = generator.decoder_input(memory, generator.embedding(last), places)
        state = generator.gru(inputs.flatten(0, 1), state.flatten(0, 1)).view_as(inputs)
        row, prefix = (probability > 0).nonzero().unbind(1)
        logits = generator.logits(memory, state, places, output_vectors, (row, prefix))
        outcomes = logits.softmax(-1, dtype=torch.float32)
        copied = outcomes[:, len(vocabulary) :].clone()
        outcomes[:, len(vocabulary) :] = 0
        outcomes.scatter_add_(1, slot[row], copied).mul_(probability[row, prefix, None])
        if step:
            ends = (outcomes[:, end_slot] >= beam.least_probability / 2).nonzero()[:, 0]
            ended_in = owner[row[ends]].tolist()
            phrases = history[row[ends], prefix[ends], _OPENING:].tolist()
            chances = outcomes[ends, end_slot].tolist()
            for document, pieces, chance in zip(ended_in, phrases, chances, strict=True):
                finished[document].append((tuple(pieces), chance))
        outcomes[:, end_slot] = 0

        source, choice = _above(outcomes, beam.least_probability)
        if not len(source):
            break
        chance = outcomes[source, choice]
        # Sort by document, and likeliest first within each: a chance is never more than 1.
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
            owner = owner[rows]
            slot = slot[rows]
            piece_in_slot = piece_in_slot[rows]
            memory = memory.of_documents(rows)
    return finished


def _slots(vocabulary: torch.Tensor, text: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The slot of each position in the text, and the piece in each slot.

    Writing a piece and copying it from any position are one outcome, so they share one slot: the
    piece's place in the vocabulary, or else, after the vocabulary, its first place in the text.
    """
    in_vocabulary = torch.searchsorted(vocabulary, text).clamp(max=len(vocabulary) - 1)
    first_place = (text[:, :, None] == text[:, None]).max(2).indices
    is_writable = vocabulary[in_vocabulary] == text
    slot = torch.where(is_writable, in_vocabulary, len(vocabulary) + first_place)
    return slot, torch.cat([vocabulary.expand(len(text), -1), text], 1)


def _above(values: torch.Tensor, least: float) -> tuple[torch.Tensor, torch.Tensor]:
    """(values >= least).nonzero(), looking only inside the few blocks that hold any."""
    block = 16 if values.shape[1] % 16 == 0 else 1
    blocks = values.view(-1, block)
    hits = (blocks @ blocks.new_ones(block) >= least).nonzero()[:, 0]
    hit, within = (blocks[hits] >= least).nonzero().unbind(1)
    flat = hits[hit] * block + within
    return flat // values.shape[1], flat % values.shape[1]
