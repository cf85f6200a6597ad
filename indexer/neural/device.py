"""Where the networks run, and in what precision."""

import logging
import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

import torch

from indexer.neural.gpus import claim_gpu, may_use_gpu

Item = TypeVar("Item")
Result = TypeVar("Result")

CPU = torch.device("cpu")
_FIRST_GPU_GENERATION_WITH_BFLOAT16 = 8
_log = logging.getLogger("kpindex.device")
_choosing = threading.Lock()


def best_device() -> torch.device:
    """A GPU that works and that no other process of ours has, else the CPU."""
    if not may_use_gpu():
        return CPU
    with _choosing:
        return _device_of_process(os.getpid())


def prepare_for_training() -> None:
    """Take a GPU, or else hide them all: torch's optimisers start CUDA even for CPU tensors."""
    if best_device() == CPU and torch.cuda.device_count():
        _log.warning("No GPU is both free and usable, so training runs on the CPU.")
        os.environ["CUDA_VISIBLE_DEVICES"] = ""


@cache
def _device_of_process(pid: int) -> torch.device:
    """Cached by process, so that a forked child chooses for itself."""
    for index in range(torch.cuda.device_count()):  # unlike is_available(), this starts no CUDA
        gpu = torch.device("cuda", index)
        try:
            # A GPU that fails stays claimed, so that no other process tries it and says so again.
            if claim_gpu(index):
                _try_out(gpu)
                return gpu
        except Exception as error:  # CUDA's failures come as many types
            reason = str(error).strip().partition("\n")[0]
            _log.warning("GPU %d cannot be used, and the CPU takes its work: %s", index, reason)
    return CPU


def _try_out(gpu: torch.device) -> None:
    """torch lists GPUs that it has no kernels for, and only fails once it runs one."""
    torch.cuda.set_device(gpu)
    ones = torch.ones(8, 8, device=gpu, dtype=compute_type(gpu))
    if (ones @ ones).softmax(-1).sum().item() != len(ones):
        raise RuntimeError("it computed a wrong result")


def compute_type(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively; emulated, it is slower."""
    if device.type == "cuda":
        generation, _ = torch.cuda.get_device_capability(device)
        is_native = generation >= _FIRST_GPU_GENERATION_WITH_BFLOAT16
    else:
        features = torch.cpu.get_capabilities()
        is_native = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return torch.bfloat16 if is_native else torch.float32


def halving_when_out_of_memory(
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
) -> list[Result]:
    try:
        return work(items)
    except torch.OutOfMemoryError:
        if len(items) == 1:
            raise
    # Outside the handler, whose traceback keeps the failed attempt's tensors alive.
    torch.cuda.empty_cache()
    middle = len(items) // 2
    halves = items[:middle], items[middle:]
    return [result for half in halves for result in halving_when_out_of_memory(work, half)]
