"""Create the tagged copy that --into asks for, after the source's pattern."""

import re

from indexer.engine.client.dialect import Engine, Json
from indexer.engine.source.indices import UserIndex
from indexer.engine.source.mapping import tag_mappings
from indexer.engine.store.enrolment import Enrolment

_COPIED_SETTINGS = re.compile(
    r"index\.(analysis\.|similarity\.|mapping\.(nested|depth|ignore_malformed)"
    r"|knn$|max_\w+_diff|number_of_shards)"
)
_COPIED_MAPPINGS = ("dynamic_templates", "date_detection", "runtime", "_routing")
_FIELD_LIMIT = "index.mapping.total_fields.limit"


def create_copy(engine: Engine, enrolment: Enrolment, model: UserIndex) -> None:
    assert enrolment.into
    mapping = {name: model.mapping[name] for name in _COPIED_MAPPINGS if name in model.mapping}
    mapping["dynamic"] = str(model.mapping.get("dynamic")).lower() != "false"
    theirs = without_inference(model.mapping.get("properties", {}))
    mapping["properties"] = theirs | tag_mappings(enrolment.names)
    mapping["_meta"] = {"kpindex_copy_of": enrolment.source}
    settings = {k: v for k, v in model.settings.items() if _COPIED_SETTINGS.match(k)}
    settings[_FIELD_LIMIT] = int(model.settings.get(_FIELD_LIMIT, 1000)) + 100
    settings["index.auto_expand_replicas"] = "0-1"
    engine.client.indices.create(index=enrolment.into, mappings=mapping, settings=settings)


def without_inference(properties: Json) -> Json:
    """semantic_text becomes plain text, or each write of a copy would run its inference again."""
    plain = {}
    for name, definition in properties.items():
        is_semantic = definition.get("type") == "semantic_text"
        plain[name] = {"type": "text"} if is_semantic else dict(definition)
        for children in {"properties", "fields"} & definition.keys():
            plain[name][children] = without_inference(definition[children])
    return plain
