"""tar-rank and tar-high-rank, against the paper's description worked out one phrase at a time."""

import pytest
import torch

from indexer.neural.reranker import PHRASE_PIECES, Shortlists
from indexer.tagging.model import shipped_models
from indexer.tagging.rerankers.table import RERANKERS

PHRASES = [[900, 41], [7000], [41, 900, 333], [1500, 1501, 1502, 1503, 1504, 1505], [7000]]


@pytest.fixture(scope="module")
def vectors():
    return shipped_models()["en"].networks.piece_vectors


def shipped(name):
    model = shipped_models()["en"]
    network = RERANKERS[name].new_network(model)
    model.networks.load_into(name, network)
    return network.eval().requires_grad_(False)


def logits(network, phrases, vectors):
    """With a random prior, features and document, which the published rerankers must ignore."""
    pieces = torch.tensor([[phrase + [0] * (PHRASE_PIECES - len(phrase)) for phrase in phrases]])
    count = len(phrases)
    lists = Shortlists(torch.rand(1, count, 5), torch.rand(1, count), pieces, torch.rand(1, 192))
    return network(lists, vectors)[0].tolist()


def by_the_paper(network, rank, vectors, sees_higher):
    words = vectors[PHRASES[rank]]
    if sees_higher:
        higher = [piece for phrase in PHRASES[:rank] for piece in phrase]
        pooled = vectors[higher].amax(0) if higher else torch.zeros(vectors.shape[1])
        words = torch.cat([pooled[None], words])
    _, (both_directions, _) = network.lstm(words)
    joined = torch.cat([both_directions.flatten(), network.rank_embedding.weight[rank]])
    return network.output(joined).item()


@pytest.mark.parametrize(("name", "sees_higher"), [("tar-rank", False), ("tar-high-rank", True)])
def test_a_bi_lstm_reads_the_target_and_its_rank_is_embedded(vectors, name, sees_higher):
    network = shipped(name)
    expected = [by_the_paper(network, rank, vectors, sees_higher) for rank in range(len(PHRASES))]
    assert logits(network, PHRASES, vectors) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("name", "moved"), [("tar-rank", [2]), ("tar-high-rank", [2, 3, 4])])
def test_only_tar_high_rank_lets_a_phrase_affect_those_below_it(vectors, name, moved):
    network = shipped(name)
    before = logits(network, PHRASES, vectors)
    after = logits(network, [*PHRASES[:2], [2500, 2600], *PHRASES[3:]], vectors)
    assert [rank for rank in range(5) if abs(before[rank] - after[rank]) > 1e-4] == moved
