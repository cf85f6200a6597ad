"""Vocabulary files, and which phrases their labels match."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import Graph

from indexer.errors import InputError
from indexer.files.vocabularies import read_rules, read_vocabulary
from indexer.tagging.options import Options
from indexer.tagging.output.curation import Rule, rules_from_json, rules_to_json
from indexer.tagging.output.postprocessing import PostProcessor
from indexer.tagging.results import Keyphrase
from indexer.text.keys import concept_key
from tests.indexer.files import samples
from tests.indexer.files.samples import save

PREFIXES = """@prefix s: <http://www.w3.org/2004/02/skos/core#> .
@prefix x: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix dct: <http://purl.org/dc/terms/> .
"""
SKOS = PREFIXES + '<urn:a> s:prefLabel "rye"@en; s:altLabel "seigle noir"@en, "sécale"@en .'
RYE = [["rye", "seigle noir", "sécale"]]
SPOKEN = PREFIXES + (
    '<urn:a> s:prefLabel "oven"@en-GB, "four"@fr, "オーブン"@ja; s:altLabel "窯"@ja, "AGA" .'
)


def as_syntax(syntax):
    return Graph().parse(data=SKOS).serialize(format=syntax)


SAVED = {
    "turtle.ttl": SKOS,
    "turtle.skos": "# Grains\n" + SKOS,
    "mac.ttl": SKOS.replace("\n", "\r"),
    "triples.txt": as_syntax("nt"),
    "xml.owl": as_syntax("xml"),
    "latin.rdf": as_syntax("xml").replace("utf-8", "ISO-8859-1").encode("latin-1"),
    "linked.json": as_syntax("json-ld"),
    "named.jsonld": {"@id": "urn:g", "@graph": json.loads(as_syntax("json-ld"))},
    "scheme.ttl": SKOS + '<urn:s> a s:ConceptScheme; s:prefLabel "Grains" .',
    "extended.ttl": PREFIXES + '<urn:a> x:prefLabel [x:literalForm "rye"];'
    ' x:altLabel [x:literalForm "seigle noir"]; x:hiddenLabel [x:literalForm "sécale"] .',
    "table.csv": "Term;Synonyms\nrye;seigle noir|sécale\n",
    "table.txt": "Preferred term\tUsed for\nrye\tseigle noir; sécale\n",
    "annif.csv": "uri,notation,label_fr,label_en,altLabel@fr\nurn:a,1,seigle noir,rye,sécale\n",
    "table.xlsx": samples.workbook({"Terms": [["label", "alt 1", "alt 2"], *RYE]}),
}


@pytest.mark.parametrize("name", SAVED)
def test_vocabularies_as_people_save_them(tmp_path, caplog, name):
    assert read_vocabulary(save(tmp_path, name, SAVED[name]), "en") == RYE
    assert "skipped" not in caplog.text and "not read" not in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "labels", "notice"),
    [
        ("a.tsv", "<urn:a>\trye\t1.2\nhttp://a.test/b\toat\n", ["rye", "oat"], ""),
        ("a.txt", "rye\nlabel\n\noat, rolled\n", ["rye", "label", "oat, rolled"], ""),
        ("a.tsv", '"<urn:a>"\t"rye, ""dark"""\r\n', ['rye, "dark"'], ""),
        ("a.txt", "label\nrye\n", ["rye"], "taken for a header"),
        ("a.csv", "term_id,term,see\n1,rye,oat\n2,,oat\n", ["rye"], "1 row with no label"),
        ("a.csv", "term,see\nrye,oat\n", ["rye"], "not read: see"),
        ("a.csv", f"label\nrye\n{'oat ' * 60}\n***\n", ["rye"], "skipped 2 labels"),
    ],
)
def test_lists(tmp_path, caplog, name, content, labels, notice):
    assert read_vocabulary(save(tmp_path, name, content)) == [[label] for label in labels]
    assert notice in caplog.text


def test_deprecated_concepts_lead_to_their_successors(tmp_path, caplog):
    concepts = """<urn:a> s:prefLabel "maize"; dct:replaces <urn:b> .
    <urn:b> s:prefLabel "corn"; owl:deprecated true; dct:isReplacedBy <urn:c> .
    <urn:c> s:prefLabel "Indian corn"; owl:deprecated true; dct:isReplacedBy <urn:b> .
    <urn:d> s:prefLabel "grist"; owl:deprecated true ."""
    path = save(tmp_path, "a.ttl", PREFIXES + concepts)
    assert read_vocabulary(path) == [["maize", "Indian corn", "corn"]]
    assert "grist" in caplog.text


def test_nothing_outside_the_file_is_loaded(tmp_path):
    other = tmp_path / "other.json"
    save(tmp_path, other.name, {"@context": {"n": "http://www.w3.org/2004/02/skos/core#prefLabel"}})
    uri = other.as_uri()
    for context in uri, [{}, [uri]], {"@import": uri}, {"n": {"@id": "urn:n", "@context": uri}}:
        with pytest.raises(InputError, match="never fetch"):
            read_vocabulary(save(tmp_path, "a.jsonld", {"@context": context, "n": "rye"}))
    entity = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{uri}">]><rdf:RDF'
    with pytest.raises(InputError, match="external entity"):
        read_vocabulary(save(tmp_path, "a.rdf", as_syntax("xml").replace("<rdf:RDF", entity)))


def test_a_vocabulary_given_as_rules_names_the_option(tmp_path):
    with pytest.raises(InputError, match="--vocabulary"):
        read_rules(save(tmp_path, "a.csv", SAVED["table.csv"]))


def tags(rules, spelling, language="en"):
    postprocessor = PostProcessor(Options(), rules)
    return [tag.text for tag in postprocessor.tags([Keyphrase(spelling, 0.9, True)], language, {})]


@pytest.mark.parametrize(
    ("shown", "spelling", "language", "expected"),
    [
        (None, "four", "en", []),
        (None, "four", "fr", ["four"]),
        (None, "ovens", "en", ["oven"]),
        (None, "窯", "ja", ["オーブン"]),
        (None, "AGA", "de", ["oven"]),
        ("en", "窯", "ja", ["oven"]),
        ("fr", "oven", "en", ["four"]),
        ("fr", "four", "en", []),
    ],
)
def test_labels_match_in_their_language(tmp_path, shown, spelling, language, expected):
    rule = Rule.of("restrict", read_vocabulary(save(tmp_path, "a.ttl", SPOKEN), shown))
    stored = json.loads(json.dumps(rules_to_json([rule])))
    assert tags(rules_from_json(stored), spelling, language) == expected


def test_acronyms_match_only_as_acronyms():
    entries = [
        ["random-access memory", "RAM"],
        ["sheep", "ram"],
        ["World Health Organization", "WHO"],
    ]
    rules = [Rule.of("restrict", entries)]
    assert tags(rules, "RAM") == tags(rules, "RAMs") == ["random-access memory"]
    assert tags(rules, "Rams") == ["sheep"]
    assert tags(rules, "who") == []
    key = concept_key("who", "en")
    assert PostProcessor(Options(), rules).display_form(key, "en", {key: "WHO"}, "who") is None
    assert tags([Rule.of("restrict", [["RYE"], ["OAT CAKES"]])], "rye") == ["RYE"]
    assert tags([Rule.of("merge", [["memory", "RAM"]])], "ram") == ["memory"]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.permutations([["rye", "grain"], ["grain", "oat", "rye"], ["oat", "rye"]]))
def test_a_preferred_label_beats_an_alternative(entries):
    rules = [Rule.of("prefer", entries)]
    assert [tags(rules, label) for label, *_ in entries] == [[label] for label, *_ in entries]


def test_tag_takes_a_vocabulary(tmp_path):
    command = [sys.executable, "-m", "indexer.cli", "tag", "--method", "fast", "--jobs", "1"]
    command += ["--vocabulary", save(tmp_path, "a.csv", "label,alt\nstarter,wild yeast\n")]
    text = b"Wild yeast lifts the dough. Feed wild yeast with flour every day."
    output = subprocess.check_output([*command, "--exclusive"], input=text)
    assert json.loads(output)["keyphrases"] == ["starter"]
