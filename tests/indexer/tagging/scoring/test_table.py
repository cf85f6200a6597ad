import numpy as np
import pytest

from indexer.tagging.scoring.table import FeatureTable, document_max, document_total


def test_features_are_found_by_name_in_whatever_order_they_were_computed():
    table = FeatureTable.of(("a", "b", "c"), [("c", [5, 6]), ("a", [1, 2]), ("b", [3, 4])], 2)
    assert table["b"].tolist() == [3, 4]
    assert table.select(["a", "b"]).tolist() == [[1, 2], [3, 4]]
    assert table.select(["c", "a"]).tolist() == [[5, 6], [1, 2]]


def test_declared_and_computed_features_must_agree():
    with pytest.raises(ValueError, match="not computed: b"):
        FeatureTable.of(("a", "b"), [("a", [1])], 1)
    with pytest.raises(KeyError, match="b"):
        FeatureTable.of(("a",), [("a", [1]), ("b", [1])], 1)


def test_each_phrase_gets_its_own_documents_maximum_and_total():
    document, values = np.array([0, 0, 2]), np.array([1.0, 3.0, -2.0])
    assert document_max(document, values).tolist() == [3, 3, -2]
    assert document_total(document, values).tolist() == [4, 4, -2]
