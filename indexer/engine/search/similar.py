"""The documents nearest to one, by the terms in their records."""

from indexer.corpus.vectors import Terms
from indexer.corpus.weights import Weights, telling_terms
from indexer.engine.store.addresses import Address
from indexer.engine.store.records import pool_of, term_text
from indexer.engine.sync.corpus import IndexCorpus, like_terms
from indexer.tagging.neighbours.nearest import QUERY_TERMS


def similar_addresses(corpus: IndexCorpus, address: Address, size: int) -> list[Address]:
    """Nearest first, in the same language and scope. Some may have been deleted since."""
    (record,) = corpus.records.get([address])
    own = record.analysis
    if not own or not len(own.terms):
        return []
    weights = Weights(Terms.of_vectors([own.terms]), corpus.statistics(own.language))
    if not (terms := term_text(weights.terms.key[telling_terms(weights, QUERY_TERMS)])):
        return []
    query = {"must": like_terms(terms), "filter": {"term": {"pool": pool_of(own)}}}
    found = corpus.records.find({"query": {"bool": query}, "size": size + 1})
    return [other.address for other in found if other.address != address]
