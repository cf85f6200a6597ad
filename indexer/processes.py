"""Child processes that end when we do."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

_SET_PARENT_DEATH_SIGNAL = 1


def die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


class Child:
    """Runs in a process group of its own, so that stopping it stops all that it started."""

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        self._command, self._options = command, options
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(
            self._command,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=die_with_parent,
            **self._options,
        )

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    def stop(self, grace: float = 20) -> None:
        try:
            self.process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(grace)
        finally:
            self.kill()

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def exit_on_termination() -> None:
    """Make SIGTERM and SIGHUP unwind the stack, as Ctrl-C does."""
    for number in signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
