"""Choosing a device. The GPUs are simulated, while the locks and the processes are real."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor

import pytest
import torch

from indexer.neural import device, generation, gpus
from indexer.neural.device import CPU, best_device, halving_when_out_of_memory
from indexer.tagging.model import SHIPPED, Model
from indexer.tagging.parallel import map_slices
from indexer.text.batch import TokenBatch
from indexer.text.candidates import Candidates
from indexer.text.document import Document

FORK = multiprocessing.get_context("fork")


@pytest.fixture
def simulate(monkeypatch, tmp_path):
    """Gives the machine this many GPUs. Without real_trial, they are trusted at once."""

    def with_gpus(count, real_trial=False):
        monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
        if not real_trial:
            monkeypatch.setattr(device, "_try_out", lambda gpu: None)

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: False)
    monkeypatch.setattr(gpus, "_held_locks", [])
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")
    device._device_of_process.cache_clear()
    yield with_gpus
    device._device_of_process.cache_clear()


def device_of_another_process():
    with ProcessPoolExecutor(1, FORK) as pool:
        return str(pool.submit(best_device).result())


def test_each_gpu_goes_to_one_process_and_never_to_the_parent(simulate):
    simulate(2)
    all_running = FORK.Barrier(4)

    def work(part):
        chosen = str(best_device())
        if part.start:
            all_running.wait(60)
        return chosen

    in_parent, *in_children = map_slices(work, size=5, step=1, processes=4)
    assert in_parent == "cpu"
    assert sorted(in_children) == ["cpu", "cpu", "cuda:0", "cuda:1"]


def test_a_lone_process_takes_the_gpu_that_an_ended_one_had(simulate):
    simulate(1)
    assert device_of_another_process() == "cuda:0"
    assert set(map_slices(lambda part: str(best_device()), 5, 1, processes=1)) == {"cuda:0"}
    assert device_of_another_process() == "cpu"


def test_a_gpu_is_known_by_its_place_in_the_machine(simulate, monkeypatch):
    simulate(1)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    assert str(best_device()) == "cuda:0"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1,0")
    simulate(2)
    assert device_of_another_process() == "cuda:1"


def test_a_gpu_that_fails_its_trial_is_reported_once(simulate, monkeypatch, caplog):
    def no_kernel(*shape, **options):
        raise torch.AcceleratorError("CUDA error: no kernel image is available\nLong advice")

    simulate(1, real_trial=True)
    monkeypatch.setattr(torch.cuda, "set_device", lambda gpu: None)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda gpu: (7, 0))
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert best_device() == best_device() == CPU
    (message,) = caplog.messages
    assert message.endswith("no kernel image is available")
    assert not gpus.claim_gpu(0)


def test_a_sound_device_passes_the_trial(simulate, monkeypatch):
    ones = torch.ones
    simulate(1, real_trial=True)
    monkeypatch.setattr(torch.cuda, "set_device", lambda gpu: None)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda gpu: (9, 0))
    monkeypatch.setattr(torch, "ones", lambda *shape, device, dtype: ones(shape, dtype=dtype))
    assert str(best_device()) == "cuda:0"


def test_training_hides_a_gpu_that_is_taken(simulate, caplog):
    simulate(1)
    assert gpus.claim_gpu(0)
    device.prepare_for_training()
    assert os.environ["CUDA_VISIBLE_DEVICES"] == ""
    assert "training runs on the CPU" in caplog.text


def test_the_generator_follows_its_process_to_another_device(monkeypatch):
    candidates = Candidates(TokenBatch([Document.from_text("We map coral bleaching.")], "en"))
    monkeypatch.setattr(generation, "best_device", lambda: CPU)
    encoder = Model(SHIPPED / "en").networks.generation
    before = encoder.encode(candidates, wide=False)
    other = torch.device("cpu", 0)
    monkeypatch.setattr(generation, "best_device", lambda: other)
    assert encoder.encode(candidates, wide=False).dense[0].tolist() == before.dense[0].tolist()
    assert encoder._device == other != CPU


@pytest.mark.parametrize("module", ["indexer.training.optimiser", "indexer.neural.networks"])
def test_triton_is_off_before_torch_is_imported(module):
    code = f"""
import os, sys
def report(event, arguments):
    if event == "import" and arguments[0] == "torch":
        print(os.environ.get("TORCH_DISABLE_NATIVE_JIT"), flush=True)
        os._exit(0)
os.environ.pop("TORCH_DISABLE_NATIVE_JIT", None)
sys.addaudithook(report)
import {module}
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1\n"


def test_a_batch_is_halved_until_it_fits():
    def work(items):
        if len(items) > 2:
            raise torch.OutOfMemoryError
        return [item * 2 for item in items]

    assert halving_when_out_of_memory(work, range(7)) == [0, 2, 4, 6, 8, 10, 12]
