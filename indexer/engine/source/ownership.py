"""Which enrolment writes which fields of an index, across installations too."""

from dataclasses import replace

from elasticsearch import AuthorizationException

from indexer.engine.client.dialect import Engine
from indexer.engine.source.indices import UserIndex
from indexer.engine.source.mapping import Claim, claim_on
from indexer.engine.source.safety import RENAME
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.problems import Problem, Trouble
from indexer.engine.store.state import ENROLMENT, State
from indexer.errors import FormatError


def own_claim(engine: Engine, enrolment: Enrolment, index: UserIndex) -> Claim:
    return Claim(engine.prefix, enrolment.token, index.uuid)


def holds_claim(engine: Engine, enrolment: Enrolment, index: UserIndex) -> bool:
    ours = own_claim(engine, enrolment, index)
    return all(claim_on(index, name) == ours for name in enrolment.names)


def rival_problem(engine: Engine, enrolment: Enrolment, index: UserIndex) -> Problem | None:
    """Whether another enrolment that still exists has claimed any of our fields here."""
    ours = own_claim(engine, enrolment, index)
    for name in enrolment.names:
        claim = claim_on(index, name)
        if claim and claim != ours and _is_in_force(engine, claim):
            return shared_field(index, name, claim.prefix)
    return None


def shared_field(index: UserIndex, name: str, prefix: str) -> Problem:
    message = (
        f"another enrolment (with --prefix {prefix}) writes {name} in {index.name}; "
        f"remove it, or {RENAME}"
    )
    return Problem(Trouble.UNSAFE, message)


def _is_in_force(engine: Engine, claim: Claim) -> bool:
    theirs = State(replace(engine, prefix=claim.prefix))
    try:
        return bool(theirs.find(ENROLMENT, owner=claim.enrolment))
    except (AuthorizationException, FormatError):  # we cannot tell that it is gone
        return True
