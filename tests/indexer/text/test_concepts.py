"""One key and one display form for one concept. The cases are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import Tagger
from indexer.corpus.keywords import Tally, choose_display_forms
from indexer.demo.samples import sample_records
from indexer.tagging.output.curation import Rule
from indexer.text.acronyms import defined_acronyms
from indexer.text.keys import concept_key

NUMBERS = [
    pair.split("/")
    for pair in """niche/niches batch/batches smoothie/smoothies city/cities campus/campuses
    house/houses bus/buses crisis/crises hypothesis/hypotheses phase/phases menu/menus taxi/taxis
    shoe/shoes tomato/tomatoes lens/lenses gas/gases quiz/quizzes box/boxes sock/socks
    child/children fireman/firemen specimen/specimens mouse/mice bookshelf/bookshelves
    matrix/matrices criterion/criteria larva/larvae bureau/bureaux API/APIs LLM/LLMs""".split()
]
CASES = [str, str.lower, str.upper, str.title]


@pytest.mark.parametrize("forms", NUMBERS, ids="/".join)
@pytest.mark.parametrize("pattern", ["{}", "modern {}", "{} of choice"])
def test_numbers_share_a_key_in_any_case(forms, pattern):
    spellings = [case(pattern.format(form)) for form in forms for case in CASES]
    assert len({concept_key(spelling, "en") for spelling in spellings}) == 1


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("en", "cache line/cacheline/cache-lines"),
        ("en", "Vue.js/VueJS/vuejs"),
        ("en", "https/HTTPS"),
        ("en", "time window/Time Windows"),
        ("de", "Oberstes Gericht/Obersten Gerichts/oberste gerichte"),
        ("de", "Stadtwald/Stadtwälder/Stadt-Wäldern"),
        ("fr", "journal local/Journaux locaux"),
        ("fr", "État/Etats"),
        ("es", "luz solar/luces solares"),
        ("es", "canción/Canciones"),
        ("pt", "painel solar/painéis solares"),
        ("pt", "eleição/eleições"),
        ("ru", "рынок труда/Рынки труда/рынком труда"),
        ("ko", "Design Pattern/design patterns"),
        ("tr", "kitap/Kitaplar/kitabı"),
        ("ar", "طاقة شمسية/الطاقة الشمسية"),
        ("fa", "کتاب/کتاب‌ها/کتابها"),
        ("he", "מערכת/מערכות/המערכת"),
    ],
)
def test_spellings_of_one_concept(language, spellings):
    assert len({concept_key(spelling, language) for spelling in spellings.split("/")}) == 1


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", "http https FTP FTPS GP GPS IO iOS SAR SARS base basis July Julie ramen Raman"),
        ("en", "universe university status statue use US"),
        ("de", "Arbeit Arbeiter Wand Wanderung"),
        ("fr", "univers université cour cours"),
        ("es", "puerto puerta universo universidad"),
        ("th", "ข้าว ขาว ข่าว"),
        ("hi", "काम कम"),
        ("ar", "مكتب مكتبة"),
    ],
)
def test_different_words(language, words):
    assert len({concept_key(word, language) for word in words.split()}) == len(words.split())


def shown(uses, definitions=(), language="en"):
    """Each spelling's display form, given the number of documents that it is a tag of."""
    tally = Tally()
    for spelling, count in uses.items():
        for _ in range(count):
            tally.add(language, [(spelling, 1.0, True)], {})
    for definition in definitions:
        tally.add(language, [], definition)
    forms = choose_display_forms(tally, {})
    return {spelling: forms[concept_key(spelling, language)] for spelling in uses}


@settings(derandomize=True, max_examples=60)
@given(st.data())
def test_no_two_display_forms_differ_only_in_number_or_case(data):
    nouns = [*NUMBERS, ["TSV", "TSVs"], ["XKB", "XKBs"]]
    chosen = data.draw(st.lists(st.sampled_from(nouns), min_size=1, max_size=3))
    spellings = st.sampled_from([case(form) for pair in chosen for form in pair for case in CASES])
    forms = set(shown(data.draw(st.dictionaries(spellings, st.integers(1, 9)))).values())
    assert len({form.lower() for form in forms}) == len(forms)
    for pair in chosen:
        assert pair not in NUMBERS or sum(f.lower() in map(str.lower, pair) for f in forms) <= 1


def test_an_unknown_acronyms_final_s_is_judged_by_the_corpus():
    assert set(shown({"TSV": 5, "TSVs": 9, "TSVS": 1}).values()) == {"TSVs"}
    assert shown({"GP": 1, "GPs": 5, "GPS": 9}) == {"GP": "GP", "GPs": "GP", "GPS": "GPS"}


def test_phrases_with_one_stem_stay_apart():
    uses = {"computer science": 3, "computational science": 2, "organ donor": 1}
    assert shown(uses) == {spelling: spelling for spelling in uses}
    assert set(shown({"topic model": 1, "topic modeling": 3}).values()) == {"topic modeling"}


def test_capitals_of_headings_lose_and_those_of_names_win():
    assert shown({"Wind Power": 6, "wind power": 4})["Wind Power"] == "wind power"
    assert shown({"Kubernetes": 6, "kubernetes": 4})["kubernetes"] == "Kubernetes"
    assert shown({"fast Fourier Transform": 5, "fast Fourier transform": 1}).popitem()[1].endswith("transform")  # fmt: skip


def test_when_an_acronym_joins_its_long_form():
    defined = [{"VR": "virtual reality"}]
    assert shown({"VR": 30, "vr": 5, "virtual reality": 40}, defined)["vr"] == "virtual reality"
    assert shown({"VR": 30, "virtual reality": 2}, defined)["virtual reality"] == "virtual reality"
    assert shown({"VR": 30, "virtual reality": 40, "voice recognition": 35}, defined)["VR"] == "VR"
    uses = {"CAR": 3, "car": 3, "chimeric antigen receptor": 9}
    assert shown(uses, [{"CAR": "chimeric antigen receptor"}])["car"] == "car"
    long = "Organización Mundial de la Salud"
    assert shown({"OMS": 1, long: 2}, [defined_acronyms(f"La {long} (OMS).")], "es")["OMS"] == long


def test_other_ways_to_define_an_acronym():
    text = "We sell AR (augmented reality) and virtual reality (V.R.) kits (for most phones)."
    assert defined_acronyms(text) == {"AR": "augmented reality", "VR": "virtual reality"}


def test_the_demos_keywords():
    keywords = [k.keyword for k in Tagger(method="fast").keywords(sample_records(), None)]
    assert "discrete Fourier transform" in keywords[:5]
    assert sum(k.lower() in ("fft", "fast fourier transform") for k in keywords) == 1


def test_the_commoner_of_two_words_with_one_stem_is_shown():
    text = "He drew an animal for the animation. Animation is slow, and so are animations."
    tags = Tagger(method="tfidf").tag(text).keyphrases
    assert "animation" in tags
    assert "animal" not in tags


def test_a_rule_matches_other_numbers_and_cases():
    rules = [Rule.of("block", [["MOVIES"]]), Rule.of("label", [["Cache", "caches"]])]
    tagger = Tagger(method="tfidf", language="en", curation=rules)
    assert tagger.tag("a movie, a cache").keyphrases == ["Cache"]
