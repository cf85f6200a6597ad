"""Accuracy and speed on files, for us and the peers, each as a whole process."""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from benchmarks.peers import SETTINGS
from indexer.evaluation.measures import document_measures
from indexer.text.document import Document
from indexer.text.languages import detect_language

KPINDEX = (sys.executable, "-m", "indexer.cli")


def as_record(document: Document) -> dict[str, str]:
    return {"id": document.id, "title": "", "body": ""} | {
        p.field: p.text for p in document.passages
    }


def as_text(document: Document) -> str:
    return ". ".join(passage.text for passage in document.passages)


def f1_at_5(documents: Sequence[Document], predicted: Sequence[Sequence[str]]) -> float | None:
    found = [document_measures(*pair) for pair in zip(documents, predicted, strict=True)]
    values = [measures["F1@5"] for measures in found if measures]
    return round(100 * fmean(values), 1) if values else None


def _run(command: Sequence[str], lines: list[Any], documents: Sequence[Document]) -> dict[str, Any]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    given = "".join(json.dumps(line) + "\n" for line in lines)
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}
    output = subprocess.check_output(command, input=given.encode(), env=one_thread)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    predicted = [json.loads(line)["keyphrases"] for line in output.splitlines()]
    return {
        "documents": len(documents),
        "F1@5": f1_at_5(documents, predicted),
        "documents per CPU-second": round(len(documents) / seconds, 1),
    }


def compare(
    documents: list[Document], methods: Sequence[str], peer_limits: dict[str, int]
) -> Iterator[dict[str, Any]]:
    """A peer's row is its most accurate setting, on the first peer_limits[name] documents."""
    for method in methods:
        command = [*KPINDEX, "tag", "-", "--method", method]
        yield {"system": method, **_run(command, list(map(as_record, documents)), documents)}
    language = detect_language(documents[0])
    for name, limit in peer_limits.items():
        if name == "KeyBERT" and language != "en":
            continue
        part, rows = documents[:limit], []
        for setting in SETTINGS[name]:
            command = [sys.executable, "-m", "benchmarks.peers", setting, language]
            rows.append({"system": setting, **_run(command, list(map(as_text, part)), part)})
        yield max(rows, key=lambda row: (row["F1@5"] or 0, row["documents per CPU-second"]))
