"""Training: the generator, the scorer and the reranker, in that order."""
