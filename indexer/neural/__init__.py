"""SentencePiece, the generator, beam search and the rerankers' networks."""

import os

# torch reads these as it is imported.
# The CPU kernels are cached for each shape, and at the default sizes the caches reach a gigabyte.
os.environ.setdefault("LRU_CACHE_CAPACITY", "16")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "512")
# On a GPU, torch hands one of training's matrix products to Triton, which needs a C compiler.
os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
