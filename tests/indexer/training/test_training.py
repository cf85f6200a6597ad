import json

import pytest
import torch

from benchmarks import synthetic
from indexer import Tagger
from indexer.errors import FormatError
from indexer.evaluation.measures import corpus_measures, document_measures
from indexer.neural.beam import WIDE, beam_search
from indexer.neural.device import halving_when_out_of_memory
from indexer.neural.pieces import END
from indexer.neural.source import SourceBatch
from indexer.tagging.model import Model, shipped_models
from indexer.text.document import Document
from indexer.training import generator as fitting
from indexer.training.examples import Example, generator_loss, make_examples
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


def test_beam_search_gives_the_probabilities_that_training_fits():
    networks = shipped_models()["en"].networks
    generator = networks.generator().eval()
    (example,) = make_examples(labelled(1), "en", networks.pieces)
    with torch.no_grad():
        memory = generator.encode(SourceBatch.join([example.source], torch.device("cpu")))
        (found,) = beam_search(generator, memory, WIDE)
        assert len(found) > 20
        for pieces, probability in found[::7]:
            forced = Example(
                example.source, example.is_keyword, torch.tensor([*pieces, END]).numpy()
            )
            assert (-generator_loss(generator, [forced])[0]).exp() == pytest.approx(
                probability, rel=1e-3
            )


def test_a_batch_is_halved_until_it_fits():
    def work(items):
        if len(items) > 2:
            raise torch.OutOfMemoryError
        return [item * 2 for item in items]

    assert halving_when_out_of_memory(work, range(7)) == [0, 2, 4, 6, 8, 10, 12]


def test_a_newer_model_format_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(FormatError, match="upgrade"):
        Model(tmp_path)


def test_measures():
    record = {"body": "Neural networks and trees.", "k": ["neural network", "trees", "AI"]}
    document = Document.from_record("", record, ["body"], "k")
    measures = document_measures(document, ["Neural Networks", "neural network", "forest", "AI"])
    assert (measures["P@5"], measures["F1@5"], measures["absent R@5"]) == (0.4, 0.5, 1)
    assert measures["present F1@5"] == pytest.approx(2 / 7)
    assert corpus_measures([document], ["tree", "forest", "AI"])["breakeven"] == pytest.approx(
        2 / 3
    )
