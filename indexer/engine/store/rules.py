"""An enrolment's curation rules, each edition of them in a blob of its own."""

import json
import secrets
from collections.abc import Sequence
from functools import lru_cache

from indexer import exact_json
from indexer.engine.store.blobs import Blobs
from indexer.engine.store.enrolment import Enrolment
from indexer.tagging.options import Options
from indexer.tagging.output.curation import Rule, rules_from_json, rules_to_json
from indexer.tagging.output.postprocessing import PostProcessor


def rules_owner(enrolment: Enrolment) -> str:
    return f"{enrolment.token}-curation"


def store_rules(blobs: Blobs, enrolment: Enrolment, rules: Sequence[Rule]) -> str:
    """Returns the new blob's name."""
    owner = rules_owner(enrolment)
    name = f"{owner}-{secrets.token_hex(4)}"
    return blobs.put(name, exact_json.dumps(rules_to_json(rules)), owner)


@lru_cache(8)  # a blob never changes
def load_rules(blobs: Blobs, name: str | None) -> tuple[Rule, ...]:
    return rules_from_json(json.loads(blobs.get(name).data)) if name else ()


@lru_cache(8)
def load_postprocessor(blobs: Blobs, rules: str | None, options: Options) -> PostProcessor:
    return PostProcessor(options, load_rules(blobs, rules))
