"""Documents as the generator's training examples, and its loss on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from indexer.arrays import Array, find, group_bounds
from indexer.neural.generator import IMPOSSIBLE, Generator
from indexer.neural.pieces import END, PAD, START, UNKNOWN, Pieces
from indexer.neural.source import SHAPE_COLUMN, Source, SourceBatch, read_sources
from indexer.text.batch import TokenBatch
from indexer.text.document import Document
from indexer.text.tokens import Kind
from indexer.training.gold import labelled_batches

LONGEST_PHRASE = 9
_MOST_TARGET_PIECES = 48
_HIDDEN_PIECE_SHARE = 0.06
_CASELESS_SHARE = 0.15


@dataclass(frozen=True, slots=True)
class Example:
    """targets holds the keyphrases' pieces, each phrase followed by END."""

    source: Source
    is_keyword: Array
    targets: Array


def make_examples(documents: Sequence[Document], language: str, pieces: Pieces) -> list[Example]:
    examples = []
    for candidates, gold in labelled_batches(documents, language):
        phrases = TokenBatch.from_phrases(gold.text, language)
        is_word = phrases.kind >= Kind.STOP
        words = phrases.words(0, len(phrases))
        ids, word_bounds = pieces.encode([words[at] for at in np.flatnonzero(is_word)])
        phrase_bounds = word_bounds[group_bounds(phrases.document[is_word], len(gold.text))]
        gold_bounds = group_bounds(gold.document, len(candidates.tokens.documents))
        for at, source in enumerate(read_sources(candidates, pieces)):
            rows = np.arange(gold_bounds[at], gold_bounds[at + 1])
            in_text = find(source.keys, gold.key[rows])
            targets: list[int] = []
            for row, index in zip(rows, in_text, strict=True):
                phrase = ids[phrase_bounds[row] : phrase_bounds[row + 1]]
                if index >= 0:  # the text's own spelling can be copied
                    first, last = source.spans[np.searchsorted(source.spans[:, 3], index), :2]
                    phrase = source.pieces[first : last + 1]
                fits = len(targets) + len(phrase) < _MOST_TARGET_PIECES
                if 0 < len(phrase) <= LONGEST_PHRASE and fits:
                    targets += [*phrase.tolist(), END]
            if targets and len(source.keys):
                is_keyword = np.zeros(len(source.keys), bool)
                is_keyword[in_text[in_text >= 0]] = True
                examples.append(Example(source, is_keyword, np.array(targets, np.int32)))
    return examples


def generator_loss(generator: Generator, examples: Sequence[Example]) -> torch.Tensor:
    """The decoder's and the candidate scores' losses, for each document."""
    device = generator.spoken.device
    batch = SourceBatch.join([example.source for example in examples], device)
    padded = [torch.from_numpy(example.targets) for example in examples]
    targets = torch.nn.utils.rnn.pad_sequence(padded, True).long().to(device)
    last = targets.roll(1, 1)
    last[:, 0] = END
    last = last.masked_fill(last == END, START)
    before = last.roll(1, 1).masked_fill(last == START, START)

    shown, shown_last = batch.pieces, last
    if generator.training:
        shown, shown_last = _disturb(batch, last)
    wanted = [shown.flatten(), shown_last.flatten(), generator.spoken]
    vectors = generator.embedding(torch.cat(wanted)).to(_autocast_type(device))
    text, written, spoken = vectors.split([len(ids) for ids in wanted])

    memory = generator.encode(batch, text.unflatten(0, shown.shape))
    places = generator.locate(memory, last, before)
    inputs = generator.decoder_input(memory, written.unflatten(0, last.shape), places)
    states = _run_decoder(generator, inputs, generator.initial_state(memory), last, targets)
    at = (targets != PAD).nonzero().unbind(1)
    logits = generator.logits(memory, states, places, spoken, at).float()
    owner, wanted_piece = at[0], targets[at]
    slot = torch.searchsorted(generator.spoken, wanted_piece).clamp(max=len(spoken) - 1)[:, None]
    is_right = torch.cat([generator.spoken[slot], batch.pieces[owner]], 1) == wanted_piece[:, None]
    options = torch.cat([logits.gather(1, slot), logits[:, len(spoken) :]], 1)
    surprise = logits.logsumexp(1) - options.masked_fill(~is_right, IMPOSSIBLE).logsumexp(1)
    is_keyword = torch.from_numpy(np.concatenate([example.is_keyword for example in examples]))
    candidates = functional.binary_cross_entropy_with_logits(
        generator.score_candidates(batch, memory), is_keyword.float().to(device), reduction="sum"
    )
    return torch.stack([(surprise * is_right.any(1)).sum(), candidates]) / len(examples)


def _autocast_type(device: torch.device) -> torch.dtype:
    is_on = torch.is_autocast_enabled(device.type)
    return torch.get_autocast_dtype(device.type) if is_on else torch.float32


def _disturb(batch: SourceBatch, last: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Hide some of a document's pieces everywhere, as if new, and some documents' capitals."""
    device = last.device
    is_hidden = torch.rand(len(last), 1024, device=device) < _HIDDEN_PIECE_SHARE
    batch.features[torch.rand(len(last), device=device) < _CASELESS_SHARE, :, SHAPE_COLUMN] = 0
    text, written = (
        ids.masked_fill(is_hidden.gather(1, ids % 1024) & (ids > END), UNKNOWN)
        for ids in (batch.pieces, last)
    )
    return text, written


def _run_decoder(
    generator: Generator,
    inputs: torch.Tensor,
    initial: torch.Tensor,
    last: torch.Tensor,
    targets: torch.Tensor,
) -> torch.Tensor:
    """Step all phrases together; each starts afresh from its document's initial state."""
    is_target, starts = (targets != PAD).flatten(), (last == START).flatten()
    continues = (is_target & ~starts).roll(-1)
    rows = (starts & is_target).nonzero()[:, 0]
    steps, survivors = [], []
    while len(rows):
        steps.append(rows)
        survivors.append(continues[rows].nonzero()[:, 0])
        rows = rows[survivors[-1]] + 1
    order = torch.cat(steps)
    by_step = inputs.flatten(0, 1).index_select(0, order).split([len(rows) for rows in steps])
    state, states = initial[steps[0] // targets.shape[1], 0], []
    for step_input, going in zip(by_step, survivors, strict=True):
        states.append(generator.gru(step_input, state).to(inputs.dtype))
        state = states[-1].index_select(0, going)
    flat = inputs.new_zeros(len(is_target), inputs.shape[-1])
    return flat.index_copy(0, order, torch.cat(states)).view_as(inputs)
