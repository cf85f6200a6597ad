import json
import subprocess
import sys

import pytest

from benchmarks import synthetic
from indexer import Tagger
from indexer.demo.samples import sample_records
from indexer.errors import InputError
from indexer.tagging.model import shipped_models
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
    ("HIV-1 and CD4", "People living with HIV-1 lose CD4 cells. In 230 volunteers, more HIV-1 meant fewer CD4 cells.", ["HIV-1"], ["1", "230", "HIV"]),
    ("Calling C++ from ASP.NET", "Our ASP.NET site calls a C++ library. Wrapping C++ for ASP.NET took a week.", ["C++", "ASP.NET"], ["C", "NET"]),
    ("River dams", "Divers cleaned the intake screens. Zebra mussels had covered the intake screens. Zebra mussels breed fast.", ["intake screens"], ["screens Zebra", "screens zebra mussels", "dams Divers"]),
    ("Sale of wool", "The price of fleece in Wales doubled, while the price of fleece in Spain held.", [], ["price fleece", "fleece Wales", "sale wool"]),
    ("Crowd-funding", "Crowdfunding pays for small films. Crowd funding takes effort, though crowdfunding needs no bank.", ["crowdfunding|crowd-funding|crowd funding"], ["crowdfund"]),
    ("", "Blood\npressure rises with age. Cuffs read blood  pressure at home, and blood\r\npressure diaries help doctors.", ["blood pressure"], []),
    ("Short- and long-term memory", "Long-term memory - tested weekly - improved with spaced repetition. Spaced repetition aids long-term memory.", ["spaced repetition"], ["Short-", "-"]),
    ("", '<section class="story"><script>let visitor=2;</script><p>Cargo&nbsp;bikes replace vans.</p><p>Couriers like <a href="https://example.org/b">cargo bikes</a>, since cargo bikes park anywhere.</p></section>', ["cargo bikes"], ["section", "href", "visitor", "https", "class"]),
    ("Access tokens", f"Never commit access tokens. This one leaked: {'WnhjVmJOMTIz' * 40} So revoke old access tokens.", ["access tokens"], []),
    ("", "", [], []),
    ("", "That was all there was to it.", [], ["that", "was"]),
    ("機械翻訳における誤り訂正", "本研究は機械翻訳の出力に対する誤り訂正を扱う。誤り訂正により機械翻訳の品質が上がった。", ["機械翻訳", "誤り訂正"], ["本研究", "の", "機械 翻訳"]),
]  # fmt: skip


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
    assert not any(
        f"'{name}'" in modules for name in ("torch", "scipy", "elasticsearch", "pydantic")
    )


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Parking permits", "Residents may buy one parking permit. Visitors use the car park."),
        ("Vitamin C deficiency", "Vitamin C deficiency causes scurvy. Limes hold vitamin C."),
        ("Senior analyst", "The senior analyst reports to the head of sales."),
    ],
)
def test_a_lone_document_gets_no_guessed_phrase(title, body):
    details = Tagger().tag({"title": title, "body": body}).details
    assert details
    assert [phrase.text for phrase in details if not phrase.present] == []
