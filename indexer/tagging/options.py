"""How documents are tagged."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from indexer.errors import InputError

if TYPE_CHECKING:
    from indexer.tagging.methods.protocol import TaggingMethod
    from indexer.tagging.model import Model

Method = Literal["tfidf", "neighbours", "fast", "full"]
Weighting = Literal["normal", "log", "log1p"]
Norm = Literal["none", "l1", "l2"]
Reranker = Literal["set", "tar-rank", "tar-high-rank", "none"]
NeighbourCount = int | Literal["all"]

DEFAULT_METHOD: Method = "full"
DEFAULT_TOP = 10
MOST_TOP = 1000
MOST_TOP_WITH_NARROW_BEAM = 20
PROBABILITY_FLOOR = 0.03
# A wrong absent phrase is off the subject; a wrong present one is at least in the text.
ABSENT_FLOOR_FACTOR = 2


@dataclass(frozen=True)
class Options:
    """The settings of the pipeline. None leaves a choice to us.

    By default we use the best method that the language's model has, give up to ten phrases above
    a floor of probability, and take the wide beam only if top is above 20.
    """

    method: Method | None = None
    top: int | None = None
    language: str = "auto"
    present_only: bool = False
    weighting: Weighting = "log1p"
    norm: Norm = "l2"
    neighbours: NeighbourCount | None = None
    min_count: int | Literal["auto"] = "auto"
    reranker: Reranker = "set"
    dense: bool = True
    wide_beam: bool | None = None

    def __post_init__(self) -> None:
        for name, value, allowed in [
            ("method", self.method or DEFAULT_METHOD, get_args(Method)),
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
        return _method_named(self.method).is_learned

    @property
    def wants_generator(self) -> bool:
        return _method_named(self.method).uses_generator

    @property
    def wants_neighbours(self) -> bool:
        return bool(self.neighbours_for(self.method or DEFAULT_METHOD))

    @property
    def keeps_every_term(self) -> bool:
        """Whether a document's term vector is whole, however long its text."""
        return _method_named(self.method).keeps_every_term or self.neighbours == "all"

    @property
    def uses_wide_beam(self) -> bool:
        """Analysis reads this and never top, so with wide_beam set, top cannot change it."""
        return self.wants_many_phrases if self.wide_beam is None else self.wide_beam

    @property
    def wants_many_phrases(self) -> bool:
        """Whether top asks for more than the narrow beam can be trusted to supply."""
        return (self.top or DEFAULT_TOP) > MOST_TOP_WITH_NARROW_BEAM

    def floor(self, present: bool) -> float:
        """The least score that a tag may have."""
        if self.top is not None or not self.is_learned:
            return 0.0
        return PROBABILITY_FLOOR * (1 if present else ABSENT_FLOOR_FACTOR)

    def method_for(self, model: "Model") -> "TaggingMethod":
        """The method that was asked for, or the best one that this model has."""
        return _method_named(self.method).for_model(model)

    def neighbours_for(self, method: Method) -> NeighbourCount:
        return _method_named(method).neighbour_count(self.neighbours)


def _method_named(name: Method | None) -> "TaggingMethod":
    from indexer.tagging.methods.table import METHODS  # imports NumPy, which --help does without

    return METHODS[name or DEFAULT_METHOD]


def _is_count(value: object, least: int) -> bool:
    return isinstance(value, int) and value >= least
