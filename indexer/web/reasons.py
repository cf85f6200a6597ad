"""Why a phrase was chosen, in words."""

from collections.abc import Iterator

from indexer.corpus.analysis import DECODER_PROBABILITY, VOTERS
from indexer.tagging.results import Keyphrase


def reasons(phrase: Keyphrase) -> Iterator[str]:
    evidence = phrase.evidence or {}
    if not phrase.present:
        yield "not spelled in the text"
    elif count := round(evidence.get("occurrences", 0)):
        times = "once" if count == 1 else f"{count} times"
        yield f"occurs {times}" + ", in the title" * bool(evidence.get("in title"))
        yield f"idf {evidence['idf']:.1f}"
    if evidence.get("whole noun phrase", 0) > 0.5:
        yield "a whole noun phrase"
    if evidence.get(DECODER_PROBABILITY, 0) >= 0.005:
        yield f"the generator gives it {evidence[DECODER_PROBABILITY]:.0%}"
    if (assigned := round(evidence.get("keyword in training", 0))) > 1:
        yield f"a keyword of {assigned:,} training documents"
    if (voters := round(evidence.get(VOTERS, 0))) > 1:
        yield f"a keyword of {voters} of the 30 nearest training documents"
    if carriers := round(evidence.get("labelled neighbours", 0)):
        yield f"people gave it to {carriers} similar document{'s' * (carriers > 1)}"
    if evidence.get("Eq. 2", 0) >= 0.0005:
        yield f"neighbour-weighted score {evidence['Eq. 2']:.3f}"
