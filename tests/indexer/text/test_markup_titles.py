"""The titles that pages, Markdown files and messages give themselves. All are model-written."""

import pytest

from indexer.text.batch import TokenBatch
from indexer.text.document import Document, Passage
from indexer.text.titles import find_title

TITLED = [
    "---\nlayout: post\ntitle: Salt glazes\n---\n# Notes\nText",
    '---\rseo:\r  title: Other\rtitle: "Salt glazes" # short\r---\rText',
    "\ufeff---\r\ntitle: >-\r\n  Salt glazes\r\ndraft: true\r\n---\r\nText",
    "+++\ntitle = 'Salt glazes'\n+++\nText",
    "---\ndraft: true\n---\n\n# Salt glazes\nText",
    "# Salt glazes\rText",
    "Salt glazes\n===\nText",
    "<html><head><title>\n Salt glazes | The Potters' Weekly</title></head><p>Text",
    "<html><title>Clay - Salt glazes</title><body><h1>Salt glazes</h1>",
    f"<html><style>{'a{}' * 5000}</style><TITLE>Salt glazes</TITLE><p>Text",
    "<html><body><svg><title>Logo</title></svg><h1>Salt glazes</h1>",
    "From: ann@example.org\nSubject: Re: Salt glazes\n\nText",
]


@pytest.mark.parametrize("text", TITLED, ids=range(len(TITLED)))
def test_a_body_with_no_title_has_its_own(text):
    assert find_title(text) == "Salt glazes"
    tokens = TokenBatch([Document.from_text(text)], "en")
    [first] = (tokens.in_title & (tokens.records["length"] == len("Salt"))).nonzero()
    [span] = tokens.spans(first, first * 0 + 2)
    assert (span.field, text[span.start : span.end]) == ("body", "Salt glazes")


def test_a_title_field_comes_first():
    passages = Document.from_text(TITLED[0], "Kilns").passages
    assert [passage.text for passage in passages if passage.is_title] == ["Kilns"]


@pytest.mark.parametrize("text", ["Salt glazes\n\nText", "Set <title>Home</title> first", "#tag"])
def test_other_text_has_no_title(text):
    assert find_title(text) is None
    assert Document.from_text(text).passages == (Passage("body", 0, text, False),)
