"""What the pages and the API share: the engine, and taggers that one thread uses at a time."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any

from fastapi import Depends, Query, Request

from indexer.connection import Connection
from indexer.engine.client.dialect import connect
from indexer.engine.search.searcher import Searcher
from indexer.engine.store.state import State
from indexer.errors import InputError
from indexer.tagging.results import TaggedDocument
from indexer.tagging.tagger import Tagger
from indexer.text.document import Document

# MeCab and the stemmers are not safe to share between threads.
TEXT_LOCK = threading.RLock()


class Backend:
    """One server's way to the engine. index, if given, is the only one that it serves."""

    def __init__(self, connection: Connection, index: str | None) -> None:
        self._connection, self._only = connection, index

    @cached_property
    def state(self) -> State:
        return State(connect(self._connection))

    def indices(self) -> list[str]:
        return [self._only] if self._only else [e.source for e in self.state.enrolments()]

    def searcher(self, index: str | None, scope: str | None) -> Searcher:
        if self._only and index not in (None, self._only):
            raise InputError(f"this server only serves {self._only}")
        if not (name := index or next(iter(self.indices()), None)):
            raise InputError("nothing is enrolled yet: see kpindex setup")
        return Searcher(name, scope=scope, state=self.state)

    def tag(
        self, documents: Sequence[Document], searcher: Searcher | None, **options: Any
    ) -> list[TaggedDocument]:
        """Against an index's statistics and curation, or else as a corpus of their own."""
        with TEXT_LOCK:
            if searcher:
                return searcher.corpus.tag(documents, [""] * len(documents))
            return Tagger(**options).tag_many(documents)


def _backend(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


Served = Annotated[Backend, Depends(_backend)]


def _searcher(
    backend: Served,
    index: Annotated[str | None, Query(description="By default the first enrolled.")] = None,
    scope: Annotated[str | None, Query(description="The tenant.")] = None,
) -> Searcher:
    return backend.searcher(index, scope or None)


Searching = Annotated[Searcher, Depends(_searcher)]
