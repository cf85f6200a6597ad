import numpy as np
import pytest

from indexer.tagging.candidates.votes import Votes
from indexer.text.candidates import documents_and_keys


def test_votes_add_up_for_each_document_and_label():
    # Document 0 has two voters, with the labels {7, 9} and {7}. Document 1 has one, with {7}.
    votes = Votes(
        document=np.array([0, 0, 1]),
        similarity=np.array([0.6, 0.8, 0.5]),
        voter=np.array([0, 0, 1, 2]),
        key=np.array([7, 9, 7, 7]),
        abstention=0.25,
    )
    assert list(zip(*documents_and_keys(votes.identity), strict=True)) == [(0, 7), (0, 9), (1, 7)]
    assert votes.voters.tolist() == [2, 1, 1]
    assert votes.share == pytest.approx([1 / 1.25, 0.36 / 1.25, 0.25 / 0.5])
    assert votes.closest().tolist() == [0.8, 0.6, 0.5]
    assert votes.soft_closest() == pytest.approx([0.8096, 0.6, 0.5], abs=1e-4)
