from typing import get_args

import pytest

from indexer import Tagger
from indexer.tagging.methods.table import METHODS
from indexer.tagging.model import shipped_models
from indexer.tagging.options import Method, Options, Reranker
from indexer.tagging.pipeline import Pipeline
from indexer.tagging.rerankers.table import RERANKERS
from indexer.text.document import Document
from tests.indexer.tagging.labelled_sample import SAMPLES


def stored_proposals(**options):
    pipeline = Pipeline(Options(**options), shipped_models())
    (analysis,) = pipeline.analyse(SAMPLES["en"][:1], ["1"])
    return analysis.generated.proposals.tobytes()


def test_every_name_has_an_object():
    assert set(METHODS) == set(get_args(Method))
    assert set(RERANKERS) == set(get_args(Reranker))


def test_top_chooses_the_beam_unless_that_is_pinned():
    narrow, wide = stored_proposals(top=20), stored_proposals(top=21)
    assert len(narrow) < len(wide)
    assert stored_proposals(top=100, wide_beam=False) == narrow
    assert stored_proposals(top=5, wide_beam=True) == wide


@pytest.mark.parametrize("top", [21, 60, 150])
def test_the_scorer_fills_a_long_list_when_the_beam_is_narrow(top):
    long = Document.from_text(" ".join(document.passages[1].text for document in SAMPLES["en"]))
    assert len(Tagger(top=top, wide_beam=False).tag(long).details) == top
