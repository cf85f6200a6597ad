"""SentencePiece, the generator, beam search and the reranker."""
