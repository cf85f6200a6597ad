"""Label propagation: the labels of a document's neighbours, as candidates and as evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array, find, take_or_zero
from indexer.corpus.analysis import Analysis
from indexer.corpus.statistics import Statistics, TermCount, scope_mask
from indexer.corpus.vectors import owners
from indexer.tagging.candidates.votes import Votes
from indexer.tagging.neighbours.nearest import Neighbours
from indexer.tagging.ranking import Ranking
from indexer.text.candidates import Candidates, documents_and_keys, identities

LABELLED_NEIGHBOURS = 30
# How many neighbours must have a label before it goes to a document that does not spell it.
LEAST_VOTERS = 3
_ABSTENTION = 0.01

# The evidence that propagation adds to a ranking.
LABEL_VOTERS = "labelled neighbours"
TIMES_ASSIGNED = "assigned here"


@dataclass(frozen=True)
class CorpusLabels:
    """A candidate source for the labels of other documents in the same scope."""

    analyses: Sequence[Analysis]
    statistics: Statistics

    def admits(self, document: Array, key: Array) -> Array:
        return self.times_assigned(document, key) > 0

    def times_assigned(self, document: Array, key: Array) -> Array:
        """How many other documents of the same scope have each phrase as a label."""
        masks = np.array([scope_mask(analysis.scope) for analysis in self.analyses])
        in_scope = self.statistics.lookup(key ^ masks[document])[:, TermCount.ASSIGNED]
        own_labels = identities(*_flat_labels(self.analyses))
        is_own = find(np.sort(own_labels), identities(document, key)) >= 0
        return np.maximum(in_scope - is_own, 0)


@dataclass(frozen=True)
class Propagation:
    """A ranking that labels have widened, and what the neighbours say of each of its phrases.

    A phrase that the labels brought in has a score of 0. total_weight is the sum of the squared
    similarities of all its document's labelled neighbours.
    """

    ranking: Ranking
    voters: Array
    vote_share: Array
    closest_voter: Array
    total_weight: Array


def propagate_labels(
    ranking: Ranking, candidates: Candidates, labels: CorpusLabels, neighbours: Neighbours
) -> Propagation:
    """Add the labels that a document spells, and those that enough of its neighbours have."""
    votes, spellings = _neighbours_votes(neighbours)
    is_popular = votes.voters >= LEAST_VOTERS
    is_label = labels.admits(candidates.document, candidates.key)
    is_label |= find(votes.identity, candidates.identity) >= 0
    added = np.append(candidates.identity[is_label], votes.identity[is_popular])
    identity = np.union1d(ranking.identity, added)
    document, key = documents_and_keys(identity)
    row = find(candidates.identity, identity)
    in_votes = find(votes.identity, identity)
    in_ranking = np.full(len(identity), -1)
    in_ranking[np.searchsorted(identity, ranking.identity)] = np.arange(len(ranking))

    evidence = {name: take_or_zero(values, in_ranking) for name, values in ranking.evidence.items()}
    evidence[LABEL_VOTERS] = take_or_zero(votes.voters, in_votes)
    evidence[TIMES_ASSIGNED] = labels.times_assigned(document, key)
    popular = zip(
        votes.identity[is_popular].tolist(), votes.first_vote[is_popular].tolist(), strict=True
    )
    absent_spellings = {label: spellings[vote] for label, vote in popular}
    absent_spellings.update(ranking.absent_spellings)
    score = take_or_zero(ranking.score, in_ranking)

    # Too few neighbours must not vouch for an absent phrase, even one that the generator wrote.
    counted = np.where((row >= 0) | (evidence[LABEL_VOTERS] >= LEAST_VOTERS), in_votes, -1)
    total_weight = np.bincount(neighbours.row, neighbours.similarity**2, len(labels.analyses))
    return Propagation(
        Ranking(document, key, row, score, evidence, absent_spellings),
        voters=take_or_zero(votes.voters, counted),
        vote_share=take_or_zero(votes.share, counted),
        closest_voter=take_or_zero(votes.closest(), counted),
        total_weight=total_weight[document],
    )


def _neighbours_votes(neighbours: Neighbours) -> tuple[Votes, list[str]]:
    """The votes of the neighbours that are alike at all, and how each vote spells its label."""
    is_alike = neighbours.similarity > 0
    voters = [neighbours.others[column] for column in neighbours.column[is_alike].tolist()]
    voter, key = _flat_labels(voters)
    document = neighbours.row[is_alike]
    votes = Votes(document, neighbours.similarity[is_alike], voter, key, _ABSTENTION)
    return votes, [label for analysis in voters for label in analysis.labels.values()]


def _flat_labels(analyses: Sequence[Analysis]) -> tuple[Array, Array]:
    """For each label of each document: the document's position, and the label's key."""
    labels = [analysis.labels for analysis in analyses]
    return owners(labels), np.array([key for own in labels for key in own], np.int64)
