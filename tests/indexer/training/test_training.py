import pytest

from benchmarks import synthetic
from indexer import Tagger
from indexer.text.document import Document
from indexer.training import generator as fitting
from indexer.training.run import Recipe, train

FIELDS = ("title", "body")


def house_style(seed):
    """Labelled with a phrase that no text spells and no shipped model knows."""
    record = synthetic.english(seed)
    return record | {"keywords": [record["keywords"][0], f"{record['topic']} desk"]}


def labelled(count):
    return [Document.from_record(str(n), house_style(n), FIELDS, "keywords") for n in range(count)]


@pytest.mark.parametrize("flags", [[], ["--encoder", "gru"]], ids=["fine-tuned", "from scratch"])
def test_a_trained_model_learns_the_house_style(kpindex, jsonl, tmp_path, flags):
    path, folder = jsonl(map(house_style, range(240))), tmp_path / "model"
    kpindex("train", path, "--output", folder, "--epochs", 4, *flags)
    assert (
        "farming desk" in Tagger(model=folder).tag(synthetic.english(999, "farming")).keyphrases[:3]
    )
    assert "already holds" in kpindex("train", path, "--output", folder, status=2).stderr
    reports = {
        row["method"]: row for row in kpindex("evaluate", path, "--model", folder, "--json").rows()
    }
    assert (
        reports["full"]["measures"]["absent R@5"] > 90 > reports["fast"]["measures"]["absent R@5"]
    )
    low, high = reports["tar-high-rank"]["intervals"]["F1@5"]
    assert low <= reports["tar-high-rank"]["measures"]["F1@5"] <= high


def test_training_resumes_after_an_interruption(tmp_path, monkeypatch):
    steps, step = [], fitting.Optimiser.step

    def counted(self, progress):
        if len(self._parameters) > 30:  # the generator's
            steps.append(progress)
            if len(steps) == 5:
                raise KeyboardInterrupt
        step(self, progress)

    monkeypatch.setattr(fitting.Optimiser, "step", counted)
    arguments = {"en": labelled(64)}, tmp_path, Recipe(epochs=2)
    with pytest.raises(KeyboardInterrupt):
        train(*arguments)
    assert train(*arguments).has_generator
    assert [round(6 * progress) for progress in steps] == [0, 1, 2, 3, 4, 3, 4, 5]
