"""Fit the rerankers, on documents that the generator never saw."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch.nn import functional
from tqdm import tqdm

from indexer.neural.reranker import SetNetwork, Shortlists
from indexer.tagging.candidates.shortlist import SHORTLIST
from indexer.tagging.model import Model
from indexer.tagging.options import Options
from indexer.tagging.ranking import Ranking
from indexer.tagging.rerankers.protocol import LearnedReranker
from indexer.tagging.rerankers.table import LEARNED_RERANKERS
from indexer.text.document import Document
from indexer.training.corpora import is_gold, staged_batches
from indexer.training.gold import Gold
from indexer.training.optimiser import Optimiser

_DOCUMENTS_A_STEP = 32
_DEPTH = SHORTLIST + 20
_FEW_DOCUMENTS = 2000
_EPOCHS_WITH_FEW_DOCUMENTS = 8


@dataclass(frozen=True)
class _Examples:
    """Shortlists, and for each of their phrases whether it is a label."""

    lists: Shortlists
    truth: torch.Tensor

    @classmethod
    def of(cls, shortlist: Ranking, lists: Shortlists, gold: Gold) -> "_Examples":
        truth = torch.zeros(lists.prior.shape)
        truth[lists.is_real] = torch.from_numpy(is_gold(shortlist, gold)).float()
        return cls(lists, truth)

    @classmethod
    def join(cls, parts: Sequence["_Examples"]) -> "_Examples":
        def padded(tables: Iterable[torch.Tensor]) -> torch.Tensor:
            rows = [row for table in tables for row in table]
            return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)

        lists = Shortlists(
            features=padded(part.lists.features for part in parts),
            prior=padded(part.lists.prior for part in parts),
            pieces=padded(part.lists.pieces for part in parts),
            dense=torch.cat([part.lists.dense for part in parts]),
        )
        return cls(lists, padded(part.truth for part in parts))


def fit_rerankers(held_out: Sequence[Document], model: Model) -> None:
    """Train every reranker that has a network, and store its weights in the model's networks."""
    options = Options("full", language=model.language, wide_beam=True)
    examples: dict[LearnedReranker, list[_Examples]] = {each: [] for each in LEARNED_RERANKERS}
    for stages, gold in staged_batches(held_out, model, options):
        for reranker, parts in examples.items():
            shortlist = reranker.shortlist(stages, _DEPTH)
            if len(shortlist):
                lists = reranker.network_input(stages, shortlist)
                parts.append(_Examples.of(shortlist, lists, gold))
    for reranker, parts in examples.items():
        if parts:
            _fit(reranker, _Examples.join(parts), model)


def _fit(reranker: LearnedReranker, examples: _Examples, model: Model) -> None:
    """Goes on from the weights that the model holds for this reranker, if it has any."""
    name = reranker.name
    networks = model.networks
    lists = examples.lists
    network = reranker.new_network(model)
    if networks.has(name):
        networks.load_into(name, network)
    elif isinstance(network, SetNetwork):
        rows = lists.features[lists.is_real]
        network.centre.copy_(rows.mean(0))
        network.scale.copy_(rows.std(0) + 0.1)
    epochs = reranker.epochs if len(lists.prior) > _FEW_DOCUMENTS else _EPOCHS_WITH_FEW_DOCUMENTS
    usable = lists.is_real.any(1).nonzero()[:, 0]
    steps = [s for _ in range(epochs) for s in torch.randperm(len(usable)).split(_DOCUMENTS_A_STEP)]
    optimiser = Optimiser(network, 0.003, decay=0.3)
    for done, step in enumerate(tqdm(steps, desc=f"{name} reranker", mininterval=5, unit="step")):
        batch = lists.of_documents(usable[step])
        logits = network(batch, networks.piece_vectors)[batch.is_real]
        truth = examples.truth[usable[step], : batch.prior.shape[1]][batch.is_real]
        torch.autograd.backward(functional.binary_cross_entropy_with_logits(logits, truth))
        optimiser.step(done / len(steps))
    networks.store(name, network)
