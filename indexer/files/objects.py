"""JSON and JSON Lines, with Elasticsearch's dumps and bulk files among them."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from simplejson import JSONDecodeError

from indexer import exact_json
from indexer.errors import InputError

_WRAPPERS = ("hits", "documents", "docs", "data", "items", "records", "results")


def read_objects(path: str, lines: Iterator[str]) -> Iterator[dict[str, Any]]:
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    if not (first := next(numbered, None)):
        return
    try:
        exact_json.loads(first[1])
        parts: Iterator[tuple[int, str]] = chain([first], numbered)
    except (ValueError, RecursionError):  # one value over many lines
        parts = iter([(first[0], first[1] + "".join(lines))])
    action: dict[str, Any] = {}
    for number, text in parts:
        for record in _unwrap(parse_json(path, text, number)):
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


def parse_json(path: str, text: str, line: int = 1) -> Any:
    try:
        return exact_json.loads(text)
    except JSONDecodeError as error:
        line += text.count("\n", 0, min(error.pos, len(text.rstrip()) - 1))
        raise InputError(f"{path}, line {line}: not valid JSON ({error.msg})") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}, line {line}: a value is too deep or too long") from error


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
