"""A floor under each shipped model's accuracy, and proof that a damaged model falls through it."""

import shutil
from dataclasses import replace
from statistics import mean

import numpy as np
import pytest

from indexer import Tagger
from indexer.evaluation.measures import distinct_forms, document_measures, normal_form
from indexer.tagging import stages
from indexer.tagging.model import NETWORKS, PHRASES, SCORER, SHIPPED, shipped_models
from tests.indexer.tagging.labelled_sample import SAMPLES

# F1@5 may lose two hits. The other two move smoothly, so they lie about 1% below what the
# models reach (2% with the generator, whose arithmetic depends on the processor).
MEASURES = "F1@5", "mean probability of a label", "Brier skill"
FLOORS = {
    ("en", "fast"): (0.78, 0.369, 0.527),
    ("en", "full"): (0.84, 0.419, 0.581),
    ("ja", "fast"): (0.81, 0.449, 0.611),
    ("ja", "full"): (0.81, 0.507, 0.654),
    ("neutral", "fast"): (0.69, 0.229, 0.366),
    ("neutral", "full"): (0.69, 0.229, 0.366),
}


def measure(document, tagged):
    labels = set(distinct_forms(document.labels))
    probability = dict.fromkeys(labels, 0.0)
    probability |= {normal_form(phrase.text): phrase.score for phrase in tagged.details}
    squared_error = sum((p - (form in labels)) ** 2 for form, p in probability.items())
    return (
        document_measures(document, tagged.keyphrases)["F1@5"],
        mean(probability[label] for label in labels),
        1 - squared_error / len(labels),
    )


def shortfalls(name, method, **options):
    """The measures that are below their floors."""
    documents = SAMPLES[name]
    tagger = Tagger(method=method, top=20, **options)
    results = tagger.tag_many(replace(document, labels=()) for document in documents)
    reached = np.mean(list(map(measure, documents, results)), axis=0)
    rows = zip(MEASURES, reached, FLOORS[name, method], strict=True)
    return {title: value for title, value, floor in rows if value < floor}


@pytest.mark.parametrize(("name", "method"), FLOORS)
def test_a_shipped_model_is_above_its_floor(name, method):
    assert not shortfalls(name, method)


def test_every_shipped_model_has_a_floor():
    assert {name for name, _ in FLOORS} == set(shipped_models())


@pytest.mark.parametrize(
    ("name", "method", "feature"),
    [
        ("en", "fast", "whole noun phrases"),
        ("en", "full", "lexicon: rate"),
        ("ja", "fast", "lexicon: inside"),
        ("ja", "full", "lexicon: rate"),
        ("neutral", "fast", "tf-idf"),
    ],
)
def test_a_shuffled_feature_is_noticed(monkeypatch, name, method, feature):
    compute = stages.candidate_features

    def shuffled(*arguments):
        table = compute(*arguments)
        np.random.default_rng(0).shuffle(table[feature])
        return table

    monkeypatch.setattr(stages, "candidate_features", shuffled)
    assert shortfalls(name, method)


@pytest.mark.parametrize("part", ["scorer_features", "reranker_features"])
def test_features_in_the_wrong_order_are_noticed(model_copy, part):
    first, *rest = getattr(shipped_models()["en"].description, part)
    assert shortfalls("en", "full", model=model_copy("en", **{part: [*rest, first]}))


@pytest.mark.parametrize("file", [SCORER, PHRASES, NETWORKS])
@pytest.mark.parametrize(("name", "other"), [("en", "ja"), ("ja", "en")])
def test_another_models_weights_are_noticed(model_copy, name, other, file):
    folder = model_copy(name)
    assert not shortfalls(name, "full", model=folder)
    shutil.copy(SHIPPED / other / file, folder)
    assert shortfalls(name, "full", model=folder)
