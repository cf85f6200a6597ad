import torch

from indexer.neural.device import halving_when_out_of_memory


def test_a_batch_is_halved_until_it_fits():
    def work(items):
        if len(items) > 2:
            raise torch.OutOfMemoryError
        return [item * 2 for item in items]

    assert halving_when_out_of_memory(work, range(7)) == [0, 2, 4, 6, 8, 10, 12]
