import pytest
import torch

from indexer.neural.beam import beam_search
from indexer.neural.config import WIDE
from indexer.neural.pieces import END
from indexer.neural.source import SourceBatch
from indexer.tagging.model import shipped_models
from indexer.training.examples import Example, generator_loss, make_examples
from tests.indexer.tagging.labelled_sample import SAMPLES


def test_beam_search_gives_the_probabilities_that_training_fits():
    networks = shipped_models()["en"].networks
    generator = networks.generator().eval()
    (example,) = make_examples(SAMPLES["en"][:1], "en", networks.pieces)
    with torch.no_grad():
        memory = generator.encode(SourceBatch.join([example.source], torch.device("cpu")))
        (found,) = beam_search(generator, memory, WIDE)
        assert len(found) > 20
        for pieces, probability in found[::7]:
            forced = Example(example.source, example.is_label, torch.tensor([*pieces, END]).numpy())
            assert (-generator_loss(generator, [forced])[0]).exp() == pytest.approx(
                probability, rel=1e-3
            )
