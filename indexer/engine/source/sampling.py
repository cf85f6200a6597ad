"""A random sample of an index. Needs only the read privilege."""

from collections.abc import Iterator, Sequence
from itertools import islice

from elasticsearch import BadRequestError, helpers

from indexer.engine.client import replies
from indexer.engine.client.dialect import Json
from indexer.engine.client.reading import read_fields
from indexer.engine.source.indices import View
from indexer.engine.store.addresses import Address

_ONE_PAGE = 1000


def sample_documents(view: View, size: int, fields: Sequence[str]) -> Iterator[Json]:
    """With their versions and only these fields. The same each time, given sequence numbers."""
    try:
        hits = _shuffled(view, size, {"seed": 0, "field": "_seq_no"})
    except BadRequestError:
        hits = _shuffled(view, size, {})
    targets = [Address.of_hit(hit, "").target() for hit in hits]
    return filter(None, map(replies.found, read_fields(view.engine, targets, fields)))


def _shuffled(view: View, size: int, seed: Json) -> list[Json]:
    if not view.names:
        return []
    shuffled = {"query": view.query(), "functions": [{"random_score": seed}]}
    body = {"query": {"function_score": shuffled | {"boost_mode": "replace"}}, "_source": False}
    if size <= _ONE_PAGE:
        return replies.hits(replies.search(view.engine, view.names, body | {"size": size}))
    hits = helpers.scan(view.engine.client, body, index=view.names, preserve_order=True)
    return list(islice(hits, size))
