"""Index mappings and settings, as JSON."""

import json
from importlib.resources import files
from typing import Any


def load(name: str) -> dict[str, Any]:
    definition: dict[str, Any] = json.loads((files(__name__) / f"{name}.json").read_bytes())
    return definition
