"""A repeatable random sample of an index. Needs only the read privilege."""

from itertools import islice

from elasticsearch import helpers

from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json

_ONE_PAGE = 1000


def sample_hits(engine: Engine, source: str, query: Json | None, size: int) -> list[Json]:
    at_random = {"random_score": {"seed": 0, "field": "_seq_no"}}
    shuffled = {"query": query or {"match_all": {}}, "functions": [at_random]}
    body: Json = {"query": {"function_score": shuffled | {"boost_mode": "replace"}}}
    if size <= _ONE_PAGE:
        body |= {"size": size, "version": True, "seq_no_primary_term": True}
        return replies.hits(replies.search(engine, source, body))
    return list(islice(helpers.scan(engine.client, body, index=source, preserve_order=True), size))
