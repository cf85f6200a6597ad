"""What can hold an enrolment's work up."""

from dataclasses import dataclass
from enum import StrEnum


class Trouble(StrEnum):
    """Whose fault it is. A bad document is not here: it is listed as a failure."""

    # An index that we do not follow.
    MISSING = "missing"
    UNREADABLE = "unreadable"
    UNSAFE = "unsafe"
    # An index that we follow, but cannot write to for now.
    BLOCKED = "blocked"
    BY_QUERY_JOB = "by-query job"
    # All of an enrolment.
    SERVER = "server"
    NO_WATCHER = "no watcher"
    NO_WORKER = "no worker"
    BROKEN_WORKER = "broken worker"
    WAITING = "waiting"


@dataclass(frozen=True)
class Problem:
    """One trouble, with a message that gives its cause and its remedy."""

    trouble: Trouble
    message: str

    @property
    def stops_reading(self) -> bool:
        return self.trouble in (Trouble.MISSING, Trouble.UNREADABLE, Trouble.UNSAFE)
