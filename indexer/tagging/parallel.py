"""Spread slices of a list over forked processes, which share the parent's memory."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from indexer.neural.gpus import without_gpu

Result = TypeVar("Result")
_work: Callable[[slice], Any]


def available_cores() -> int:
    """Only Linux forks safely once numerical libraries are loaded."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


def map_slices(
    work: Callable[[slice], Result], size: int, step: int, processes: int
) -> Iterator[Result]:
    """Results in order. The first slice runs here, so that the children inherit what it loads.

    If there are children, any GPU is left for one of them to take.
    """
    parts = [slice(start, start + step) for start in range(0, size or 1, step)]
    first, *rest = parts
    if processes < 2 or len(rest) < 2 or _has_started_cuda():
        yield from map(work, parts)
        return
    with without_gpu():
        result = work(first)
    yield result
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _adopt, (work,))
    try:
        yield from pool.map(_run, rest)
    finally:
        pool.shutdown(cancel_futures=True)


def _has_started_cuda() -> bool:
    torch = sys.modules.get("torch")
    return bool(torch and torch.cuda.is_initialized())


def _adopt(work: Callable[[slice], Any]) -> None:
    global _work
    _work = work
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


def _run(part: slice) -> Any:
    return _work(part)
