"""Controlled vocabularies and curation files."""

import io
import re
from pathlib import Path

from indexer.errors import InputError
from indexer.files.json_values import parse_json
from indexer.files.limits import whole_text, within_memory
from indexer.files.opening import read_lines
from indexer.files.tables import LINES_ABOVE_HEADER, find_header, plain_name, read_table
from indexer.tagging.output.curation import Rule, rules_from_json

_SKOS_FORMATS = {".ttl": "turtle", ".nt": "nt", ".rdf": "xml", ".xml": "xml", ".skos": "xml"}
_LABEL_COLUMNS = ("label", "preflabel", "preferred label", "term", "keyword")
_SYNONYM_COLUMN = re.compile(r"alt|synonym|variant")


def read_rules(path: str) -> tuple[Rule, ...]:
    with within_memory(path):
        return rules_from_json(parse_json(path, whole_text(path, read_lines(path))))


def read_vocabulary(path: str, language: str, encoding: str | None = None) -> list[list[str]]:
    """Each concept's label, then its alternatives."""
    with within_memory(path):
        return _read_entries(path, whole_text(path, read_lines(path, encoding)), language)


def _read_entries(path: str, text: str, language: str) -> list[list[str]]:
    lines = io.StringIO(text, newline="").readlines()
    suffix = Path(path.lower().removesuffix(".gz")).suffix
    if suffix in _SKOS_FORMATS:
        entries = _read_skos(path, text, _SKOS_FORMATS[suffix], language)
    elif suffix == ".txt" and not find_header(lines[:LINES_ABOVE_HEADER], _LABEL_COLUMNS):
        entries = [[line.strip()] for line in lines if line.strip()]
    else:
        rows = read_table(
            path, iter(lines), _LABEL_COLUMNS, remedy="Add a header: label,alternatives"
        )
        entries = [entry for row in rows if (entry := _entry(row))]
    if not entries:
        raise InputError(f"{path} holds no labelled concept")
    return entries


def _entry(row: dict[str, str]) -> list[str]:
    cells = {plain_name(name): cell.strip() for name, cell in row.items()}
    label = next((cells[name] for name in _LABEL_COLUMNS if cells.get(name)), None)
    others = "|".join(cell for name, cell in cells.items() if _SYNONYM_COLUMN.match(name))
    return [label, *filter(None, map(str.strip, re.split("[|;\n]", others)))] if label else []


def _read_skos(path: str, text: str, syntax: str, language: str) -> list[list[str]]:
    from rdflib import SKOS, Graph

    try:
        graph = Graph().parse(data=text, format=syntax)
    except Exception as error:  # each of rdflib's parsers has errors of its own
        raise InputError(
            f"{path} is not valid SKOS: {' '.join(str(error).split())[:200]}"
        ) from error

    def in_language_first(label: object) -> tuple[bool, str]:
        return not (getattr(label, "language", None) or language).startswith(language), str(label)

    return sorted(
        [
            str(label)
            for kind in (SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel)
            for label in sorted(graph.objects(concept, kind), key=in_language_first)
        ]
        for concept in graph.subjects(SKOS.prefLabel, unique=True)
    )
