"""Our own indices. Each is written through an alias, so that no late write can create it again."""

import re

from elasticsearch import BadRequestError

from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, Json
from indexer.errors import EngineError

# The version of the indices' mappings. Their records have versions of their own.
_SUFFIX = "-v1"


def is_our_index(name: str) -> bool:
    """Whether it belongs to any installation."""
    return bool(re.search(r"-(state|blobs|terms-[0-9a-f]{10})-v\d+$", name))


def create_index(engine: Engine, alias: str, definition: Json) -> None:
    if engine.client.indices.exists(index=alias + _SUFFIX):
        return
    try:
        aliases = {alias: {"is_hidden": True}}
        engine.client.indices.create(index=alias + _SUFFIX, aliases=aliases, **definition)
    except BadRequestError as error:
        if error.error != "resource_already_exists_exception":
            raise


def delete_index(engine: Engine, alias: str) -> None:
    engine.client.indices.delete(index=alias + _SUFFIX, ignore_unavailable=True)


def delete_where(engine: Engine, alias: str, query: Json) -> None:
    engine.client.indices.refresh(index=alias, ignore_unavailable=True)
    reply = engine.client.delete_by_query(
        index=alias,
        query=query,
        conflicts="proceed",
        refresh=True,
        ignore_unavailable=True,
        preference=engine.latest_copy(),
    )
    if failures := replies.complete(reply).get("failures"):
        raise EngineError(replies.reason(failures[0].get("cause")))
