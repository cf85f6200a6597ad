"""Kaneda et al., against numbers worked out apart from the product's code."""

from collections import Counter
from math import log, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer import Tagger
from indexer.arrays import KeyIndex, find
from indexer.corpus.keywords import Tally, choose_display_forms
from indexer.corpus.similarity import choose_min_count
from indexer.corpus.statistics import Statistics
from indexer.tagging.model import shipped_models
from indexer.tagging.options import Options
from indexer.tagging.pipeline import Pipeline
from indexer.text.document import Document

WORDS = ["apple", "pear", "plum", "melon", "lemon", "grape"]
corpora = st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=9), min_size=2, max_size=7)


def scores(corpus, **options):
    tagged = Tagger(top=100, language="en", **options).tag_many(
        ", ".join(words) for words in corpus
    )
    return [{phrase.text: phrase.score for phrase in result.details} for result in tagged]


def cosine(left, right):
    lengths = sqrt(sum(v * v for v in left.values()) * sum(v * v for v in right.values()))
    return sum(left[word] * right.get(word, 0) for word in left) / lengths if lengths else 0


def tfidf(corpus, frequency=float, min_count=1):
    total = Counter(word for words in corpus for word in words)
    idf = {word: log(len(corpus) / sum(word in words for words in corpus)) for word in total}
    return [
        {w: idf[w] * frequency(n) for w, n in Counter(words).items() if total[w] >= min_count}
        for words in corpus
    ]


def test_worked_example():
    # apple and pear have idf a = ln 1.5, plum 3's. d1 = (2a, a), d2 = (a, 0), d3 = (0, a, ln 3).
    corpus = [["apple", "apple", "pear"], ["apple"], ["pear", "plum"]]
    # s12 = 2/sqrt(5) = 0.894427; s13 = a / sqrt(5) / sqrt(a^2 + ln^2 3) = 0.154844; sum = 2.049271
    # r(apple) = 0.810930 * (0.810930 + 0.894427 * 0.405465) / 2.049271 = 0.464408
    # r(pear) = 0.405465 * (0.405465 + 0.154844 * 0.405465) / 2.049271 = 0.092647
    first = scores(
        corpus, method="neighbours", neighbours="all", weighting="normal", norm="none", min_count=1
    )[0]
    assert first == pytest.approx({"apple": 0.464408, "pear": 0.092647}, abs=1e-6)


@given(
    corpora,
    st.sampled_from(["normal", "log", "log1p"]),
    st.sampled_from(["none", "l1", "l2"]),
    st.integers(1, 4),
)
def test_every_weighting_and_norm(corpus, weighting, norm, min_count):
    importance = tfidf(corpus, {"normal": float, "log": log, "log1p": np.log1p}[weighting])
    for row in importance:
        length = {"none": 1, "l1": sum(row.values()), "l2": sqrt(sum(v * v for v in row.values()))}[
            norm
        ]
        row.update({word: value / (length or 1) for word, value in row.items()})
    pruned, expected = tfidf(corpus, min_count=min_count), []
    for n, own in enumerate(importance):
        similar = [1 if m == n else cosine(pruned[n], other) for m, other in enumerate(pruned)]
        expected.append(
            {
                word: value
                * sum(s * row.get(word, 0) for s, row in zip(similar, importance, strict=True))
                / sum(similar)
                for word, value in own.items()
            }
        )
    options = {"weighting": weighting, "norm": norm, "min_count": min_count, "neighbours": "all"}
    assert scores(corpus, method="neighbours", **options) == [
        pytest.approx(row) for row in expected
    ]
    assert scores(corpus, method="tfidf", **options) == [pytest.approx(row) for row in importance]
    summed = Tagger(method="neighbours", language="en", **options).keywords(
        ", ".join(w) for w in corpus
    )
    assert {k.keyword: k.score for k in summed} == pytest.approx(
        {word: sum(row.get(word, 0) for row in expected) for words in corpus for word in words}
    )


@given(corpora)
def test_min_count_maximises_equation_4(corpus):
    def criterion(threshold):
        pruned = tfidf(corpus, min_count=threshold)
        return sum(
            max(cosine(own, other) for m, other in enumerate(pruned) if m != n)
            for n, own in enumerate(tfidf(corpus))
        )

    pipeline = Pipeline(Options("neighbours", language="en"), shipped_models())
    analyses = pipeline.analyse(
        [Document.from_text(", ".join(words)) for words in corpus], [""] * len(corpus)
    )
    whole = Statistics.count(analyses)
    chosen = choose_min_count([analysis.terms for analysis in analyses], whole.pruned())
    assert criterion(chosen) == pytest.approx(max(map(criterion, (1, 2, 3, 5, 10, 20, 40))))
    merged = Statistics.merge([Statistics.count(analyses[:1]), Statistics.count(analyses[1:])])
    assert merged.to_bytes() == Statistics.from_bytes(whole.to_bytes()).to_bytes()


@given(st.sets(st.integers(0, 2**48 - 1)), st.lists(st.integers(0, 2**48 - 1)))
def test_key_index_agrees_with_binary_search(keys, others):
    table, wanted = np.array(sorted(keys), np.int64), np.array([*keys, *others], np.int64)
    assert KeyIndex(table).find(wanted).tolist() == find(table, wanted).tolist()


def tally_of(scores, *definitions):
    tally = Tally()
    tally.add("en", [(spelling, score, True) for spelling, score in scores.items()], {})
    for definition in definitions:
        tally.add("en", [], definition)
    return tally


def test_a_label_is_kept_until_clearly_overtaken():
    previous = {"heatpump": "heat pump"}
    assert choose_display_forms(tally_of({"heat pump": 10, "heat pumps": 12}), previous) == previous
    assert (
        choose_display_forms(tally_of({"heat pump": 10, "heat pumps": 20}), previous)["heatpump"]
        == "heat pumps"
    )


def test_an_acronym_joins_its_long_form_unless_ambiguous():
    scores = {
        "HMM": 1,
        "hidden Markov models": 2,
        "CT": 1,
        "computed tomography": 2,
        "organ": 1,
        "organization": 2,
    }
    definitions = (
        {"HMM": "hidden Markov model", "CT": "computed tomography"},
        {"CT": "cognitive therapy"},
    )
    labels = choose_display_forms(tally_of(scores, *definitions), {})
    assert (labels["hmm"], labels["ct"], labels["organ"]) == ("hidden Markov models", "CT", "organ")
