"""What passes through the broker: an assignment for a worker, and its reply."""

from dataclasses import dataclass

from indexer.engine.tasks import Reply, Task
from indexer.formats import Format

VERSION = 2


@dataclass(frozen=True)
class Assignment:
    """A task for one enrolment. is_suspect: its one document has brought a worker down before."""

    source: str
    token: str
    task: Task
    is_suspect: bool = False


ASSIGNMENT = Format("a task", VERSION, Assignment)
REPLY = Format("a worker's reply", VERSION, Reply)
