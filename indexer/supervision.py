"""Start the watcher and Celery as processes, and keep them running."""

import secrets
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from indexer.connection import Connection
from indexer.processes import Child

QUEUES = ("analyse", "rank")
# -P keeps a folder named workers in the current directory from standing in for ours.
WATCHER = (sys.executable, "-P", "-m", "workers.watcher.loop")


def worker_command(
    connection: Connection, processes: int, queues: Sequence[str] = QUEUES
) -> list[str]:
    return [
        *(sys.executable, "-P", "-m", "celery", "--quiet", "--app=workers.app", "worker"),
        f"--concurrency={processes}",
        f"--queues={','.join(f'{connection.prefix}.{queue}' for queue in queues)}",
        f"--hostname={secrets.token_hex(3)}@%h",
        *("--without-gossip", "--without-mingle", "--without-heartbeat"),
    ]


@contextmanager
def started(
    connection: Connection, commands: Sequence[Sequence[str]], **options: Any
) -> Iterator[list[Child]]:
    """Secrets reach the children through their environment, never their arguments."""
    # Celery prefers its own variables to our settings.
    inherited = {k: v for k, v in connection.environment().items() if not k.startswith("CELERY_")}
    environment = {"OMP_NUM_THREADS": "1", **inherited}
    with ExitStack() as stack:
        children = []
        for command in reversed(commands):
            children.append(Child(command, env=environment, **options))
            stack.callback(children[-1].stop)
        yield children[::-1]


def keep_running(children: Sequence[Child]) -> None:
    while True:
        time.sleep(1)
        for child in children:
            if not child.is_running:
                child.kill()
                child.start()
