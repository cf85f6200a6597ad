import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import synthetic
from indexer import Tagger
from indexer.demo.samples import sample_records
from indexer.errors import InputError
from indexer.tagging.model import SHIPPED, shipped_models
from indexer.tagging.neighbours.local import LocalCorpus
from indexer.tagging.options import Options
from indexer.tagging.output.curation import Rule
from indexer.tagging.pipeline import Pipeline, Wanted
from indexer.text.document import Document
from indexer.text.keys import concept_key

# Model-written: title, body, phrases that must be tags, phrases that must not.
AWKWARD = [
    ("H5N1 and TNF-α", "Birds with H5N1 had high TNF-α. TNF-α rose in 87 of the H5N1 cases.", ["H5N1", "TNF-α"], ["87", "TNF"]),
    ("From F# to Node.js", "We moved an F# service to Node.js. Node.js was slower than F#.", ["F#", "Node.js"], ["F", "Node"]),
    ("VR in the EU", "The EU funds VR for schools. Makers of VR in the EU must register.", ["VR", "EU"], ["vr", "eu"]),
    ("Degrees of freedom", "Arms with more degrees of freedom reach further. We count degrees of freedom.", ["degrees of freedom"], ["degrees of"]),
    ("Wind Turbines Near Markov Hills", "Wind turbines are loud. People dislike wind turbines.", ["wind turbines"], ["Wind Turbines"]),
    ("", "WIND TURBINES ARE LOUD. PEOPLE DISLIKE WIND TURBINES.", ["wind turbines"], []),
    ("", "<ul><li>Solar&nbsp;panels</li><li>Cheap <b>solar</b> panels</li></ul>", ["solar panels"], ["li", "nbsp"]),
    ("ﾛﾎﾞｯﾄの強化学習", "本稿ではＡＩを載せたロボットに強化学習を行う。AIはロボットを動かす。", ["ロボット", "強化学習", "AI"], ["本稿", "ＡＩ"]),
    ("基于深度学习的语音识别", "本文研究深度学习在语音识别中的应用，语音识别的准确率得到提高。", ["语音识别"], ["本文", "的"]),
    ("Qualité de l'air", "Nous mesurons la qualité de l'air dans les villes. La qualité de l'air baisse en été.", ["qualité de l'air"], ["qualité de"]),
]  # fmt: skip
SHARED = Path(__file__).parents[4] / "shared/awkward-texts.jsonl"
if SHARED.exists():
    cases = map(json.loads, SHARED.read_text().splitlines())
    AWKWARD += [(case["title"], case["body"], case["expect"], case["reject"]) for case in cases]


@pytest.mark.parametrize("method", ["fast", "full"])
@pytest.mark.parametrize("case", AWKWARD, ids=lambda case: ascii(case[0] or case[1])[:24])
def test_awkward_texts(method, case):
    title, body, expected, rejected = case
    tagged = Tagger(method=method).tag({"title": title, "body": body})
    tags = tagged.keyphrases
    for spellings in expected:
        assert any(s in tags or s in map(str.lower, tags) for s in spellings.split("|")), tags
    assert not set(rejected) & set(tags)
    assert len({concept_key(tag, tagged.language) for tag in tags}) == len(tags)
    assert all(tag.isprintable() and len(tag) < 60 for tag in tags)


@pytest.mark.parametrize("method", ["tfidf", "neighbours", "fast", "full"])
def test_a_lone_document_and_empty_ones(method):
    tagger = Tagger(method=method)
    assert (
        "coral bleaching"
        in tagger.tag("Coral bleaching is common. We map coral bleaching.").keyphrases[:3]
    )
    assert [r.keyphrases for r in tagger.tag_many(["", "It is so.", {"title": None}, "😀"])] == [
        []
    ] * 4
    assert tagger.tag_many([]) == tagger.keywords([]) == []


@pytest.fixture(scope="module")
def real_text():
    return sample_records()[-70:]


@pytest.mark.parametrize("method", ["neighbours", "fast", "full"])
def test_tags_do_not_depend_on_batch_or_order(real_text, method):
    documents = [Document.from_text(r["body"], r["title"], r["id"]) for r in real_text]
    ids = [document.id for document in documents]
    pipeline = Pipeline(Options(method), shipped_models())
    analyses = pipeline.analyse(documents, ids)
    corpus = LocalCorpus(analyses, pipeline.options)
    together = pipeline.rank(documents, analyses, corpus, Wanted(10))
    for document, expected in zip(documents, together, strict=True):
        (alone,) = pipeline.rank(
            [document], pipeline.analyse([document], [document.id]), corpus, Wanted(10)
        )
        assert alone.keyphrases == expected.keyphrases
    forward, backward = (Tagger(method=method).tag_many(real_text[::step]) for step in (1, -1))
    assert [r.keyphrases for r in forward] == [r.keyphrases for r in backward[::-1]]


def test_tags_do_not_depend_on_the_process(kpindex, jsonl):
    path = jsonl(synthetic.english(n) for n in range(800))
    one, two = (kpindex("tag", path, "--method", "fast", "--jobs", jobs).stdout for jobs in (1, 2))
    assert one == two


def test_details(real_text):
    results = Tagger().tag_many(real_text)
    for record, result in zip(real_text, results, strict=True):
        scores = [phrase.score for phrase in result.details]
        assert scores == sorted(scores, reverse=True)
        assert all(0.03 <= score <= 1 for score in scores)
        for phrase in result.details:
            assert phrase.present == bool(phrase.spans)
            written = {record[span.field][span.start : span.end].lower() for span in phrase.spans}
            assert not phrase.present or phrase.text.lower() in written
    assert any(not phrase.present for result in results for phrase in result.details)
    assert all(p.present for r in Tagger(present_only=True).tag_many(real_text) for p in r.details)
    assert len(Tagger(top=30).tag(real_text[0]).details) == 30


def test_names_never_seen_are_copied_and_a_long_text_is_read_beyond_its_opening():
    opening = " ".join(synthetic.english(n)["body"] for n in range(8))
    later = "The zqxjak 𐌰𐌱 manifold is new, and we call it the zqxjak 𐌰𐌱 manifold. " * 30
    tagger = Tagger(reranker="none", top=30)
    assert any("zqxjak" in tag for tag in tagger.tag(f"{opening} {later}").keyphrases)
    tags = tagger.tag({"title": "Qwz𐌰 networks", "body": "We study Qwz𐌰 networks."}).keyphrases
    assert "Qwz𐌰 networks" in tags[:3]


def test_a_documents_own_labels_do_not_reach_its_tags():
    corpus = [synthetic.english(n) | {"body": f"A rare{n} widget."} for n in range(40)]
    tagger = Tagger(method="fast", labels="keywords", top=20)
    first, second = (
        tagger.tag_many([corpus[0] | {"keywords": [label]}, *corpus[1:]])[0]
        for label in ("rare0 widget", "something else")
    )
    assert [(p.text, p.score) for p in first.details] == [(p.text, p.score) for p in second.details]


def test_curation_on_files():
    text = "Heat pumps and research and development. Heat pumps need solar panels and solar panels."
    rules = [Rule.of("block", [["heat pump"]]), Rule.of("merge", [["PV", "solar panel"]])]
    rules.append(Rule.of("label", [["Photovoltaics", "PV"]]))
    tags = Tagger(method="fast", curation=rules, top=20).tag(text).keyphrases
    assert "heat" in tags
    assert {"Photovoltaics"} == {"heat pumps", "solar panels", "PV", "Photovoltaics"} & set(tags)
    only = [Rule.of("restrict", [["R&D", "research and development"]])]
    assert Tagger(method="fast", curation=only).tag(text).keyphrases == ["R&D"]


def test_bad_input_is_one_line(kpindex, jsonl):
    path = jsonl([synthetic.english(1)])
    for arguments in ["missing.csv"], [path, "--top", 0], [path, "--language", "xx-y"], [path, "--model", path.parent], [path, "--neighbours", "many"], ["--nonsense"]:  # fmt: skip
        assert kpindex("tag", *arguments, status=2).stderr.count("\n") == 1
    with pytest.raises(InputError, match="fields"):
        Tagger().tag({"abstract": "Text"})


def test_standard_input_and_keywords(kpindex):
    lines = "".join(json.dumps(synthetic.english(n, "energy")) + "\n" for n in range(20))
    keywords = kpindex(
        "keywords", "-", "--method", "fast", "--top", 5, "--json", input=lines
    ).rows()
    assert {row["keyword"] for row in keywords} == set(synthetic.TOPICS["energy"])
    (row,) = kpindex(
        "tag", "--method", "fast", input="Coral bleaching. We map coral bleaching."
    ).rows()
    assert row["details"][0]["spans"][1] == {"field": "body", "item": 0, "start": 24, "end": 39}


def test_fast_starts_without_torch():
    code = "import sys, indexer; indexer.Tagger(method='fast').tag('Heat pumps'); print(list(sys.modules))"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert not any(f"'{name}'" in modules for name in ("torch", "scipy", "elasticsearch"))


def test_shipped_models_are_small_and_hold_no_pickle():
    files = [path for path in SHIPPED.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 40_000_000
    assert {path.suffix for path in files} == {".json", ".safetensors", ".model", ".md"}
