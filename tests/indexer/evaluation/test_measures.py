import pytest

from indexer.evaluation.measures import corpus_measures, document_measures
from indexer.text.document import Document


def test_measures():
    record = {"body": "Neural networks and trees.", "k": ["neural network", "trees", "AI"]}
    document = Document.from_record("", record, ["body"], "k")
    measures = document_measures(document, ["Neural Networks", "neural network", "forest", "AI"])
    assert (measures["P@5"], measures["F1@5"], measures["absent R@5"]) == (0.4, 0.5, 1)
    assert measures["present F1@5"] == pytest.approx(2 / 7)
    assert corpus_measures([document], ["tree", "forest", "AI"])["breakeven"] == pytest.approx(
        2 / 3
    )
