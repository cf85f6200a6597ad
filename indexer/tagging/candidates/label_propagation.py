"""Keywords that people gave to a document's neighbours, as candidates and as evidence."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from indexer.arrays import Array, find, take_or_zero
from indexer.corpus.analysis import Analysis
from indexer.corpus.statistics import ASSIGNED, DOCUMENTS, Statistics, scope_mask
from indexer.tagging.neighbours.nearest import Neighbours
from indexer.tagging.ranking import Ranking
from indexer.text.candidates import Candidates, documents_and_keys, identities
from indexer.text.keys import KEY_BITS

LABELLED_NEIGHBOURS = 30
LEAST_CARRIERS = 3
_UNRANKED = 1e-3


def times_assigned(
    analyses: Sequence[Analysis], statistics: Statistics, document: Array, key: Array
) -> Array:
    """How many other documents of the same scope carry each keyword."""
    masks = np.array([scope_mask(analysis.scope) for analysis in analyses])
    own = [at << KEY_BITS | key for at, analysis in enumerate(analyses) for key in analysis.labels]
    is_own = find(np.sort(np.array(own, np.int64)), identities(document, key)) >= 0
    return np.asarray(np.maximum(statistics.lookup(key ^ masks[document])[:, ASSIGNED] - is_own, 0))


def with_borrowed(
    ranking: Ranking,
    candidates: Candidates,
    analyses: Sequence[Analysis],
    statistics: Statistics,
    neighbours: Neighbours,
) -> tuple[Ranking, Array]:
    """The ranking widened by people's keywords, and the features that rescore it.

    The first feature is the logit of the score so far.
    """
    votes: defaultdict[int, list[float]] = defaultdict(list)
    spellings: dict[int, str] = {}
    pairs = neighbours.row.tolist(), neighbours.column.tolist(), neighbours.similarity.tolist()
    for own, column, similarity in zip(*pairs, strict=True):
        if similarity > 0:
            for key, label in neighbours.others[column].labels.items():
                votes[own << KEY_BITS | key].append(similarity)
                spellings.setdefault(own << KEY_BITS | key, label)
    carried = np.array([name for name in votes if len(votes[name]) >= LEAST_CARRIERS], np.int64)
    voted = np.array(sorted(votes), np.int64)
    is_known = times_assigned(analyses, statistics, candidates.document, candidates.key) > 0
    is_known |= find(voted, candidates.identity) >= 0
    ranked = identities(ranking.document, ranking.key)
    identity = np.unique(np.concatenate([ranked, candidates.identity[is_known], carried]))
    document, key = documents_and_keys(identity)
    row = find(candidates.identity, identity)
    before = np.full(len(identity), -1)
    before[np.searchsorted(identity, ranked)] = np.arange(len(ranked))

    ballots = [votes.get(name, ()) for name in identity.tolist()]
    carriers = np.array([len(ballot) for ballot in ballots])
    # Too few neighbours must not vouch for an absent phrase, even one that the generator wrote.
    counts_votes = (row >= 0) | (carriers >= LEAST_CARRIERS)
    weight = np.array([sum(s * s for s in ballot) for ballot in ballots]) * counts_votes
    closest = np.array([max(ballot, default=0) for ballot in ballots]) * counts_votes
    total = np.bincount(neighbours.row, neighbours.similarity**2, len(analyses))[document]
    assigned = times_assigned(analyses, statistics, document, key)
    # At least 1: a term seen once has a row only if it is a label, perhaps this document's own.
    spelled = np.maximum(statistics.lookup(key)[:, DOCUMENTS], 1)
    chances = spelled * statistics.labelled / statistics.documents
    score = take_or_zero(ranking.score, before)
    features = [
        np.log((score + _UNRANKED) / (1 + _UNRANKED - score)),
        row < 0,
        np.log1p(take_or_zero(candidates.count, row).clip(max=12)),
        take_or_zero(candidates.in_title, row),
        np.log1p(carriers * counts_votes),
        np.sqrt(weight / (total + 0.01)),
        closest,
        np.sqrt(total),
        np.log1p(assigned),
        np.log1p(chances),
        np.log((assigned + 0.2) / (chances + 2)),
        np.full(len(row), np.log1p(min(statistics.labelled, 10_000))),
    ]
    evidence = {name: take_or_zero(values, before) for name, values in ranking.evidence.items()}
    labels = {
        (name >> KEY_BITS, name & 2**KEY_BITS - 1): spellings[name] for name in carried.tolist()
    }
    widened = Ranking(
        document,
        key,
        row,
        score,
        evidence | {"labelled neighbours": carriers, "assigned here": assigned},
        {**labels, **ranking.absent_labels},
    )
    return widened, np.array(features, np.float32)
