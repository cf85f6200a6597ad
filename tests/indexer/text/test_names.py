"""Names stay whole. The texts are model-written."""

import pytest

from indexer import Tagger
from indexer.tagging.output.curation import Rule
from indexer.text.batch import phrase_keys

# The text, the name that must be a tag, and pieces that must not be.
NAMES = [
    ("Shellfish can carry hepatitis A. A vaccine against hepatitis A exists.", "hepatitis A", ["hepatitis", "A vaccine"]),
    ("S. aureus lives on skin. Soap removes S. aureus quickly.", "S. aureus", ["aureus", "S"]),
    ("Tumours exhaust CD8+ T cells. The drug revives CD8+ T cells.", "CD8+ T cells", ["CD8"]),
    ("Rubber is made from 1,3-butadiene. Plants leak 1,3-butadiene.", "1,3-butadiene", ["3-butadiene"]),
    ("Rust holds Fe(III). Bacteria reduce Fe(III) in mud.", "Fe(III)", ["Fe", "III"]),
    ("We match your 401(k). The 401(k) vests at once.", "401(k)", []),
    ("She sued under the Equality of Opportunity Act. Courts read the Equality of Opportunity Act widely.", "Equality of Opportunity Act", ["Opportunity Act", "Equality", "Act"]),
    ("Ask the Health and Safety Authority first. Only the Health and Safety Authority may inspect.", "Health and Safety Authority", ["Safety Authority"]),
    ("Clinics offer in vitro fertilisation. Few can pay for in vitro fertilisation.", "in vitro fertilisation", ["vitro", "vitro fertilisation"]),
    ("Barges leave St. Louis daily. Grain reaches St. Louis by rail.", "St. Louis", ["Louis", "St"]),
]  # fmt: skip


@pytest.mark.parametrize("method", ["fast", "full"])
@pytest.mark.parametrize(("text", "name", "pieces"), NAMES, ids=[name for _, name, _ in NAMES])
def test_a_name_is_a_tag_and_its_pieces_are_not(method, text, name, pieces):
    tagged = Tagger(method=method, present_only=True).tag(text)
    assert name in tagged.keyphrases
    assert not set(pieces) & set(tagged.keyphrases)
    spans = tagged.details[tagged.keyphrases.index(name)].spans
    assert [text[span.start : span.end] for span in spans] == [name, name]


def every_phrase(text, **options):
    return Tagger(method="tfidf", top=100, language="en", **options).tag(text).keyphrases


def test_what_only_looks_like_a_name():
    assert not any(" " in p and "." in p for p in every_phrase("It is in C. Python is slower."))
    assert "Spain and Portugal" not in every_phrase("We toured Spain and Portugal by bus.")
    assert not any("I" in p.split() for p in every_phrase("These are tools I trust."))
    assert "Toronto" in every_phrase("He left the University of Toronto in May.")


def test_no_tag_begins_with_an_article():
    text = "The elderly live in the Netherlands. The state helps the elderly and the body ages."
    tags = Tagger(top=50).tag(text).keyphrases
    assert "Netherlands" in tags
    assert not [tag for tag in tags if tag.lower().startswith(("the ", "a ", "an "))]


def test_a_vocabulary_may_ask_for_an_article_or_a_piece():
    rule = Rule.of("restrict", [["The Hague"], ["Human Rights"]])
    tags = every_phrase("In The Hague sits a Court of Human Rights.", curation=[rule])
    assert sorted(tags) == ["Human Rights", "The Hague"]


@pytest.mark.parametrize(
    ("name", "words"),
    [("Fe(III)", "Fe III"), ("1,3-diol", "1 3-diol"), ("CD8+ cells", "CD8 cells"), ("S. aureus", "S aureus")],
)  # fmt: skip
def test_a_names_term_key_is_that_of_its_words_as_models_have_stored_it(name, words):
    first, second = phrase_keys([name, words], "en")
    assert first == second
