"""The set reranker's features: the scorer's, and what only the second stage knows."""

from itertools import chain

import numpy as np

from indexer.arrays import Array, find, take_or_zero
from indexer.corpus.analysis import (
    CLOSEST_VOTER,
    DECODER_PROBABILITY,
    PROPOSAL,
    SPAN_LOGIT,
    VOTE_SHARE,
    VOTERS,
)
from indexer.corpus.statistics import Statistics, TermCount
from indexer.corpus.vectors import owners
from indexer.neural.config import NARROW
from indexer.tagging.candidates.proposals import join_proposals
from indexer.tagging.candidates.shortlist import DECODER_SCALE, SCORER_PROBABILITY, span_probability
from indexer.tagging.neighbours.nearest import Neighbours
from indexer.tagging.ranking import Ranking
from indexer.tagging.scoring.lexicon import Lexicon, PhraseCount
from indexer.tagging.scoring.table import Columns, FeatureTable, document_max, document_total
from indexer.text.candidates import identities

_AMONG_NEIGHBOURS = (
    "neighbours: similarity",
    "neighbours: decoder probability",
    "neighbours: span probability",
    "neighbours: vote share",
)
SHORTLIST_FEATURES = (
    "absent",
    "prior",
    "log decoder probability",
    "root decoder probability",
    "span logit",
    "vote share",
    "voters",
    "closest voter",
    "document: closest voter",
    "document: largest vote share",
    "scorer probability",
    "document: decoder probability",
    "document: absent decoder probability",
    "document: scorer confidence",
    "training: seen",
    "training: chosen",
    "training: assigned",
    "corpus: share of documents",
    "corpus: share of titles",
    *_AMONG_NEIGHBOURS,
)


def reranker_features(
    shortlist: Ranking,
    of_candidates: FeatureTable,
    statistics: Statistics,
    lexicon: Lexicon,
    neighbours: Neighbours | None,
) -> FeatureTable:
    """An absent phrase is not a candidate, so the scorer's features are all 0 for it."""
    scorers = take_or_zero(of_candidates.matrix.T, shortlist.row).T
    columns = chain(
        zip(of_candidates.names, scorers, strict=True),
        _opinions(shortlist),
        _frequencies(shortlist.key, statistics, lexicon),
        _among_neighbours(shortlist, neighbours),
    )
    return FeatureTable.of(of_candidates.names + SHORTLIST_FEATURES, columns, len(shortlist))


def _within_narrow_beam(probability: Array) -> Array:
    """Zero what only the wide beam finds, since its width must not change the other phrases."""
    return probability * (probability > NARROW.least_probability)


def _opinions(shortlist: Ranking) -> Columns:
    document = shortlist.document
    evidence = shortlist.evidence
    is_absent = shortlist.is_absent
    decoder = evidence[DECODER_PROBABILITY]
    scorer = evidence[SCORER_PROBABILITY]
    # A present phrase looks the same whether or not a wider beam would have reached it.
    floored = np.maximum(decoder, np.where(is_absent, 1e-5, NARROW.least_probability))
    likely = _within_narrow_beam(decoder)
    yield "absent", is_absent
    yield "prior", np.log(shortlist.score + 1e-5)
    yield "log decoder probability", np.log(floored)
    yield "root decoder probability", np.sqrt(floored)
    yield "span logit", evidence[SPAN_LOGIT]
    yield "vote share", np.sqrt(evidence[VOTE_SHARE])
    yield "voters", np.log1p(evidence[VOTERS])
    yield "closest voter", evidence[CLOSEST_VOTER]
    yield "document: closest voter", document_max(document, evidence[CLOSEST_VOTER])
    yield "document: largest vote share", document_max(document, evidence[VOTE_SHARE])
    yield "scorer probability", np.log(scorer + 1e-3)
    yield "document: decoder probability", document_total(document, likely)
    yield "document: absent decoder probability", document_total(document, likely * is_absent)
    yield "document: scorer confidence", np.log(document_total(document, scorer**2) + 0.01)


def _frequencies(key: Array, statistics: Statistics, lexicon: Lexicon) -> Columns:
    """Unlike the scorer's counts, these are known for absent phrases too."""
    in_training = np.log1p(lexicon.phrases.lookup(key))
    yield "training: seen", in_training[PhraseCount.SEEN]
    yield "training: chosen", in_training[PhraseCount.CHOSEN]
    yield "training: assigned", in_training[PhraseCount.ASSIGNED]
    share = statistics.lookup(key) / (statistics.documents + 200)
    yield "corpus: share of documents", np.log1p(1000 * share[:, TermCount.DOCUMENTS])
    yield "corpus: share of titles", np.log1p(1000 * share[:, TermCount.IN_TITLES])


def _among_neighbours(shortlist: Ranking, neighbours: Neighbours | None) -> Columns:
    """How strongly each phrase was proposed for its document's neighbours."""
    if neighbours is None:
        yield from ((name, np.zeros(len(shortlist))) for name in _AMONG_NEIGHBOURS)
        return
    phrase, similarity, proposal = _shared_proposals(shortlist, neighbours)
    total = np.bincount(neighbours.row, neighbours.similarity, shortlist.document.max() + 1)
    total = total[shortlist.document]

    def support(chance: Array) -> Array:
        return np.sqrt(np.bincount(phrase, similarity * chance, len(shortlist)) / (total + 0.2))

    decoder = DECODER_SCALE * _within_narrow_beam(proposal[DECODER_PROBABILITY])
    span = span_probability(proposal[SPAN_LOGIT].astype(np.float32))
    yield "neighbours: similarity", np.log1p(total)
    yield "neighbours: decoder probability", support(decoder)
    yield "neighbours: span probability", support(span)
    yield "neighbours: vote share", support(proposal[VOTE_SHARE])


def _shared_proposals(shortlist: Ranking, neighbours: Neighbours) -> tuple[Array, Array, Array]:
    """The neighbours' proposals that are on the document's shortlist too.

    Returns each one's place on the shortlist, its neighbour's similarity, and its PROPOSAL row.
    """
    none = np.empty(0, PROPOSAL)
    theirs = [other.generated.proposals if other.generated else none for other in neighbours.others]
    of_each_pair = [theirs[column] for column in neighbours.column.tolist()]
    pair = owners(of_each_pair)
    proposals = join_proposals(of_each_pair)
    order = np.argsort(shortlist.identity)
    at = find(shortlist.identity[order], identities(neighbours.row[pair], proposals["key"]))
    is_shared = at >= 0
    return order[at[is_shared]], neighbours.similarity[pair[is_shared]], proposals[is_shared]
