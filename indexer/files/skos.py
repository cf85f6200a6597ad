"""The concepts of a SKOS or SKOS-XL thesaurus, in any of RDF's usual syntaxes."""

import logging
import re
import warnings
from collections import defaultdict
from typing import Any

from indexer.errors import InputError
from indexer.files.concepts import Concept, Term
from indexer.files.json_values import parse_json
from indexer.files.notices import counted, listed, notify

_LIKE_TURTLE = {".ttl": "turtle", ".n3": "turtle", ".nt": "nt", ".trig": "trig", ".nq": "nquads"}
_SYNTAX_BY_SUFFIX = {
    **_LIKE_TURTLE,
    **dict.fromkeys([".rdf", ".owl", ".xml", ".skos"], "xml"),
    **dict.fromkeys([".json", ".jsonld"], "json-ld"),
}
_SYNTAX_BY_START = (
    (r"<(?:\?xml|!DOCTYPE|!--|(?:\w+:)?RDF\s|[\w:]+\s+xmlns)", "xml"),
    (r'(?:\[\s*)?\{\s*"', "json-ld"),
    (r"(?:#.*\s+)*+(?:@prefix|@base|(?i:prefix\s+\w*:|base\s+<)|<\S+>\s+(?:<\S+>|a)\s)", "turtle"),
)
_EXTERNAL_ENTITY = re.compile(r"<!ENTITY\s+(?:%\s+)?\S+\s+(?:SYSTEM|PUBLIC)\b")
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"


def rdf_syntax(suffix: str, text: str) -> str | None:
    """rdflib's name for the syntax, if the text is RDF."""
    start = text[:10_000].lstrip()
    shown = next((syntax for sign, syntax in _SYNTAX_BY_START if re.match(sign, start)), None)
    if shown == "turtle":
        return _LIKE_TURTLE.get(suffix, shown)
    return shown or _SYNTAX_BY_SUFFIX.get(suffix)


def read_skos(path: str, text: str, syntax: str) -> list[Concept]:
    """A deprecated concept's labels become alternatives of the one that replaces it."""
    from rdflib import OWL, RDF, SKOS

    graph = _parse(path, text, syntax)
    preferred = _labels(graph, "prefLabel")
    for grouping in SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection:
        for node in graph.subjects(RDF.type, grouping):
            preferred.pop(node, None)
    alternative, hidden = _labels(graph, "altLabel"), _labels(graph, "hiddenLabel")
    concepts = {
        node: Concept(preferred[node], alternative[node] + hidden[node]) for node in preferred
    }
    deprecated = {
        node: concepts.pop(node, Concept([], alternative[node]))
        for node, flag in graph.subject_objects(OWL.deprecated, unique=True)
        if str(flag).lower() in ("true", "1")
    }
    dropped = []
    for node, old in sorted(deprecated.items(), key=lambda item: item[1]):
        successors = _successors(graph, node, deprecated) & concepts.keys()
        if len(successors) == 1:
            concepts[successors.pop()].alternatives.extend(old.preferred + old.alternatives)
        elif old.preferred:
            dropped.append(old.preferred[0].text)
    if dropped:
        notify(
            f"{path}: skipped {counted(len(dropped), 'deprecated concept')} with no single "
            f"successor: {listed(dropped, 5)}"
        )
    return sorted(concepts.values())


def _labels(graph: Any, name: str) -> defaultdict[Any, list[Term]]:
    from rdflib import SKOS, Literal, Namespace

    extended = Namespace(_SKOS_XL)
    labels = defaultdict(list)
    for route in SKOS[name], extended[name] / extended.literalForm:
        for node, label in graph.subject_objects(route):
            if isinstance(label, Literal):
                labels[node].append(Term(str(label), label.language or ""))
    for terms in labels.values():
        terms.sort()
    return labels


def _successors(graph: Any, old: Any, deprecated: dict[Any, Concept]) -> set[Any]:
    """Where the replacements lead, through any that are themselves deprecated."""
    from rdflib import DCTERMS

    reached: set[Any] = set()
    pending = [old]
    while pending:
        node = pending.pop()
        new = {*graph.objects(node, DCTERMS.isReplacedBy), *graph.subjects(DCTERMS.replaces, node)}
        pending.extend((new - reached) & deprecated.keys())
        reached |= new
    return reached


def _parse(path: str, text: str, syntax: str) -> Any:
    from rdflib import Dataset

    if syntax == "json-ld":
        _refuse_remote_contexts(path, parse_json(path, text))
    if syntax == "xml" and _EXTERNAL_ENTITY.search(text):
        raise InputError(f"{path} refers to an external entity, which we never load; write it out")
    # It logs a traceback for each date or address that it dislikes, and we use neither.
    logging.getLogger("rdflib").setLevel(logging.ERROR)
    graph = Dataset(default_union=True)
    try:
        with warnings.catch_warnings(action="ignore"):
            graph.parse(data=re.sub(r"\r\n?", "\n", text.lstrip()), format=syntax)
    except MemoryError:
        raise
    except Exception as error:  # each of rdflib's parsers has errors of its own
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{path} is not valid SKOS: {cause}") from error
    return graph


def _refuse_remote_contexts(path: str, document: Any) -> None:
    """rdflib would fetch them, from the network or from this machine's files."""
    pending = [("", document)]
    while pending:
        name, value = pending.pop()
        if isinstance(value, dict):
            pending.extend(value.items())
        elif isinstance(value, list):
            pending.extend((name, item) for item in value)
        elif name in ("@context", "@import") and value is not None:
            raise InputError(
                f"{path} takes its context from {str(value)[:100]!r}, which we never fetch; "
                "put the context in the file, or export the vocabulary as Turtle"
            )
