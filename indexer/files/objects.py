"""JSON and JSON Lines, with Elasticsearch's dumps and bulk files among them."""

from collections.abc import Iterator
from typing import Any

from indexer.errors import InputError
from indexer.files.json_values import read_values

_WRAPPERS = ("hits", "documents", "docs", "data", "items", "records", "results")


def read_objects(path: str, lines: Iterator[str]) -> Iterator[dict[str, Any]]:
    action: dict[str, Any] = {}
    for number, value in read_values(path, lines):
        for record in _unwrap(value):
            if not isinstance(record, dict):
                found = repr(record)[:40]
                raise InputError(
                    f"{path}, line {number}: expected an object with fields, not {found}"
                )
            target = record.get("index", record.get("create")) if len(record) == 1 else None
            if isinstance(target, dict):
                action = target
                continue
            if isinstance(record.get("_source"), dict):
                action, record = record, record["_source"]
            yield {"id": action["_id"], **record} if "_id" in action else record
            action = {}


def _unwrap(value: Any) -> list[Any]:
    """An object that holds a list of documents, and no text of its own, stands for that list."""
    while isinstance(value, dict) and not {"title", "body", "id"} & value.keys():
        inner = next((value[name] for name in _WRAPPERS if name in value), None)
        is_search_reply = isinstance(inner, dict) and "hits" in inner
        if not is_search_reply and not (
            isinstance(inner, list) and all(isinstance(i, dict) for i in inner)
        ):
            break
        value = inner
    return value if isinstance(value, list) else [value]
