"""The layers of the generator's encoder: convolutions and attention, or the published GRU."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from indexer.neural.config import EncoderKind

_HEAD_WIDTH = 64


class GatedConvolution(nn.Module):
    """A residual layer that mixes each piece with one on either side of it."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Linear(3 * width, 2 * width)

    def forward(self, states: Tensor, is_real: Tensor) -> Tensor:
        # One wide matrix product is much faster on a CPU than conv1d.
        step = self.dilation
        normed = self.norm(states) * is_real[..., None]
        padded = functional.pad(normed, (0, 0, step, step))
        window = torch.cat([padded[:, : -2 * step], normed, padded[:, 2 * step :]], -1)
        return states + functional.glu(self.mix(window))


class SelfAttention(nn.Module):
    """A residual layer of attention, with two heads, over the whole document."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.project = nn.Linear(width, 6 * _HEAD_WIDTH)
        self.output = nn.Linear(2 * _HEAD_WIDTH, width)

    def forward(self, states: Tensor, is_real: Tensor) -> Tensor:
        heads = self.project(self.norm(states)).unflatten(-1, (3, 2, _HEAD_WIDTH))
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        # At these lengths plain products beat the fused CPU kernel.
        padding = (~is_real[:, None, None]).to(query.dtype) * -1e4
        scores = ((query * _HEAD_WIDTH**-0.5) @ key.transpose(2, 3)).add_(padding)
        mixed = scores.softmax(-1) @ value
        return torch.add(states, self.output(mixed.transpose(1, 2).flatten(2)))


class BidirectionalGru(nn.Module):
    """The encoder of Misawa et al."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gru = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)

    def forward(self, states: Tensor, is_real: Tensor) -> Tensor:
        rnn = nn.utils.rnn
        packed = rnn.pack_padded_sequence(states, is_real.sum(1).cpu(), True, enforce_sorted=False)
        read, _ = rnn.pad_packed_sequence(self.gru(packed)[0], True, total_length=states.shape[1])
        return read


def _convolutional(width: int) -> nn.ModuleList:
    first, second, last = (GatedConvolution(width, dilation) for dilation in (1, 2, 1))
    return nn.ModuleList([first, second, SelfAttention(width), last])


def _recurrent(width: int) -> nn.ModuleList:
    return nn.ModuleList([BidirectionalGru(width)])


ENCODER_LAYERS: dict[EncoderKind, Callable[[int], nn.ModuleList]] = {
    "conv": _convolutional,
    "gru": _recurrent,
}
