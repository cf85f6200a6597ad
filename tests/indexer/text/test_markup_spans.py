"""Properties of cleaning that hold for any text, however it is marked up."""

import re

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from indexer.text import cleaning
from indexer.text.cleaning import CleanText
from indexer.text.document import MAX_CHARACTERS, Document
from indexer.text.markup.plain import is_plain

MARKUP = [
    *"<html> <p> </p> <b> </b> <nav> </nav> <main> <pre> <script> </script> <!-- --> < >".split(),
    *"&amp; &lt;p&gt; &lt;/p&gt; &eacute; [ ](/a) ![ ** _ ` ``` | # {{ }} {% %} [b] [/b]".split(),
    *"\\'e \\emph{ } $ ^ Ã© â€™ é 😀 窯 ｶﾞ ﬁ ⁶ © 2020 .png /a/b \x1b[1m \0 \ud800 \xad".split(" "),
    *["\n", "\r", "\r\n", "\n\n", "\t", "\n> ", "-\n", "\n    ", "---\na: b\n---\n", "Hi,\n"],
    *["From: a@b\nSubject: c\n\n", "\nAnn wrote:\n> ", "\nRegards\n", "<a href='x'>", "</a>"],
]
ALMOST_PLAIN = [
    *"Hi Re: Dear team kiln tempera ture Li et al 2020 Copyright All rights reserved Thanks".split(),
    *"png PNG yaml a- ( ) , . / : - # > | ~~~ === From:".split(),
    *[" "] * 12,
]


@seed(1)
@settings(max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(MARKUP) | st.none(), max_size=30))
def test_every_word_that_is_kept_points_at_itself(pieces):
    original = "".join(piece or f" w{place}w " for place, piece in enumerate(pieces))
    clean = CleanText(original)
    for word in re.finditer(r"w\d+w", clean.text):
        start, end = clean.original_span(*word.span())
        assert original[start:end] == word[0]


@pytest.mark.parametrize(
    ("original", "phrase", "source"),
    [
        ("<p>Hot <b>salt</b> glaze</p>", "salt glaze", "salt</b> glaze"),
        ("# 窯\n\nA [café](/a) table", "café", "café"),
        ("&lt;p&gt;A caf&amp;eacute; table&lt;/p&gt;", "café", "caf&amp;eacute;"),
        ("A cafÃ© table", "café", "cafÃ©"),
        ("陶芸の窯".encode().decode("latin-1"), "窯", "窯".encode().decode("latin-1")),
        ("Slow evapo-\nration helps", "evaporation", "evapo-\nration"),
    ],
)
def test_a_repaired_phrase_points_at_its_source(original, phrase, source):
    clean = CleanText(original)
    at = clean.text.index(phrase)
    start, end = clean.original_span(at, at + len(phrase))
    assert original[start:end] == source


@seed(1)
@settings(max_examples=1000, deadline=None)
@given(st.lists(st.sampled_from(ALMOST_PLAIN), max_size=12).map("".join))
def test_no_step_would_change_what_passes_for_plain(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cleaning, "is_plain", lambda _: False)
        assert not is_plain(text) or CleanText(text).text == text


@pytest.mark.parametrize("unit", ["<div>", '<a b="', "<!--", "[a](", "{{", "(Li, ", '"', "\\emph{"])
def test_the_longest_text_of_unclosed_markup_is_read(unit):
    text = "Salt glazes. " + unit * (MAX_CHARACTERS // len(unit))
    [passage] = Document.from_text(text).passages
    assert CleanText(passage.text).text.startswith("Salt glazes.")
