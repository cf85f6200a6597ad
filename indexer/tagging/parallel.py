"""Spread slices of a list over forked processes, which share the parent's memory."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")
_work: Callable[[slice], Any]


def available_cores() -> int:
    """Only Linux forks safely once numerical libraries are loaded."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


def map_slices(
    work: Callable[[slice], Result], size: int, step: int, processes: int
) -> Iterator[Result]:
    """Results in order. The first slice runs here, so that the children inherit what it loads."""
    first, *rest = [slice(start, start + step) for start in range(0, size or 1, step)]
    yield work(first)
    torch = sys.modules.get("torch")
    if processes < 2 or len(rest) < 2 or (torch and torch.cuda.is_initialized()):
        yield from map(work, rest)
        return
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _adopt, (work,))
    try:
        yield from pool.map(_run, rest)
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(work: Callable[[slice], Any]) -> None:
    global _work
    _work = work
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


def _run(part: slice) -> Any:
    return _work(part)
