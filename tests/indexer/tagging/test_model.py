"""Model folders: their formats, their ids, and the features that they name."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import synthetic
from indexer import Tagger
from indexer.errors import FormatError, InputError
from indexer.tagging import model_format, pipeline, stages
from indexer.tagging.model import DESCRIPTION, FILES, SHIPPED, Model, shipped_models
from indexer.tagging.rerankers import set_reranker
from indexer.tagging.scoring.table import FeatureTable
from indexer.text.document import Document
from indexer.training import run

GENERATOR_1 = {"pieces": 20000, "spoken": 4096, "width": 192, "encoder": "conv"}
FORMAT_1 = {
    "en": {"documents": 121001, "noun_phrase_lean": 2.4, "generator": GENERATOR_1},
    "neutral": {"documents": 154940},
}
RECORDS = [synthetic.english(seed) for seed in range(48)]


def scored_tags(**options):
    results = Tagger(labels="keywords", **options).tag_many(RECORDS)
    return [[(phrase.text, phrase.score) for phrase in result.details] for result in results]


@pytest.fixture
def format_1(model_copy):
    def copy(name):
        folder = model_copy(name)
        stored = {"format": 1, "id": "stored-id", "language": name, **FORMAT_1[name]}
        (folder / DESCRIPTION).write_text(json.dumps(stored))
        return folder

    return copy


def add_a_feature(monkeypatch):
    """As a later release might: one more feature for every part, ahead of all the others."""

    def widened(compute, name):
        def table(*arguments):
            old = compute(*arguments)
            noise = np.random.default_rng(0).normal(size=(1, old.matrix.shape[1]))
            return FeatureTable((name, *old.names), np.vstack([noise, old.matrix], dtype="f4"))

        return table

    for module, name in [
        (stages, "candidate_features"),
        (set_reranker, "reranker_features"),
        (pipeline, "label_blend_features"),
    ]:
        monkeypatch.setattr(module, name, widened(getattr(module, name), f"new in {name}"))
    for module in model_format, run:
        for name in "SCORER_FEATURES", "RERANKER_FEATURES":
            monkeypatch.setattr(module, name, ("new in candidate_features", *getattr(module, name)))


@pytest.mark.parametrize("name", shipped_models())
def test_a_shipped_model_passes_the_checks_that_it_skips(model_copy, name):
    shipped, checked = shipped_models()[name], Model(model_copy(name))
    assert (checked.description, checked.id) == (shipped.description, shipped.id)
    stored = json.loads((SHIPPED / name / DESCRIPTION).read_text())
    assert stored["format"] == model_format.MODEL_FORMAT.version


def test_format_1_opens_whole_and_tags_the_same(format_1):
    folders = [format_1("en"), format_1("neutral")]
    for model in map(Model, folders):
        assert model.description == shipped_models()[model.language].description
    assert scored_tags(model=folders) == scored_tags()


@pytest.mark.parametrize("method", ["fast", "full"])
def test_a_new_feature_leaves_an_old_models_tags_unchanged(format_1, monkeypatch, method):
    folders = [format_1("en"), format_1("neutral")]
    before = scored_tags(model=folders, method=method)
    add_a_feature(monkeypatch)
    assert scored_tags(model=folders, method=method) == before


def test_after_a_new_feature_an_old_model_is_fine_tuned_without_it(format_1, monkeypatch, tmp_path):
    add_a_feature(monkeypatch)
    fields = "title", "body"
    groups = {"en": [Document.from_record("", record, fields, "keywords") for record in RECORDS]}
    base = Model(format_1("en"))
    tuned = run.train(groups, tmp_path / "tuned", run.Recipe(base=base, epochs=1))
    assert tuned.description.scorer_features == base.description.scorer_features
    assert tuned.description.reranker_features == base.description.reranker_features
    new = synthetic.english(999)
    assert new["keywords"][0] in Tagger(model=tuned.folder).tag(new).keyphrases
    fresh = run.train(groups, tmp_path / "fresh", run.Recipe(generator=False))
    assert "new in candidate_features" in fresh.description.scorer_features


@pytest.mark.parametrize("file", FILES)
def test_the_id_covers_every_file(model_copy, file):
    folder = model_copy("en")
    with (folder / file).open("ab") as content:
        content.write(b" ")
    assert Model(folder).id != shipped_models()["en"].id


def test_format_1_gets_its_id_from_its_contents_unless_it_is_pinned(format_1, tmp_path):
    folder = format_1("neutral")
    original = Model(folder).id
    assert Model(shutil.copytree(folder, tmp_path / "moved")).id == original
    stored = json.loads((folder / DESCRIPTION).read_text())
    (folder / DESCRIPTION).write_text(json.dumps(stored | {"noun_phrase_lean": 1}))
    assert Model(folder).id not in (original, "stored-id")
    assert Model(folder, pinned_id="stored-id").id == "stored-id"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "has format 3, and we read up to 2; upgrade"),
        ({"format": "two"}, "damaged"),
        ({"scorer_features": ["count", "moon phase"]}, "needs the feature 'moon phase'.*upgrade"),
        ({"reranker_features": ["moon phase"]}, "needs the feature 'moon phase'"),
        ({"label_blend_features": ["moon phase"]}, "needs the feature 'moon phase'"),
        ({"a field from a later release": 1}, "newer release"),
        ({"documents": "many"}, "documents"),
    ],
)
def test_a_description_that_we_cannot_follow_is_refused(model_copy, change, message):
    folder = model_copy("neutral", **change)
    with pytest.raises(FormatError, match=message) as refusal:
        Model(folder)
    assert str(folder) in str(refusal.value)


def test_weights_that_do_not_fit_the_description_are_refused(model_copy):
    narrower = vars(replace(shipped_models()["en"].description.generator, width=64))
    for change in {"scorer_features": ["count"]}, {"reranker_features": ["count"]}, {"generator": narrower}:  # fmt: skip
        with pytest.raises(FormatError, match="does not fit"):
            Tagger(model=model_copy("en", **change)).tag(RECORDS[0])


@pytest.mark.parametrize("content", ["", "[]", "7", "{}"])
def test_other_json_is_not_a_model(tmp_path, content):
    (tmp_path / DESCRIPTION).write_text(content)
    with pytest.raises(InputError, match="not a model"):
        Model(tmp_path)


def test_shipped_models_are_small_and_hold_no_pickle():
    files = [path for path in SHIPPED.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 40_000_000
    assert {path.suffix for path in files} == {".json", ".safetensors", ".model", ".md"}
