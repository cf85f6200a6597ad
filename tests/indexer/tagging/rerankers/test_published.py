"""The published rerankers choose among the generator's best 20, and never see the document."""

import pytest

from indexer import Tagger
from tests.indexer.tagging.labelled_sample import SAMPLES

DOCUMENTS = [
    {"title": document.passages[0].text, "body": document.passages[1].text}
    for document in SAMPLES["en"]
]


@pytest.mark.parametrize("reranker", ["tar-rank", "tar-high-rank"])
def test_they_reorder_the_generators_best_20(reranker):
    first_stage = Tagger(reranker="none", top=100).tag_many(DOCUMENTS)
    second_stage = Tagger(reranker=reranker, top=100).tag_many(DOCUMENTS)
    reordered = 0
    for before, after in zip(first_stage, second_stage, strict=True):
        kept = len(after.keyphrases)  # fewer than 20 if two share a display form
        assert 18 <= kept <= 20 < len(before.keyphrases)
        assert set(after.keyphrases) == set(before.keyphrases[:kept])
        reordered += after.keyphrases != before.keyphrases[:kept]
    assert reordered > len(DOCUMENTS) / 2


@pytest.mark.parametrize("reranker", ["tar-rank", "tar-high-rank"])
def test_the_corpus_plays_no_part(reranker):
    tagger = Tagger(reranker=reranker)
    alone, together = tagger.tag(DOCUMENTS[0]), tagger.tag_many(DOCUMENTS)[0]
    scores = {phrase.text: phrase.score for phrase in alone.details}
    assert {p.text: p.score for p in together.details} == pytest.approx(scores, abs=2e-5)
