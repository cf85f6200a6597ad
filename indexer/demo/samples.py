"""Text that is already on the machine: SciPy's reference docstrings, and Japanese samples."""

import importlib
import inspect
import json
import re
from pathlib import Path
from typing import Any

_MODULES = "optimize signal stats linalg interpolate integrate ndimage spatial sparse.linalg fft"
_SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
_MARKUP = re.compile(r"(:\w+:)?`[^`]*`+_?|\[\w+\]_")
_SHORTEST_BODY = 300


def sample_records() -> list[dict[str, Any]]:
    records = {}
    for name in _MODULES.split():
        module = importlib.import_module(f"scipy.{name}")
        for member in module.__all__:
            title, _, body = _prose(inspect.getdoc(getattr(module, member)) or "").partition("\n\n")
            if len(body) >= _SHORTEST_BODY:
                records[title] = {
                    "id": f"{name}.{member}",
                    "title": title,
                    "body": body,
                    "group": name,
                }
    japanese = json.loads(Path(__file__).with_name("japanese.json").read_bytes())["documents"]
    return [*records.values(), *japanese]


def _prose(docstring: str) -> str:
    """The opening and the notes, without code, formulas and tables."""
    opening, *sections = _SECTION.split(docstring)
    notes = dict(zip(sections[::2], sections[1::2], strict=True)).get("Notes", "")
    paragraphs = [
        " ".join(_MARKUP.sub("…", paragraph).split())
        for paragraph in f"{opening}\n\n{notes}".split("\n\n")
        if paragraph[:1].isupper() and "===" not in paragraph and "Array API" not in paragraph
    ]
    return "\n\n".join(paragraphs)
