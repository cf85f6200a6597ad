"""Loaded into a real worker, so that marked documents crash or stall it."""

import os
import signal
import time

from indexer.tagging.pipeline import Pipeline

analyse = Pipeline.analyse


def poisoned(self, documents, addresses):
    if os.path.exists(os.environ["POISON_IS_ON"]):
        if any(document.id == "crash" for document in documents):
            os.kill(os.getpid(), signal.SIGKILL)
        if any(document.id == "stall" for document in documents):
            time.sleep(600)
    return analyse(self, documents, addresses)


Pipeline.analyse = poisoned
