"""Documents as the generator's training examples, and its loss on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from indexer.arrays import Array, find, group_bounds
from indexer.neural.config import LONGEST_PHRASE
from indexer.neural.generator import IMPOSSIBLE, Generator
from indexer.neural.pieces import END, PAD, START, UNKNOWN, Pieces
from indexer.neural.source import FEATURE_COLUMN, Source, SourceBatch, SpanColumn, read_sources
from indexer.text.batch import TokenBatch
from indexer.text.document import Document
from indexer.text.tokens import Kind
from indexer.training.gold import labelled_batches

_MOST_TARGET_PIECES = 48
_HIDDEN_PIECE_SHARE = 0.06
_CASELESS_SHARE = 0.15


@dataclass(frozen=True, slots=True)
class Example:
    """One document for the generator to learn from.

    is_label goes with the source's keys. targets holds the labels' pieces, with END after each.
    """

    source: Source
    is_label: Array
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
                    phrase = _first_spelling(source, index)
                fits = len(targets) + len(phrase) < _MOST_TARGET_PIECES
                if 0 < len(phrase) <= LONGEST_PHRASE and fits:
                    targets += [*phrase.tolist(), END]
            if targets and len(source.keys):
                is_label = np.zeros(len(source.keys), bool)
                is_label[in_text[in_text >= 0]] = True
                examples.append(Example(source, is_label, np.array(targets, np.int32)))
    return examples


def _first_spelling(source: Source, candidate: int) -> Array:
    span = source.spans[np.searchsorted(source.spans[:, SpanColumn.CANDIDATE], candidate)]
    return source.pieces[span[SpanColumn.FIRST_PIECE] : span[SpanColumn.LAST_PIECE] + 1]


def generator_loss(generator: Generator, examples: Sequence[Example]) -> torch.Tensor:
    """The decoder's loss and the span scores' loss, each as a mean over the documents."""
    vocabulary = generator.output_vocabulary
    device = vocabulary.device
    batch = SourceBatch.join([example.source for example in examples], device)
    padded = [torch.from_numpy(example.targets) for example in examples]
    targets = torch.nn.utils.rnn.pad_sequence(padded, True).long().to(device)
    last = targets.roll(1, 1)
    last[:, 0] = END
    last = last.masked_fill(last == END, START)
    before = last.roll(1, 1).masked_fill(last == START, START)

    shown = batch.pieces
    shown_last = last
    if generator.training:
        shown, shown_last = _disturb(batch, last)
    wanted = [shown.flatten(), shown_last.flatten(), vocabulary]
    vectors = generator.embedding(torch.cat(wanted)).to(_autocast_type(device))
    text, decoded, output_vectors = vectors.split([len(ids) for ids in wanted])

    memory = generator.encode(batch, text.unflatten(0, shown.shape))
    places = generator.locate(memory, last, before)
    inputs = generator.decoder_input(memory, decoded.unflatten(0, last.shape), places)
    states = _run_decoder(generator, inputs, generator.initial_state(memory), last, targets)
    at = (targets != PAD).nonzero().unbind(1)
    logits = generator.logits(memory, states, places, output_vectors, at).float()
    owner = at[0]
    wanted_piece = targets[at]
    slot = torch.searchsorted(vocabulary, wanted_piece).clamp(max=len(output_vectors) - 1)[:, None]
    is_right = torch.cat([vocabulary[slot], batch.pieces[owner]], 1) == wanted_piece[:, None]
    options = torch.cat([logits.gather(1, slot), logits[:, len(output_vectors) :]], 1)
    surprise = logits.logsumexp(1) - options.masked_fill(~is_right, IMPOSSIBLE).logsumexp(1)
    is_label = torch.from_numpy(np.concatenate([example.is_label for example in examples]))
    candidates = functional.binary_cross_entropy_with_logits(
        generator.score_candidates(batch, memory), is_label.float().to(device), reduction="sum"
    )
    return torch.stack([(surprise * is_right.any(1)).sum(), candidates]) / len(examples)


def _autocast_type(device: torch.device) -> torch.dtype:
    is_on = torch.is_autocast_enabled(device.type)
    return torch.get_autocast_dtype(device.type) if is_on else torch.float32


def _disturb(batch: SourceBatch, last: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Hide some of a document's pieces everywhere, as if new, and some documents' capitals."""
    device = last.device
    is_hidden = torch.rand(len(last), 1024, device=device) < _HIDDEN_PIECE_SHARE
    is_caseless = torch.rand(len(last), device=device) < _CASELESS_SHARE
    batch.features[is_caseless, :, FEATURE_COLUMN["shape"]] = 0
    text, decoded = (
        ids.masked_fill(is_hidden.gather(1, ids % 1024) & (ids > END), UNKNOWN)
        for ids in (batch.pieces, last)
    )
    return text, decoded


def _run_decoder(
    generator: Generator,
    inputs: torch.Tensor,
    initial: torch.Tensor,
    last: torch.Tensor,
    targets: torch.Tensor,
) -> torch.Tensor:
    """Step all phrases together; each starts afresh from its document's initial state."""
    is_target = (targets != PAD).flatten()
    starts = (last == START).flatten()
    continues = (is_target & ~starts).roll(-1)
    rows = (starts & is_target).nonzero()[:, 0]
    steps = []
    survivors = []
    while len(rows):
        steps.append(rows)
        survivors.append(continues[rows].nonzero()[:, 0])
        rows = rows[survivors[-1]] + 1
    order = torch.cat(steps)
    by_step = inputs.flatten(0, 1).index_select(0, order).split([len(rows) for rows in steps])
    state = initial[steps[0] // targets.shape[1], 0]
    states = []
    for step_input, going in zip(by_step, survivors, strict=True):
        states.append(generator.gru(step_input, state).to(inputs.dtype))
        state = states[-1].index_select(0, going)
    flat = inputs.new_zeros(len(is_target), inputs.shape[-1])
    return flat.index_copy(0, order, torch.cat(states)).view_as(inputs)
