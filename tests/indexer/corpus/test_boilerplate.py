"""Boilerplate on files. All the texts are model-written."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import synthetic
from indexer import Tagger
from indexer.corpus.boilerplate.learning import learn
from indexer.corpus.boilerplate.local import learn_by_scope, sample_of
from indexer.corpus.boilerplate.removal import without_boilerplate
from indexer.corpus.boilerplate.sample import Sample
from indexer.corpus.boilerplate.wordings import Wording, wordings
from indexer.text.cleaning import BOUNDARY
from indexer.text.document import Document
from tests.tickets import NOTICE, invented_name, ticket

ARTICLE = {
    "title": "Tidal lagoons",
    "body": "A tidal lagoon stores sea water behind a long wall. Turbines spin as it drains. "
    "Wading birds may lose their mudflats to the scheme.",
}


def tickets(count, addition, every=1, tenant=""):
    records = [ticket(n) | {"tenant": tenant} for n in range(count)]
    for n in range(0, count, every):
        records[n]["body"] += addition.format(name=invented_name(n), number=7 * n + 3)
    return records


def documents_of(records):
    return [Document.from_record("", it, ("title", "body"), None, "tenant") for it in records]


def read(records):
    """The words that are left of each record."""
    documents = documents_of(records)
    return [words_of(it) for it in without_boilerplate(documents, learn_by_scope(documents))]


def words_of(document):
    text = " ".join(clean.text for clean in document.cleaned).replace(BOUNDARY, " ")
    return "".join(c if c.isalnum() else " " for c in text).split()


def unshortened(records):
    return [words_of(document) for document in documents_of(records)]


@pytest.mark.parametrize("every", [2, 20])
@pytest.mark.parametrize(
    "addition",
    [
        f" {NOTICE}",
        "<p><b>Free wrapping</b> ✓ Gift cards ✓</p>",
        "\n\nFiled by {name} on {number} March under Hardware",
        " Your case {number} was handled by {name} at the Lakeside help desk.",
        "\n\nLakeside Help Desk\n\n{name}\n\nOpen on weekdays until dusk",
        "\n\n{name} | Field Engineer | Lakeside Ltd",
        "\n\nReviewed by {name}, {number}",
        " Den vollständigen Beitrag von {name} lesen nur unsere Abonnenten.",
        " Полный текст статьи доступен только подписчикам с {number} года.",
        "この記事は有料会員限定です。残り{number}文字を読むには登録してください。",
        " 本文版权归原作者所有，未经许可不得转载。",
        " 이 기사의 무단 전재 및 재배포를 금지합니다.",
        " บทความนี้สงวนลิขสิทธิ์ ห้ามคัดลอกโดยไม่ได้รับอนุญาต",
        " جميع الحقوق محفوظة للناشر ولا يجوز نسخ هذا المقال.",
    ],
)
def test_a_repeated_line_goes_and_nothing_else_does(addition, every):
    assert read(tickets(120, addition, every)) == unshortened(tickets(120, ""))


def test_a_long_notice_goes_though_no_full_stop_parts_it_from_the_text():
    records = [it | {"body": f"{it['body'][:-1]} {NOTICE}"} for it in tickets(40, "")]
    assert not any("confidential" in words for words in read(records))
    assert read(records)[0][:20] == unshortened(records)[0][:20]


def test_a_sites_name_goes_from_the_end_of_sentences_that_differ():
    records = [it | {"body": f"{it['body'][:-1]} at Bargainly."} for it in tickets(40, "")]
    assert read(records) == unshortened(tickets(40, ""))


def test_a_short_ticket_under_a_long_notice_is_tagged_from_its_own_words():
    records = [{"title": ticket(n)["title"], "body": NOTICE * 2} for n in range(30)]
    records[0] = {"title": "Password reset fails", "body": NOTICE}
    tags = Tagger(method="fast", language="en").tag_many(records)[0].keyphrases
    assert tags
    assert all(tag.lower() in "password reset fails" for tag in tags)


def test_a_document_that_is_only_boilerplate_keeps_it():
    records = [*tickets(30, f" {NOTICE}"), {"body": NOTICE}]
    assert read(records)[-1] == unshortened(records)[-1]


@pytest.mark.parametrize(
    "copy",
    [
        lambda n: ARTICLE,
        lambda n: {"body": ARTICLE["body"]},
        lambda n: ARTICLE | {"title": f"{invented_name(n)} weighs a tidal lagoon"},
        lambda n: {"body": f"{invented_name(n)}, {n} May. {ARTICLE['body']}"},
    ],
)
def test_copies_of_a_real_text_keep_it_and_lose_only_the_boilerplate(copy):
    copies = [copy(n) for n in range(30)]
    signed = [it | {"body": f"{it['body']} {NOTICE}"} for it in copies]
    assert read(signed + tickets(30, f" {NOTICE}"))[:30] == unshortened(copies)


def test_a_subject_that_is_merely_common_stays():
    records = tickets(60, "")
    for n, record in enumerate(records):
        subject = " National Institute of Coastal Erosion "
        record["body"] = record["body"].replace(" ", subject, 1)
        record["body"] += "\n- Coastal Erosion\n" * (n % 2)
    assert read(records) == unshortened(records)


def test_a_fields_whole_value_stays():
    records = [it | {"body": [it["body"], "Garden Tools"]} for it in tickets(30, "")]
    assert read(records) == unshortened(records)


@pytest.mark.parametrize("count", [8, 30, 120, 1500])
@pytest.mark.parametrize("make", [synthetic.english, synthetic.japanese])
def test_templates_filled_with_their_documents_subjects_stay(make, count):
    records = [make(n) for n in range(count)]
    assert read(records) == unshortened(records)


def test_each_tenant_has_its_own():
    others = tickets(30, f" {NOTICE}", every=30, tenant="b")
    records = tickets(30, f" {NOTICE}", tenant="a") + others
    assert read(records) == unshortened(tickets(30, "") + others)


def test_tags_and_keywords_leave_it_out_and_spans_point_into_the_original():
    records = [it | {"body": f"<p>{NOTICE}</p><p>{it['body']}</p>"} for it in tickets(40, "")]
    tagger = Tagger(method="fast", language="en")
    for record, result in zip(records, tagger.tag_many(records), strict=True):
        assert result.details
        for phrase in result.details:
            assert "confidential" not in phrase.text
            spelled = {record[span.field][span.start : span.end].lower() for span in phrase.spans}
            assert phrase.text.lower() in spelled
    assert not any("confidential" in it.keyword for it in tagger.keywords(records, None))


def test_wordings_count_all_the_forms_of_a_sentence_over_the_whole_corpus():
    documents = documents_of(tickets(40, " Case {number} is closed by the help desk.", every=2))
    sample = Sample(documents, corpus_size=400)
    expected = Wording("Case 101 is closed by the help desk", 200)
    assert wordings(sample, learn(sample)) == [expected]


def test_what_was_learnt_outlasts_a_dip_in_a_partial_sample_only():
    earlier = learn(sample_of(documents_of(tickets(60, f" {NOTICE}", every=10))))
    dipped, without = (documents_of(tickets(60, it, every=20)) for it in (f" {NOTICE}", ""))
    assert list(learn(Sample(dipped, 5000), earlier)) == list(earlier) != []
    assert not len(learn(Sample(dipped, 60), earlier))
    assert not len(learn(Sample(without, 60), earlier))


@given(st.lists(st.text(max_size=40), min_size=4, max_size=8), st.integers(0, 99))
def test_neither_order_nor_company_changes_what_a_document_loses(texts, seed):
    records = [{"title": text[:9], "body": f"{text}. {NOTICE} {text}"} for text in texts]
    documents = documents_of([*records, *tickets(5, f" {NOTICE}"), {}])
    keys = learn_by_scope(documents)
    together = without_boilerplate(documents, keys)
    assert together == [without_boilerplate([document], keys)[0] for document in documents]
    random.Random(seed).shuffle(documents)
    assert list(learn_by_scope(documents)[""]) == list(keys[""]) != []
