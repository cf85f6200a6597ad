"""The second stage of the full method: one object for each value of --reranker."""
