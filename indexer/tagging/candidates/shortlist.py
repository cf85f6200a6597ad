"""The reranker's input: the generator's proposals and the scorer's best, with their evidence."""

from dataclasses import replace

import numpy as np

from indexer.arrays import Array, best_first, find, sigmoid, take_or_zero
from indexer.corpus.analysis import LEAST_SPOTTED, OPINIONS, PROPOSAL
from indexer.corpus.statistics import DOCUMENTS, IN_TITLES, Statistics
from indexer.tagging.candidates.proposals import Proposals, join_proposals
from indexer.tagging.model import KnownPhrases
from indexer.tagging.neighbours.nearest import Neighbours
from indexer.tagging.ranking import Ranking
from indexer.tagging.scoring.features import Features
from indexer.tagging.scoring.lexicon import Lexicon
from indexer.text.candidates import Candidates, documents_and_keys, identities

_FROM_SCORER = 20
# The narrow beam's reach: a wider search must not change what a present phrase looks like.
_LEAST_WRITTEN = 0.004


def shortlist(
    candidates: Candidates,
    scorer_logits: Array,
    odds: Array,
    proposals: Proposals,
    known: KnownPhrases,
) -> Ranking:
    """Scored by a plain blend of the opinions, which the reranker then corrects."""
    scorer = sigmoid(scorer_logits)
    scorers_best = candidates.identity[best_first(candidates.document, scorer * odds, _FROM_SCORER)]
    is_present = find(candidates.identity, proposals.identity) >= 0
    is_usable = is_present | (find(known.keys, proposals.rows["key"]) >= 0)
    identity = np.union1d(scorers_best, proposals.identity[is_usable])
    document, key = documents_and_keys(identity)
    row = find(candidates.identity, identity)
    at = find(proposals.identity, identity)
    found = take_or_zero(proposals.rows, at)
    evidence = {name: found[name].astype(np.float32) for name in OPINIONS}
    evidence["scorer"] = take_or_zero(scorer, row)
    # A document has about four keywords, which share the decoder's probability.
    anywhere = 1 - np.exp(-3 * evidence["written"]) + evidence["voted"]
    in_text = evidence["scorer"] + sigmoid(evidence["spotted"] + LEAST_SPOTTED)
    prior = np.where(row < 0, anywhere / 3, (anywhere + in_text) / 4)
    names = zip(document[row < 0].tolist(), key[row < 0].tolist(), strict=True)
    labels = dict(zip(names, known.labels_of(key[row < 0]), strict=True))
    return Ranking(document, key, row, prior, evidence, labels)


def generators_order(ranking: Ranking, limit: int) -> Ranking:
    """Stage 1 alone, as the published rerankers take it."""
    written = ranking.evidence["written"]
    return replace(ranking, score=written).take(np.flatnonzero(written > 0)).best(limit)


def reranker_features(
    ranking: Ranking,
    features: Features,
    statistics: Statistics,
    lexicon: Lexicon,
    neighbours: Neighbours | None,
) -> Array:
    """The scorer's features, then what only the second stage knows."""
    is_absent, document = ranking.row < 0, ranking.document
    written, spotted = ranking.evidence["written"], ranking.evidence["spotted"]
    clipped = np.maximum(written, np.where(is_absent, 1e-5, _LEAST_WRITTEN))
    is_likely = written > _LEAST_WRITTEN
    counts = statistics.lookup(ranking.key)
    share = counts[:, [DOCUMENTS, IN_TITLES]].T / (statistics.documents + 200)
    columns = [
        is_absent,
        np.log(ranking.score + 1e-5),
        np.log(clipped),
        np.sqrt(clipped),
        spotted,
        np.sqrt(ranking.evidence["voted"]),
        np.log1p(ranking.evidence["voters"]),
        ranking.evidence["closest"],
        _document_max(document, ranking.evidence["closest"]),
        _document_max(document, ranking.evidence["voted"]),
        np.log(ranking.evidence["scorer"] + 1e-3),
        np.bincount(document, written * is_likely)[document],
        np.bincount(document, written * is_likely * is_absent)[document],
        np.log(np.bincount(document, ranking.evidence["scorer"] ** 2)[document] + 0.01),
        *np.log1p(lexicon.phrases.lookup(ranking.key)),
        *np.log1p(1000 * share),
        *_among_neighbours(ranking, neighbours),
    ]
    scorers = take_or_zero(features.matrix.T, ranking.row).T
    return np.concatenate([scorers, np.array(columns, np.float32)])


def _document_max(document: Array, values: Array) -> Array:
    largest = np.zeros(document.max() + 1, values.dtype)
    np.maximum.at(largest, document, values)
    return largest[document]


def _among_neighbours(ranking: Ranking, neighbours: Neighbours | None) -> list[Array]:
    """How strongly this phrase was proposed for the document's neighbours."""
    if neighbours is None:
        return [np.zeros(len(ranking.key))] * 4
    empty = np.empty(0, PROPOSAL)
    theirs = [
        other.generated.proposals if other.generated else empty for other in neighbours.others
    ]
    chosen = [theirs[column] for column in neighbours.column.tolist()]
    pair = np.repeat(np.arange(len(chosen)), [len(rows) for rows in chosen])
    rows = join_proposals(chosen)
    identity = identities(ranking.document, ranking.key)
    order = np.argsort(identity)
    at = find(identity[order], identities(neighbours.row[pair], rows["key"]))
    pair, rows, at = pair[at >= 0], rows[at >= 0], order[at[at >= 0]]
    total = np.bincount(neighbours.row, neighbours.similarity, ranking.document.max() + 1)
    total = total[ranking.document]
    written = rows["written"] * (rows["written"] > _LEAST_WRITTEN)
    supports = [
        np.bincount(at, neighbours.similarity[pair] * chance, len(order)) / (total + 0.2)
        for chance in (
            3 * written,
            sigmoid(rows["spotted"].astype("f4") + LEAST_SPOTTED),
            rows["voted"],
        )
    ]
    return [np.log1p(total), *np.sqrt(supports)]
