"""Keyphrases for documents, on files or on a search index."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from indexer.engine.search.searcher import Searcher
    from indexer.tagging.tagger import Tagger

__all__ = ["Searcher", "Tagger"]
_HOMES = {"Tagger": "indexer.tagging.tagger", "Searcher": "indexer.engine.search.searcher"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts quickly."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(_HOMES[name]), name)
