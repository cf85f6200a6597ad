"""An enrolment and its progress, as one watcher holds them."""

from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.state import PROGRESS, State
from indexer.errors import EngineError


class Ledger:
    """The watcher's parts share it, and replace enrolment and progress as they learn more."""

    def __init__(self, state: State, enrolment: Enrolment) -> None:
        stored = state.get(PROGRESS, enrolment.token)
        if not stored:
            raise EngineError(f"{enrolment.source} is being removed")
        self.state, self.enrolment = state, enrolment
        self.progress = self._saved = stored.value
        self._version = stored.version

    def reload_enrolment(self) -> None:
        self.enrolment = self.state.enrolment(self.enrolment.source)

    def save(self) -> None:
        """Conditional, so a watcher that has lost its lease cannot move a cursor."""
        if self.progress != self._saved:
            token = self.enrolment.token
            self._version = self.state.put(
                PROGRESS, token, self.progress, self._version, owner=token
            )
            self._saved = self.progress
