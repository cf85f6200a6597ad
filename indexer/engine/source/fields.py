"""How to query and aggregate a user's fields, whatever their mapping."""

from collections.abc import Sequence

from indexer.engine.client.dialect import Json
from indexer.engine.source.indices import UserIndex
from indexer.errors import InputError


def definition(indices: Sequence[UserIndex], path: str) -> Json:
    return next(filter(None, (index.fields.get(path) for index in indices)), {})


def exact_field(indices: Sequence[UserIndex], path: str) -> str:
    """The field itself, or the keyword subfield of a text field."""
    found = definition(indices, path)
    if found.get("type") not in ("text", "match_only_text"):
        return path
    for name, subfield in found.get("fields", {}).items():
        if subfield["type"] == "keyword":
            return f"{path}.{name}"
    raise InputError(
        f"{path} is text, so it cannot be counted: use a keyword, number or date field"
    )


def nested_parent(indices: Sequence[UserIndex], path: str) -> str | None:
    """The nested object that holds this field, which a query on it has to name."""
    while path := path.rpartition(".")[0]:
        if definition(indices, path).get("type") == "nested":
            return path
    return None
