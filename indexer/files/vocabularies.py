"""Controlled vocabularies and curation files."""

from indexer.errors import InputError
from indexer.files import kinds
from indexer.files.concepts import Concept, as_vocabulary
from indexer.files.decoding import read_lines, split_lines
from indexer.files.json_values import parse_json
from indexer.files.kinds import Kind
from indexer.files.limits import whole_text, within_memory
from indexer.files.opening import OpenFile, open_file, suffix_of
from indexer.files.skos import rdf_syntax, read_skos
from indexer.files.term_tables import read_term_lines, read_term_table
from indexer.files.workbooks import read_each_sheet
from indexer.tagging.output.curation import Rule, Vocabulary, rules_from_json

_AS_VOCABULARY = "give a vocabulary with --vocabulary, or to kpindex curate vocabulary"


def read_rules(path: str) -> tuple[Rule, ...]:
    with within_memory(path), open_file(path) as file:
        text = "" if kinds.is_binary_kind(file) else whole_text(path, read_lines(file))
        stored = parse_json(path, text) if text.lstrip().startswith("{") else None
    if stored is None or "@context" in stored:
        raise InputError(
            f"{path} is not a curation file, which kpindex curate export makes; {_AS_VOCABULARY}"
        )
    return rules_from_json(stored)


def read_vocabulary(
    path: str, language: str | None = None, encoding: str | None = None
) -> Vocabulary:
    """Each concept's label, then its alternatives.

    Documents get the labels of the given language, or else those of their own.
    """
    with within_memory(path), open_file(path) as file:
        vocabulary = as_vocabulary(path, _read_concepts(file, encoding), language)
    if not vocabulary:
        raise InputError(
            f"{path} holds no labelled concept; give SKOS with skos:prefLabel, a table with the "
            "column label, or a .txt list"
        )
    return vocabulary


def _read_concepts(file: OpenFile, encoding: str | None) -> list[Concept]:
    path, suffix = file.path, suffix_of(file.path)
    if kinds.is_binary_kind(file):
        with file.seekable() as content:
            if (kind := kinds.binary_kind(file, content)) not in (Kind.EXCEL, Kind.OLD_EXCEL):
                raise InputError(f"{path} is {kind.value}; save the vocabulary as CSV or .xlsx")
            return list(read_each_sheet(path, content, kind, read_term_table))
    text = whole_text(path, read_lines(file, encoding))
    if syntax := rdf_syntax(suffix, text):
        return read_skos(path, text, syntax)
    return list(read_term_lines(path, split_lines(text), is_named_text=suffix == ".txt"))
