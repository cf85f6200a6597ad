"""Shares out a machine's GPUs, one process to each. Importing this does not import torch.

Each process that uses a GPU starts a CUDA context there, which takes hundreds of megabytes.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

if TYPE_CHECKING:
    from filelock import BaseFileLock

# Never released: the system does that when the process ends, however it ends.
_held_locks: list["BaseFileLock"] = []
_is_allowed = ContextVar("may_use_gpu", default=True)


def claim_gpu(index: int) -> bool:
    """Take a GPU for the rest of this process's life, unless another of our processes has it."""
    from filelock import FileLock, Timeout

    # The index counts visible GPUs only, so it may stand for another GPU in another process.
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    name = visible.split(",")[index].strip() if visible else str(index)
    path = Path(tempfile.gettempdir(), f"kpindex-gpu-{quote(name, safe='')}.lock")
    lock = FileLock(path, mode=0o666, thread_local=False)  # other users' processes lock it too
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    _held_locks.append(lock)
    return True


def may_use_gpu() -> bool:
    return _is_allowed.get()


@contextmanager
def without_gpu() -> Iterator[None]:
    """For work in a process that is about to fork: CUDA, once started, fails in its children."""
    token = _is_allowed.set(False)
    try:
        yield
    finally:
        _is_allowed.reset(token)
