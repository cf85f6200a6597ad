"""SentencePiece, the generator, beam search and the reranker."""

import os

# The CPU kernels are cached for each shape, and at the default sizes the caches reach a gigabyte.
os.environ.setdefault("LRU_CACHE_CAPACITY", "16")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "512")
