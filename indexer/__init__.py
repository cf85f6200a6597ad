"""Keyphrases for documents, on files or on a search index."""
