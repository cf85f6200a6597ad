"""The last check before a write: is this index still the one that we admitted, and safe?"""

from dataclasses import dataclass

from indexer.engine.client.dialect import Engine
from indexer.engine.source.admission import behind_alias
from indexer.engine.source.indices import UserIndex, user_indices
from indexer.engine.source.ownership import holds_claim
from indexer.engine.source.safety import writing_problem
from indexer.engine.store.enrolment import Enrolment


class IndexTroubleError(Exception):
    """One index cannot be written for now. Neither its documents nor other indices are to blame."""


@dataclass(frozen=True)
class Target:
    """An index that may be written, and the name to write it by: our alias, if it has one."""

    index: UserIndex
    name: str

    @property
    def is_alias(self) -> bool:
        return self.name != self.index.name


def open_target(engine: Engine, enrolment: Enrolment, uuid: str) -> Target:
    """For a source's index by its uuid; under --into, our copy."""
    if enrolment.into:
        copies = [key for key, it in enrolment.admitted.items() if it.name == enrolment.into]
        uuid = copies[-1] if copies else ""
    if not (admitted := enrolment.admitted.get(uuid)):
        raise IndexTroubleError("it is read-only, or has yet to get our mappings")
    if admitted.alias:
        index = behind_alias(engine, admitted.alias)
    else:
        index = next(iter(user_indices(engine, admitted.name)), None)
    if not index or index.uuid != uuid:
        raise IndexTroubleError("our alias no longer leads to it alone")
    if problem := writing_problem(index, enrolment):
        raise IndexTroubleError(problem.message)
    if not holds_claim(engine, enrolment, index):
        raise IndexTroubleError("its mapping does not give our fields to this enrolment")
    return Target(index, admitted.alias or index.name)
