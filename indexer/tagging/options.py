"""How documents are tagged."""

from dataclasses import dataclass
from typing import Literal, get_args

from indexer.errors import InputError

Method = Literal["tfidf", "neighbours", "fast", "full"]
Weighting = Literal["normal", "log", "log1p"]
Norm = Literal["none", "l1", "l2"]
Reranker = Literal["set", "tar-rank", "tar-high-rank", "none"]

DEFAULT_TOP = 10
MOST_TOP = 1000
PROBABILITY_FLOOR = 0.03
# A wrong absent phrase is off the subject; a wrong present one is at least in the text.
ABSENT_FLOOR_FACTOR = 2
DEFAULT_NEIGHBOURS = 20


@dataclass(frozen=True)
class Options:
    """None leaves the choice to us: the best method, and ten phrases above the floor."""

    method: Method | None = None
    top: int | None = None
    language: str = "auto"
    present_only: bool = False
    weighting: Weighting = "log1p"
    norm: Norm = "l2"
    neighbours: int | Literal["all"] | None = None
    min_count: int | Literal["auto"] = "auto"
    reranker: Reranker = "set"
    dense: bool = True

    def __post_init__(self) -> None:
        for name, value, allowed in [
            ("method", self.method or "full", get_args(Method)),
            ("weighting", self.weighting, get_args(Weighting)),
            ("norm", self.norm, get_args(Norm)),
            ("reranker", self.reranker, get_args(Reranker)),
        ]:
            if value not in allowed:
                raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
        if self.top is not None and not 1 <= self.top <= MOST_TOP:
            raise InputError(f"top must be from 1 to {MOST_TOP}")
        if self.neighbours not in (None, "all") and not _is_count(self.neighbours, 0):
            raise InputError("neighbours must be a number from 0, or all")
        if self.min_count != "auto" and not _is_count(self.min_count, 1):
            raise InputError("min-count must be a number from 1, or auto")

    @property
    def is_learned(self) -> bool:
        return self.method not in ("tfidf", "neighbours")

    @property
    def wants_generator(self) -> bool:
        return self.method in (None, "full")

    def floor(self, present: bool) -> float:
        if self.top is not None or not self.is_learned:
            return 0.0
        return PROBABILITY_FLOOR * (1 if present else ABSENT_FLOOR_FACTOR)

    def neighbours_for(self, method: Method) -> int | Literal["all"]:
        """The scorer gains nothing from Eq. 2, so fast asks for neighbours only on request."""
        if self.neighbours is not None and method != "tfidf":
            return self.neighbours
        return DEFAULT_NEIGHBOURS if method in ("neighbours", "full") else 0


def _is_count(value: object, least: int) -> bool:
    return isinstance(value, int) and value >= least
