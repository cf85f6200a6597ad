"""Training: the generator, the scorer and the rerankers, in that order."""

import indexer.neural  # noqa: F401  # sets torch's environment before any module here imports torch
