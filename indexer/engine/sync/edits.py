"""Tell a person's keyphrases or facets from our own, so that theirs are never overwritten."""

from typing import Any

from indexer.engine.client.dialect import Json
from indexer.engine.store.enrolment import FieldNames
from indexer.engine.store.records import Record
from indexer.engine.store.tags import Details, value_digest


def edited_values(
    names: FieldNames, source: Json, details: Details | None, record: Record
) -> dict[str, Any]:
    """People's values for our two lists, by field. details are those that source holds."""
    edits = {}
    for name in names.keyphrases, names.facets:
        value = source.get(name)
        # Writers send back lists that they read from us, old ones too, with or without details.
        is_ours = value_digest(name, value) in record.written
        if details:
            is_as_left = name not in details.edited and details.is_as_left(name, value)
            if value is not None and not is_ours and not is_as_left:
                edits[name] = value
        elif value and not is_ours:
            edits[name] = value
        elif name in record.edits:
            # A writer that knows nothing of our fields has replaced the whole document.
            edits[name] = record.edits[name]
    return edits
