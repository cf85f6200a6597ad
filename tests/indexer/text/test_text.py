import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.text.acronyms import defined_acronyms
from indexer.text.batch import TokenBatch, phrase_keys
from indexer.text.candidates import Candidates
from indexer.text.cleaning import CleanText
from indexer.text.document import MAX_CHARACTERS, Document
from indexer.text.keys import concept_key
from indexer.text.languages import detect_language

FRAGMENTS = [
    *"heat pump Pumps of the IL-6 C++ .NET real-time 's 3.5 café e\u0301 İ ß ﬁ 😀 שלום".split(),
    *"音声 認識 の ﾃﾞｰﾀ ＧＰＵ X線 。 、 ・ ㍿ 深度学习".split(),
    *'<b> </b> <p> &amp; &nbsp; &eacute; <!-- --> ]( ) ``` - . , " < \\'.split(),
    *[" ", " ", " ", "  ", "\n", "\r\n", "\n\n", "\t", "\u3000", "\u00ad", "\0", "\ud800"],
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join) | st.text(max_size=40)


def phrases(document, language="en"):
    if isinstance(document, str):
        document = Document.from_text(document)
    candidates = Candidates(tokens := TokenBatch([document], language))
    spans = zip(
        tokens.start[candidates.first],
        tokens.end[candidates.first + candidates.size - 1],
        strict=True,
    )
    return {tokens.text[start:end] for start, end in spans}


@given(st.lists(texts, max_size=3), st.sampled_from(["en", "ja", "zh", "fr", "und"]))
def test_tokens_tile_the_text_and_spans_point_at_their_phrases(values, language):
    document = Document.from_record("", {"body": values}, ["body"])
    detect_language(document)
    candidates = Candidates(tokens := TokenBatch([document], language))
    assert "".join(tokens.words(0, len(tokens))).replace(" ", "") == tokens.text.replace(" ", "")
    last = candidates.first + candidates.size - 1
    for span, start, end in zip(
        tokens.spans(candidates.first, candidates.size),
        tokens.start[candidates.first],
        tokens.end[last],
        strict=True,
    ):
        original = CleanText(values[span.item][span.start : span.end]).text
        assert concept_key(tokens.text[start:end], "und").removeprefix("und:") in concept_key(
            original, "und"
        )


@given(st.lists(texts, min_size=1, max_size=4), st.sampled_from(["en", "ja"]))
def test_a_documents_terms_do_not_depend_on_its_batch(bodies, language):
    documents = [Document.from_text(body) for body in bodies]
    together, alone = (
        Candidates(TokenBatch(part, language)) for part in (documents, documents[-1:])
    )
    assert together.key[together.bounds[-2] :].tolist() == alone.key.tolist()


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("en", ["back-propagation", "Backpropagation", "back propagation", "back‐propagation"]),
        ("en", ["database", "data bases", "data-base"]),
        ("en", ["multi-agent systems", "multiagent system"]),
        ("en", ["on-line learning", "online learning"]),
        ("en", ["GPUs", "GPU", "ＧＰＵ"]),
        ("en", ["behaviour optimisation", "behavior optimization"]),
        ("en", ["Alzheimer's disease", "Alzheimer’s disease", "Alzheimer disease"]),
        ("ja", ["コンピューター", "コンピュータ", "ｺﾝﾋﾟｭｰﾀ"]),
        ("ja", ["ニューラル・ネットワーク", "ニューラルネットワーク"]),
        ("fr", ["réseaux sémantiques", "Réseau sémantique"]),
    ],
)
def test_spellings_share_their_keys(language, spellings):
    assert len(set(phrase_keys(spellings, language).tolist())) == 1
    assert len({concept_key(spelling, language) for spelling in spellings}) == 1


def test_different_things_keep_their_labels_apart():
    words = [
        "C",
        "C++",
        "C#",
        "organ",
        "organization",
        "IL-6",
        "IL-8",
        "news",
        "new",
        "AIDS",
        "aid",
    ]
    assert len({concept_key(word, "en") for word in words}) == len(words)


@pytest.mark.parametrize(
    "gap", [". ", ", ", "\n\n", "\n- ", "\n2. ", "</li><li>", "<br>", "\t", " | ", " - "]
)
def test_no_phrase_crosses_a_boundary(gap):
    assert phrases(f"apples{gap}oranges") == {"apples", "oranges"}


def test_no_phrase_crosses_a_field_or_an_array_item():
    record = {"title": "apples", "a": [{"b": "pears"}, {"b": ["plums"]}], "a.b": "figs"}
    assert phrases(Document.from_record("", record, ["title", "a.b"])) == {
        "apples",
        "pears",
        "plums",
        "figs",
    }


@pytest.mark.parametrize(
    "name",
    [
        "Node.js",
        "ASP.NET",
        "F#",
        "H5N1",
        "TCP/IP",
        "R&D",
        "GPT-4",
        "U.S.",
        "5G",
        "2,000-year-old",
        "IT",
    ],
)
def test_names_stay_whole(name):
    assert phrases(f"It is about ({name}), and {name}") == {name}
    assert name in phrases(f"これは{name}を使う。", "ja")


def test_markup_addresses_and_blobs_are_not_text():
    text = (
        '<style>p {color: red}</style><!-- hidden --><a href="/away">apples</a>, '
        "[pears](http://x.example/link), https://x.example/path, me@x.example, "
        f"{'ab12' * 10}, ```code block```"
    )
    assert phrases(text) == {"apples", "pears"}
    assert "heat pumps" in phrases("\x1b[32mheat\x1b[0m pumps")
    assert "limit" in phrases("if x<limit and y>0")


@pytest.mark.parametrize(
    "text",
    ["a" * 10**6, "<div>" * 10_000 + "</div>" * 10_000, "<a b " * 10**5, "<script>" * 10**5, " " * 10**6 + "\n", "-a" * 10**5, "e" + "\u0301" * 10**5, "ア" * 50_000, "](" * 10**5],
    ids=lambda text: ascii(text[:6]),
)  # fmt: skip
def test_hostile_text_does_not_hide_the_rest(text):
    document = Document.from_text("heat pumps. " + text)
    assert "heat pumps" in phrases(document, "ja" if text[0] == "ア" else "en")


def test_a_hyphen_at_the_end_of_a_line():
    assert phrases("algo- \nrithm, algorithm, real-\ntime") == {"algorithm", "real-time"}


def test_a_cut_is_recorded():
    document = Document.from_text("word " * 2_000_000, "Title")
    assert (document.was_cut, sum(len(p.text) for p in document.passages)) == (True, MAX_CHARACTERS)


def test_acronym_definitions():
    text = "We use hidden Markov models (HMMs) for quality of service (QoS) in Japan (USA)."
    assert defined_acronyms(text) == {"HMMs": "hidden Markov models", "QoS": "quality of service"}
