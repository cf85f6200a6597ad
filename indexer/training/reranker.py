"""Fit the rerankers, on documents that the generator never saw."""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch.nn import functional
from tqdm import tqdm

from indexer.neural.networks import Networks
from indexer.neural.reranker import SetReranker, Shortlists, new_reranker
from indexer.tagging.stages import SHORTLIST, Stages
from indexer.training.corpora import is_gold
from indexer.training.gold import Gold
from indexer.training.optimiser import Optimiser

_DOCUMENTS_A_STEP = 32
_DEPTH = SHORTLIST + 20


@dataclass(frozen=True)
class RerankerExamples:
    lists: Shortlists
    truth: torch.Tensor

    @classmethod
    def of(cls, stages: Stages, gold: Gold, name: str) -> "RerankerExamples | None":
        ranking = stages.shortlist(name, _DEPTH)
        if not len(ranking.key):
            return None
        lists = stages.padded(ranking)
        truth = torch.zeros(lists.prior.shape)
        truth[lists.is_real] = torch.from_numpy(is_gold(ranking, gold)).float()
        return cls(lists, truth)

    @classmethod
    def join(cls, parts: Iterable["RerankerExamples | None"]) -> "RerankerExamples":
        real = [part for part in parts if part]
        columns = zip(
            *((p.lists.features, p.lists.prior, p.lists.pieces, p.truth) for p in real), strict=True
        )
        features, prior, pieces, truth = (
            torch.nn.utils.rnn.pad_sequence([row for table in column for row in table], True)
            for column in columns
        )
        dense = torch.cat([part.lists.dense for part in real])
        return cls(Shortlists(features, prior, pieces, dense), truth)


def fit_reranker(name: str, examples: RerankerExamples, networks: Networks) -> None:
    """Continues from the weights that networks holds under this name, if any, and stores them."""
    lists = examples.lists
    reranker = new_reranker(name, networks.config["width"], lists.features.shape[2])
    if networks.has(name):
        networks.load_into(name, reranker)
    elif isinstance(reranker, SetReranker):
        rows = lists.features[lists.is_real]
        reranker.centre.copy_(rows.mean(0))
        reranker.scale.copy_(rows.std(0) + 0.1)
    epochs = (3 if name == "set" else 1) if len(lists.prior) > 2000 else 8
    usable = lists.is_real.any(1).nonzero()[:, 0]
    steps = [s for _ in range(epochs) for s in torch.randperm(len(usable)).split(_DOCUMENTS_A_STEP)]
    optimiser = Optimiser(reranker, 0.003, decay=0.3)
    for done, step in enumerate(tqdm(steps, desc=f"{name} reranker", mininterval=5, unit="step")):
        batch = lists.of_documents(usable[step])
        logits = reranker(batch, networks.piece_vectors)[batch.is_real]
        truth = examples.truth[usable[step], : batch.prior.shape[1]][batch.is_real]
        torch.autograd.backward(functional.binary_cross_entropy_with_logits(logits, truth))
        optimiser.step(done / len(steps))
    networks.store(name, reranker)
