"""Loaded into a real worker, so that marked documents crash or stall it, or all of them do."""

import os
import signal
import time
from pathlib import Path

from indexer.tagging.pipeline import Pipeline

analyse = Pipeline.analyse


def poisoned(self, documents, addresses):
    switch = Path(os.environ["POISON_IS_ON"])
    if switch.exists():
        fault, ids = switch.read_text(), [document.id for document in documents]
        if fault == "waits":
            switch.with_name(f"waiting-{os.getpid()}").touch()
            while switch.exists():
                time.sleep(0.05)
        if fault == "raises":
            raise RuntimeError("the model will not load")
        if fault == "dies" or "crash" in ids:
            os.kill(os.getpid(), signal.SIGKILL)
        if "stall" in ids:
            time.sleep(600)
    return analyse(self, documents, addresses)


Pipeline.analyse = poisoned
