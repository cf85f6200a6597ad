"""Noun phrases in their dictionary form. The texts are model-written."""

import mmap
from importlib.util import find_spec

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import Tagger
from indexer.tagging.output.curation import Rule
from indexer.text.batch import TokenBatch
from indexer.text.document import Document
from indexer.text.keys import concept_key
from indexer.text.languages import extras
from indexer.text.segmenters import get_tokenizer

# A language, a text, phrases that must be found, and words that no phrase may hold.
CASES = [
    ("de", "Gestern half die Chefin des Roten Kreuzes den Kindern.", "Rotes Kreuz/Kinder/Chefin", "Gestern half Kreuzes Kindern"),
    ("de", "Sie sprach mit dem Obersten Gerichtshof über künstliche Intelligenz.", "Oberster Gerichtshof/künstliche Intelligenz", "sprach Obersten"),
    ("de", "In den Vereinigten Staaten wird mit einem neuronalen Netz gerechnet.", "Vereinigte Staaten/neuronales Netz", "gerechnet"),
    ("de", "Die Regierung Polens berät.", "Polen", "berät"),
    ("de", "mein drucker druckt nicht", "Drucker", "druckt"),
    ("fr", "La ville a installé rapidement des panneaux solaires qui réduisent la facture.", "panneaux solaires/facture", "réduisent rapidement"),
    ("es", "La empresa ayuda a las familias de Estados Unidos y vende energía solar.", "energía solar/Estados Unidos/empresa", "ayuda vende"),
    ("pt", "O governo instalou painéis solares e queixa-se do mercado de trabalho.", "painéis solares/mercado de trabalho", "instalou queixa-se"),
    ("ru", "Решением Верховного суда недовольны в Нижнем Новгороде.", "Верховный суд/Решение Верховного суда/Нижний Новгород", "недовольны Новгороде"),
    ("ru", "Банки спросили Анну Петрову о солнечной энергии.", "Анна Петрова/солнечная энергия", "спросили энергии"),
    ("tr", "Çiftçiler güneş panellerini Konya'da kurdu ve yeni kitabı okulda okudu.", "güneş panelleri/Konya/yeni kitap/okul", "kurdu okudu Konya'da okulda"),
    ("ar", "أعلنت وزارة الصحة عن خطة للطاقة المتجددة وتحلية المياه بالذكاء الاصطناعي.", "وزارة الصحة/الطاقة المتجددة/تحلية المياه/الذكاء الاصطناعي", "أعلنت للطاقة وتحلية بالذكاء"),
    ("fa", "انرژی خورشیدی آلودگی هوا را کاهش می‌دهد.", "انرژی خورشیدی/آلودگی هوا", "را می‌دهد میدهد"),
    ("he", "הממשלה החליטה להשקיע בבינה מלאכותית ובמערכת החינוך בישראל.", "ממשלה/בינה מלאכותית/מערכת החינוך/ישראל", "החליטה להשקיע בבינה בישראל"),
    ("ko", "학생들이 반도체 산업의 미래를 Python으로 분석했다.", "학생/반도체 산업/미래/Python", "학생들이 산업의 분석했다 Python으로"),
    ("th", "รัฐบาลประกาศนโยบายสำหรับรถยนต์ไฟฟ้าและน้ำมัน", "รัฐบาล/รถยนต์ไฟฟ้า/น้ำมัน", "ประกาศ"),
    ("zh", "颱風對於農產品價格之影響", "颱風/農產品價格/影響", "對於 之 於"),
    ("ja", "食べ残しを減らす。", "食べ残し", "減らす"),
    ("en", "The basin needs a plan. Die Bauern sind für das Wasser und nicht für den Damm.", "basin/Bauern/Wasser", "Die für das und nicht"),
    ("de", "Der Damm ist alt. The dam of the valley is about water.", "Damm/dam", "the The of about"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("language", "text", "wanted", "unwanted"), CASES, ids=[c[0] for c in CASES]
)
def test_phrases(language, text, wanted, unwanted):
    if language in extras.EXTRAS and not find_spec(extras.EXTRAS[language].module):
        pytest.skip(f"needs the {extras.EXTRAS[language].name} extra")
    tagged = Tagger(method="tfidf", top=100, language=language).tag(text)
    assert set(wanted.split("/")) <= set(tagged.keyphrases)
    assert not set(unwanted.split()) & {word for tag in tagged.keyphrases for word in tag.split()}


def test_spans_point_at_every_inflection():
    text = "Нейронные сети учатся. Мы верим нейронным сетям."
    details = Tagger(method="tfidf", language="ru").tag(text).details
    (phrase,) = (phrase for phrase in details if phrase.text == "нейронные сети")
    assert [text[s.start : s.end] for s in phrase.spans] == ["Нейронные сети", "нейронным сетям"]


def test_a_vocabulary_may_ask_for_what_is_no_noun_phrase():
    tagger = Tagger(method="tfidf", language="de", curation=[Rule.of("restrict", [["wandern"]])])
    assert tagger.tag("Wir wandern im Harz.").keyphrases == ["wandern"]


WORDS = [word for _, text, _, _ in CASES for word in text.split()]
MARKS = [" ", " ", " ", "", "-", "'", ". ", "\u200c", "İ", "ß", "ำ", "ו", "ل", "(", "1", "\u064e"]
pieces = st.tuples(st.sampled_from(WORDS), st.integers(0, 12), st.sampled_from(MARKS))
texts = st.lists(pieces, max_size=12).map(lambda parts: "".join(w[:n] + m for w, n, m in parts))


@pytest.mark.parametrize("language", sorted({case[0] for case in CASES}))
@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(texts, min_size=1, max_size=3))
def test_any_text_is_tiled_by_its_tokens_and_can_be_tagged(language, bodies):
    tokens = TokenBatch([Document.from_text(body) for body in bodies], language)
    assert "".join(tokens.words(0, len(tokens))).replace(" ", "") == tokens.text.replace(" ", "")
    alone = TokenBatch([Document.from_text(bodies[-1])], language)
    assert tokens.role[tokens.bounds[-2] :].tolist() == alone.role[1:].tolist()
    for tagged in Tagger(method="tfidf", language=language).tag_many(bodies):
        keys = [concept_key(tag, language) for tag in tagged.keyphrases]
        assert all(tagged.keyphrases)
        assert len(set(keys)) == len(keys)


def test_a_missing_extra_is_named_once(monkeypatch, caplog):
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    monkeypatch.setattr(extras, "_was_named", mmap.mmap(-1, len(extras.EXTRAS)))
    for _ in range(2):
        get_tokenizer.cache_clear()
        assert "반도체" in Tagger(method="tfidf").tag("반도체, 산업의 미래").keyphrases
    get_tokenizer.cache_clear()
    (message,) = caplog.messages
    assert ".[korean]" in message


@pytest.mark.parametrize("method", ["tfidf", "fast"])
def test_a_text_of_verbs_has_no_tags(method):
    assert Tagger(method=method, language="de").tag("laufen und springen").keyphrases == []
