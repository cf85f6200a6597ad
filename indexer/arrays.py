"""Array operations on runs of rows, shared by every vectorised stage."""

from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]


def run_starts(values: Array) -> Array:
    """Where each run of equal values begins."""
    is_new = np.ones(len(values), bool)
    is_new[1:] = values[1:] != values[:-1]
    return np.flatnonzero(is_new)


def group_bounds(groups: Array, count: int) -> Array:
    """For rows sorted by group: group g is rows bounds[g] to bounds[g + 1]."""
    return np.searchsorted(groups, np.arange(count + 1))


def find(sorted_keys: Array, wanted: Array) -> Array:
    """The position of each wanted key, or -1."""
    if not len(sorted_keys):
        return np.full(len(wanted), -1)
    at = np.minimum(np.searchsorted(sorted_keys, wanted), len(sorted_keys) - 1)
    return np.where(sorted_keys[at] == wanted, at, -1)


def take_or_zero(values: Array, positions: Array) -> Array:
    """Rows of values at positions from find(), with zeros for the missing."""
    if not len(values):
        return np.zeros((len(positions), *values.shape[1:]), values.dtype)
    taken: Array = values.take(positions, axis=0)
    taken[positions < 0] = 0
    return taken


def sum_by_key(keys: Array, values: Array) -> tuple[Array, Array]:
    """The distinct keys in order, and the sum of each one's rows."""
    order = np.argsort(keys)
    starts = run_starts(keys[order])
    sums = np.add.reduceat(values.take(order, axis=0), starts, axis=0, dtype=values.dtype)
    return keys[order[starts]], sums


def best_first(groups: Array, scores: Array, limit: int) -> Array:
    """Each group's best rows, group by group. Earlier rows win ties."""
    # Non-negative floats sort as their bits do, so one integer sort does both levels.
    bits = np.maximum(scores, 0).astype(np.float32).view(np.int32)
    order = np.argsort((groups.astype(np.int64) << 32) - bits, kind="stable")
    return order[rank_in_group(groups[order]) < limit]


def rank_in_group(groups: Array) -> Array:
    """For rows sorted by group: 0, 1, 2... within each."""
    starts = run_starts(groups)
    return np.arange(len(groups)) - np.repeat(starts, np.diff(starts, append=len(groups)))


def spread(starts: Array, sizes: Array) -> Array:
    """The ranges from each start, joined."""
    return np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())


def sigmoid(logits: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-np.clip(logits, -30, 30))))


class KeyIndex:
    """An index for many look-ups among evenly spread keys. Each is a jump and a short walk."""

    def __init__(self, sorted_keys: Array) -> None:
        self._keys = np.append(sorted_keys.astype(np.int64), np.iinfo(np.int64).max)
        top = int(sorted_keys[-1]) if len(sorted_keys) else 0
        self._shift = max(0, top.bit_length() - len(sorted_keys).bit_length() - 1)
        sizes = np.bincount(self._keys[:-1] >> self._shift)
        self._first = np.append(0, np.cumsum(sizes)).astype(np.int32)

    def find(self, wanted: Array) -> Array:
        at = self._first.take(wanted >> self._shift, mode="clip")
        found = self._keys.take(at)
        behind = np.flatnonzero(found < wanted)
        while len(behind):
            at[behind] += 1
            found[behind] = following = self._keys.take(at[behind])
            behind = behind[following < wanted[behind]]
        return np.where(found == wanted, at, -1)
