"""Find out whether the engine's own kNN search gives the right neighbours."""

from dataclasses import replace

import numpy as np

from indexer.corpus.analysis import PROPOSAL, Analysis, Generated
from indexer.engine.client.replies import ENGINE_ERRORS, describe
from indexer.engine.store.addresses import Address
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.records import Record
from indexer.engine.store.state import State
from indexer.engine.sync.corpus import IndexCorpus
from indexer.tagging.neighbours.nearest import Query
from indexer.tagging.options import Options

# Each document's angle from the query, in degrees, and its scope.
_DOCUMENTS = {
    "nearest": (10, ""),
    "second": (25, ""),
    "far": (80, ""),
    "opposite": (175, ""),
    "another tenant's": (1, "other"),
}


def native_knn_fault(state: State, enrolment: Enrolment) -> str | None:
    """None if it works. Borrows the name of the enrolment's term index, which must not exist."""
    probing = replace(enrolment, native_knn=True, options=Options("full"), snapshot=None)
    corpus = IndexCorpus(state, probing)
    _, field = state.engine.dense_mapping()
    width = field.get("dims") or field["dimension"]
    records = [
        Record(Address("", "", name), analysis=_analysis(name, angle, scope, width))
        for name, (angle, scope) in _DOCUMENTS.items()
    ]
    # No document shares the query's one term, so all that is found is found by its vector.
    query = Query(_analysis("query", 0, "", width), np.array([1]), np.array([1.0]))
    try:
        corpus.records.create(shards=1)
        corpus.records.put(records)
        corpus.records.refresh()
        (pool,) = corpus.pools([query], size=4, labelled=False)
    except ENGINE_ERRORS as error:
        return describe(error)
    finally:
        corpus.records.drop()
    found = [analysis.address for analysis in pool]
    return None if found == ["nearest", "second"] else f"it gave the wrong neighbours: {found}"


def _analysis(name: str, degrees: float, scope: str, width: int) -> Analysis:
    dense = np.zeros(width, np.int8)
    dense[:2] = 127 * np.cos(np.radians(degrees)), 127 * np.sin(np.radians(degrees))
    generated = Generated(np.empty(0, PROPOSAL), dense)
    return Analysis(name, "en", scope, np.empty(0, np.uint64), {}, generated)
