"""Curation files: every format opens, and a bad file names its fault."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.errors import FormatError, InputError
from indexer.tagging.output.curation import CURATION_FORMAT, Rule, rules_from_json, rules_to_json

FORMAT_1 = """{"format": 1, "note": "kept by the library", "rules": [
 {"action": "block", "entries": [["case study", 404]]},
 {"action": "merge", "entries": [["sourdough", "wild  yeast bread"]]},
 {"action": "label", "entries": [["Rye", "rye"]], "by": "Ines"},
 {"action": "prefer", "entries": [["酵母", "イースト"], ["flour"]]},
 {"action": "restrict", "entries": [["oven"]]}]}"""


def test_format_1_opens_whole():
    assert rules_from_json(json.loads(FORMAT_1)) == (
        Rule("block", (("case study", "404"),)),
        Rule("merge", (("sourdough", "wild yeast bread"),)),
        Rule("label", (("Rye", "rye"),)),
        Rule("prefer", (("酵母", "イースト"), ("flour",))),
        Rule("restrict", (("oven",),)),
    )


phrases = st.text("abcé酵 -", max_size=8).map("x{}".format)
rules = st.builds(
    Rule.of,
    st.sampled_from(["block", "merge", "label", "prefer", "restrict"]),
    st.lists(st.lists(phrases, min_size=2, max_size=3), min_size=1, max_size=3),
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(rules, max_size=4))
def test_rules_survive_a_file(given_rules):
    assert rules_from_json(json.loads(json.dumps(rules_to_json(given_rules)))) == tuple(given_rules)


def test_a_newer_file_is_refused():
    with pytest.raises(FormatError, match="upgrade keyphrase-indexer"):
        rules_from_json({"format": CURATION_FORMAT.version + 1, "groups": []})


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ([], "not a curation file"),
        ({"rules": []}, "not a curation file"),
        ({"format": "one", "rules": []}, "not a curation file"),
        ({"format": 1}, "damaged"),
        (
            {"format": 2, "rules": [{"action": "prefer", "entries": [["a"]], "languages": [[]]}]},
            "one language for each",
        ),
        ({"format": 1, "rules": [{"action": "ban", "entries": [["a"]]}]}, r"rules\.0\.action"),
        ({"format": 1, "rules": [{"action": "block", "entries": ["rye"]}]}, r"entries\.0"),
        ({"format": 1, "rules": [{"action": "merge", "entries": [["rye"]]}]}, "synonym"),
    ],
)
def test_a_malformed_file_names_its_fault(stored, message):
    with pytest.raises(InputError, match=message):
        rules_from_json(stored)


def test_pydantic_is_not_imported_until_a_file_is_read():
    program = (
        "import sys, indexer.cli.main, indexer.files.vocabularies, indexer.tagging.tagger;"
        "sys.exit('pydantic' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
