"""The languages whose libraries are too heavy to install for everyone."""

import logging
import mmap
from importlib.util import find_spec
from typing import NamedTuple


class Extra(NamedTuple):
    """An optional dependency, and what goes wrong without it."""

    name: str
    module: str
    loss: str


EXTRAS = {
    "ko": Extra("korean", "kiwipiepy", "Korean tags keep their particles"),
    "th": Extra("thai", "pythainlp", "Thai text is not split into words"),
}
# One byte for each extra. Forked processes share it, so that only one of them speaks.
_was_named = mmap.mmap(-1, len(EXTRAS))


def has_extra(code: str) -> bool:
    """If it is missing, says so the first time."""
    extra, place = EXTRAS[code], list(EXTRAS).index(code)
    if find_spec(extra.module):
        return True
    if not _was_named[place]:
        _was_named[place] = 1
        logging.getLogger(__name__).warning(
            "%s without %s: pip install '.[%s]'",
            extra.loss,
            extra.module,
            extra.name,
        )
    return False
