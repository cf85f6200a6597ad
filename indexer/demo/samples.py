"""Text that is already on the machine: SciPy's reference docstrings, and Japanese samples."""

import importlib
import inspect
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

_MODULES = "optimize signal stats linalg interpolate integrate ndimage spatial sparse.linalg fft"
_SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
_ROLES = re.compile(r":\w+:(?=`)|`+|\s*\[\w+\]_")
_SHORTEST_BODY = 250
_BOILERPLATE = 3


def sample_records() -> list[dict[str, Any]]:
    pages = {}
    for name in _MODULES.split():
        module = importlib.import_module(f"scipy.{name}")
        for member in module.__all__:
            if inspect.isroutine(found := getattr(module, member)) or inspect.isclass(found):
                pages[name, member] = _prose(inspect.getdoc(found) or "")
    uses = Counter(paragraph for page in pages.values() for paragraph in page)
    records = []
    for (name, member), page in pages.items():
        body = "\n\n".join(part for part in page[1:] if uses[part] < _BOILERPLATE)
        if len(body) >= _SHORTEST_BODY:
            records.append(
                {"id": f"{name}.{member}", "title": page[0], "body": body, "group": name}
            )
    return records + json.loads(Path(__file__).with_name("japanese.json").read_bytes())["documents"]


def _prose(docstring: str) -> list[str]:
    """The paragraphs of the opening and the notes, without code, formulas and tables."""
    opening, *sections = _SECTION.split(docstring)
    notes = dict(zip(sections[::2], sections[1::2], strict=True)).get("Notes", "")
    return [
        " ".join(_ROLES.sub("", paragraph).split())
        for paragraph in f"{opening}\n\n{notes}".split("\n\n")
        if paragraph[:1].isupper() and not re.search(r"===|\\|Array API", paragraph)
    ]
