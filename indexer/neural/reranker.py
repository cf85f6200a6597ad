"""Stage 2 of Misawa et al.: tar-rank and tar-high-rank as published, and our set reranker."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from indexer.neural.config import PUBLISHED_SHORTLIST

PHRASE_PIECES = 6
_WIDTH = 96
_RANK_WIDTH = 10
_MEANING_WIDTH = 16
_MESSAGE_WIDTH = 32
_RELATIONS = 6
_CONTEXTS = 4


@dataclass(frozen=True)
class Shortlists:
    """A reranker's input, with a row for each document and its phrases in first-stage order.

    prior is each phrase's first-stage probability, and dense is each document's vector.
    """

    features: Tensor
    prior: Tensor
    pieces: Tensor
    dense: Tensor

    @property
    def is_real(self) -> Tensor:
        return self.pieces[..., 0] > 0

    def of_documents(self, rows: Tensor) -> "Shortlists":
        length = int(self.is_real[rows].sum(1).max().clamp(min=1))
        at = rows, slice(length)
        return Shortlists(self.features[at], self.prior[at], self.pieces[at], self.dense[rows])


def _above(values: Tensor) -> Tensor:
    """For each phrase, the max-pool of the phrases ranked above it; zeros for the first."""
    pooled = values.transpose(1, 2).contiguous().cummax(2).values.transpose(1, 2)
    return functional.pad(pooled, (0, 0, 1, -1))


class PublishedNetwork(nn.Module):
    """Scores a phrase from its rank, and from a Bi-LSTM that reads its pieces.

    With sees_higher (tar-high-rank), the Bi-LSTM first reads the max-pool of the pieces of all
    the phrases ranked higher.
    """

    def __init__(self, width: int, sees_higher: bool) -> None:
        super().__init__()
        self.sees_higher = sees_higher
        self.lstm = nn.LSTM(width, _WIDTH, batch_first=True, bidirectional=True)
        self.rank_embedding = nn.Embedding(PUBLISHED_SHORTLIST, _RANK_WIDTH)
        self.output = nn.Linear(2 * _WIDTH + _RANK_WIDTH, 1)

    def forward(self, lists: Shortlists, piece_vectors: Tensor) -> Tensor:
        words = piece_vectors[lists.pieces]
        is_piece = lists.pieces > 0
        lengths = is_piece.sum(2).clamp(min=1)
        if self.sees_higher:
            higher = _above(words.masked_fill(~is_piece[..., None], -2).amax(2))
            words = torch.cat([higher[:, :, None], words], 2)
            lengths = lengths + 1
        packed = nn.utils.rnn.pack_padded_sequence(
            words.flatten(0, 1), lengths.flatten().cpu(), batch_first=True, enforce_sorted=False
        )
        read = self.lstm(packed)[1][0].transpose(0, 1).reshape(*lengths.shape, -1)
        ranks = self.rank_embedding.weight[: lengths.shape[1]].expand(len(read), -1, -1)
        return torch.squeeze(self.output(torch.cat([read, ranks], 2)), 2)


class SetNetwork(nn.Module):
    """Corrects a phrase's prior from its features, its document, and the phrases beside it."""

    centre: Tensor
    scale: Tensor

    def __init__(self, width: int, features: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("scale", torch.ones(features))
        self.phrase_meaning = nn.Linear(width, _MEANING_WIDTH)
        self.document_meaning = nn.Linear(width, _MEANING_WIDTH)
        self.alone = nn.Sequential(
            nn.Linear(features + _RELATIONS + _MEANING_WIDTH, _WIDTH), nn.SiLU()
        )
        self.message = nn.Linear(_WIDTH, _MESSAGE_WIDTH)
        self.together = nn.Sequential(
            nn.Linear(_WIDTH + _CONTEXTS * _MESSAGE_WIDTH, 64), nn.SiLU(), nn.Linear(64, 1)
        )

    def forward(self, lists: Shortlists, piece_vectors: Tensor) -> Tensor:
        pieces = lists.pieces
        shape = lists.prior.shape
        mean = functional.embedding_bag(pieces.flatten(0, 1), piece_vectors, padding_idx=0)
        meaning = functional.normalize(mean.view(*shape, -1), dim=2)
        # Weighing others by their prior makes a longer shortlist change little.
        other = (lists.prior * lists.is_real)[:, None] * (1 - torch.eye(shape[1]).to(meaning))
        likeness = meaning @ meaning.transpose(1, 2)
        shared = _shared_share(pieces)
        inside = (shared == 1) * other
        around = (shared == 1).transpose(1, 2) * other
        relations = [
            (likeness * other).sum(2) / (other.sum(2) + 0.1),
            likeness.tril(-1).amax(2),
            (shared * other).sum(2),
            shared.tril(-1).amax(2),
            inside.sum(2),
            around.sum(2),
        ]
        document = self.document_meaning(functional.normalize(lists.dense, dim=1))[:, None]
        evidence = [
            (lists.features - self.centre) / self.scale,
            3 * torch.stack(relations, 2),
            self.phrase_meaning(meaning) * (1 + document),
        ]
        hidden = self.alone(torch.cat(evidence, 2))
        message = self.message(hidden)
        context = [_above(message), *(weights @ message for weights in (inside, around, other / 3))]
        change = self.together(torch.cat([hidden, *context], 2))[..., 0]
        return torch.add(torch.logit(lists.prior, 1e-5), change)


def _shared_share(pieces: Tensor) -> Tensor:
    """[d, i, j]: the share of phrase i's pieces that phrase j holds."""
    flat = pieces.flatten(1)
    slot = torch.searchsorted(flat.sort(1).values, flat).view_as(pieces)
    holds = torch.zeros(*pieces.shape[:2], flat.shape[1], device=pieces.device)
    holds.scatter_(2, slot, (pieces > 0).float())
    return holds @ holds.transpose(1, 2) / holds.sum(2, keepdim=True).clamp(min=1)
