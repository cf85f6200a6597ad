"""The first stage's phrases, pooled for a reranker to take its shortlist from."""

import numpy as np

from indexer.arrays import Array, best_first, find, sigmoid, take_or_zero
from indexer.corpus.analysis import (
    DECODER_PROBABILITY,
    LEAST_SPAN_LOGIT,
    OPINIONS,
    SPAN_LOGIT,
    VOTE_SHARE,
)
from indexer.tagging.candidates.known_phrases import KnownPhrases
from indexer.tagging.candidates.proposals import Proposals
from indexer.tagging.ranking import Ranking
from indexer.text.candidates import Candidates, documents_and_keys

# However few tags are wanted, this many phrases are rescored for each document.
SHORTLIST = 40
FROM_SCORER = 20
# A document's keywords share the decoder's probability, so each is this much likelier than it says.
DECODER_SCALE = 3
# The scorer's opinion, beside the proposals' own in a ranking's evidence.
SCORER_PROBABILITY = "scorer probability"


def pool_first_stage(
    candidates: Candidates,
    scorer_probability: Array,
    noun_phrase_factors: Array,
    proposals: Proposals,
    known: KnownPhrases,
    from_scorer: int,
) -> Ranking:
    """The scorer's best candidates, and the proposals that the text or the model can spell."""
    merit = scorer_probability * noun_phrase_factors
    scorers_best = candidates.identity[best_first(candidates.document, merit, from_scorer)]
    is_present = find(candidates.identity, proposals.identity) >= 0
    is_known = find(known.keys, proposals.rows["key"]) >= 0
    identity = np.union1d(scorers_best, proposals.identity[is_present | is_known])
    document, key = documents_and_keys(identity)
    row = find(candidates.identity, identity)
    is_absent = row < 0

    opinions = take_or_zero(proposals.rows, find(proposals.identity, identity))
    evidence = {name: opinions[name].astype(np.float32) for name in OPINIONS}
    evidence[SCORER_PROBABILITY] = take_or_zero(scorer_probability, row)
    spellings = known.spellings_of(key[is_absent])
    absent_spellings = dict(zip(identity[is_absent].tolist(), spellings, strict=True))
    return Ranking(document, key, row, _prior(evidence, is_absent), evidence, absent_spellings)


def span_probability(span_logit: Array) -> Array:
    return sigmoid(span_logit + LEAST_SPAN_LOGIT)


def _prior(evidence: dict[str, Array], is_absent: Array) -> Array:
    """A plain blend of the opinions, which a reranker then corrects."""
    decoder = 1 - np.exp(-DECODER_SCALE * evidence[DECODER_PROBABILITY])
    of_any_phrase = decoder + evidence[VOTE_SHARE]
    of_present_phrase = evidence[SCORER_PROBABILITY] + span_probability(evidence[SPAN_LOGIT])
    return np.where(is_absent, of_any_phrase / 3, (of_any_phrase + of_present_phrase) / 4)
