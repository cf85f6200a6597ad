"""Stage 1 of Misawa et al.: an encoder and a GRU decoder with attention and copying.

The encoder also scores the text's own candidates, which teaches it where phrases begin and end.
"""

from dataclasses import dataclass
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn import functional

from indexer.neural.config import GeneratorConfig
from indexer.neural.layers import ENCODER_LAYERS
from indexer.neural.pieces import PAD
from indexer.neural.source import TOKEN_FEATURES, SourceBatch

IMPOSSIBLE = -1e4
_SPAN_WIDTH = 96
_FEATURE_SIZES = tuple(TOKEN_FEATURES.values())


@dataclass(frozen=True)
class Memory:
    """Encoded documents, as the decoder consults them.

    states has a vector for each piece, and pooled one for each document: its dense vector.
    padding is added to logits over the pieces, to rule out those past a document's end.
    """

    pieces: Tensor
    states: Tensor
    pooled: Tensor
    padding: Tensor

    def of_documents(self, rows: Tensor) -> "Memory":
        return Memory(*(part.index_select(0, rows) for part in vars(self).values()))


class Generator(nn.Module):
    """An encoder-decoder that spells keyphrases piece by piece.

    It can write the pieces of its output vocabulary, which are those common in keyphrases, and
    copy any piece from the text.
    """

    output_vocabulary: Tensor

    def __init__(self, config: GeneratorConfig) -> None:
        super().__init__()
        self.config = config
        width = config.width
        self.register_buffer("output_vocabulary", torch.arange(config.output_vocabulary))
        self.embedding = nn.Embedding(config.pieces, width, sparse=True)
        self.feature_embedding = nn.Parameter(0.1 * torch.randn(sum(_FEATURE_SIZES), width))
        self.layers = ENCODER_LAYERS[config.encoder](width)
        self.norm = nn.LayerNorm(width)
        self.salience = nn.Linear(width, 1)
        self.span_ends = nn.Linear(width, 2 * _SPAN_WIDTH)
        self.span_size = nn.Embedding(9, _SPAN_WIDTH)
        self.span_score = nn.Linear(_SPAN_WIDTH, 1)
        self.first_state = nn.Linear(width, width)
        self.read = nn.Linear(width, width)
        self.gru = nn.GRUCell(width, width)
        self.attend = nn.Linear(width, width)
        self.combine = nn.Linear(3 * width, 4 * width)
        self.write_query = nn.Linear(2 * width, width)
        self.copy_query = nn.Linear(2 * width, width)
        self.copy_bonus = nn.Linear(2 * width, 3)
        self.write_bias = nn.Parameter(torch.zeros(config.output_vocabulary))
        nn.init.normal_(self.embedding.weight, std=0.5)
        nn.init.normal_(self.span_size.weight, std=0.1)
        nn.init.constant_(self.span_score.bias, -4.0)

    def encode(self, batch: SourceBatch, embedded: Tensor | None = None) -> Memory:
        """Training gives embedded, the pieces' vectors, since it hides some of the pieces."""
        is_real = batch.pieces != PAD
        is_real[:, 0] = True
        offsets = batch.features.new_tensor([0, *accumulate(_FEATURE_SIZES[:-1])])
        marks = self.feature_embedding.new_zeros(*is_real.shape, sum(_FEATURE_SIZES))
        marked = marks.scatter_(2, batch.features + offsets, 1.0) @ self.feature_embedding
        states = marked + (self.embedding(batch.pieces) if embedded is None else embedded)
        for layer in self.layers:
            states = layer(states, is_real)
        states = self.norm(states)
        padding = (~is_real[:, None]).to(states.dtype) * IMPOSSIBLE
        weights = (self.salience(states).transpose(1, 2) + padding).softmax(-1)
        return Memory(batch.pieces, states, weights @ states, padding)

    def score_candidates(self, batch: SourceBatch, memory: Memory) -> Tensor:
        """A logit for each key of the batch, pooled over its occurrences."""
        first, last, size, key = batch.spans.unbind(1)
        ends = self.span_ends(memory.states).view(-1, _SPAN_WIDTH)
        opening = ends.index_select(0, 2 * first)
        closing = ends.index_select(0, 2 * last + 1)
        hidden = (opening + closing + self.span_size(size)).relu()
        odds = self.span_score(hidden)[:, 0].float().clamp(-25, 15).exp()
        return torch.log(odds.new_zeros(batch.key_count).index_add(0, key, odds))

    def initial_state(self, memory: Memory) -> Tensor:
        return torch.tanh(self.first_state(memory.pooled))

    def locate(self, memory: Memory, last: Tensor, before: Tensor) -> tuple[Tensor, Tensor]:
        """Where the last piece stands in the text, and where the last two do."""
        one = memory.pieces[:, None] == last[..., None]
        two = one & (memory.pieces.roll(1, 1)[:, None] == before[..., None])
        return one.to(memory.states.dtype), two.to(memory.states.dtype)

    def decoder_input(
        self, memory: Memory, embedded: Tensor, places: tuple[Tensor, Tensor]
    ) -> Tensor:
        """The last piece's vector, plus the encoder's states where the text has that piece."""
        weights = places[0] + 8 * places[1]
        weights = weights / (weights.sum(-1, keepdim=True) + 1e-3)
        return torch.add(embedded, self.read(weights @ memory.states))

    def logits(
        self,
        memory: Memory,
        state: Tensor,
        places: tuple[Tensor, Tensor],
        output_vectors: Tensor,
        wanted: tuple[Tensor, ...],
    ) -> Tensor:
        """The next piece's logits, for the wanted states.

        They belong to one softmax: first the output vocabulary, then the text's positions.
        """
        scale = state.shape[-1] ** -0.5
        keys = memory.states.transpose(1, 2)
        attention = torch.baddbmm(memory.padding, self.attend(state) * scale, keys).softmax(-1)
        seen = torch.cat([state, attention @ memory.states, memory.pooled.expand_as(state)], -1)
        hidden = functional.glu(self.combine(seen))
        query = self.write_query(hidden[wanted]) * (2 * scale)
        write = functional.linear(query, output_vectors, self.write_bias)
        base, after_one, after_two = (4 * self.copy_bonus(hidden)).split(1, -1)
        bonus = (after_one * places[0] + after_two * places[1]).roll(1, -1) + base + memory.padding
        copy = torch.baddbmm(bonus, self.copy_query(hidden) * (2 * scale), keys)
        return torch.cat([write, copy[wanted]], -1)
