"""Break a private two-node cluster under concurrent writers, then check that nothing was lost."""

import os
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from typing import Any

from elasticsearch import helpers

from benchmarks import synthetic
from benchmarks.cluster import Snapshots, two_nodes
from benchmarks.faults import IndexFaults, ProcessFaults
from benchmarks.writers import Writer
from indexer import exact_json
from indexer.connection import Connection
from indexer.demo.servers import private_redis
from indexer.engine.admin import preflight, setup
from indexer.engine.admin.status import read_status
from indexer.engine.admin.waiting import wait_until_tagged
from indexer.engine.client.dialect import connect
from indexer.engine.source.indices import user_indices
from indexer.engine.store.addresses import Address
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.state import State
from indexer.engine.sync.corpus import IndexCorpus
from indexer.engine.sync.tag_values import tag_values
from indexer.supervision import WATCHER, started, worker_command
from indexer.tagging.options import Options

ALIAS = "under-fire"
_WRITERS = 4
_RECOVERY_LIMIT = 400


def run(operations: int, documents: int, rate: float, rounds: int = 1) -> dict[str, Any]:
    """Writers go on at rate operations a second until they and the faults are done."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
        os.chmod(folder, 0o777)  # the engine may run as another user
        nodes, broker = stack.enter_context(two_nodes(folder)), stack.enter_context(private_redis())
        connection = Connection(nodes[0].url, broker.url)
        state = State(connect(connection))
        _enrol_new_index(state)
        commands = [WATCHER, WATCHER, worker_command(connection, 2)]
        log = stack.enter_context(tempfile.TemporaryFile("w+"))
        children = stack.enter_context(started(connection, commands, stdout=log, stderr=log))

        share = documents // _WRITERS, operations // _WRITERS, _WRITERS / rate
        writers = [Writer(state.engine, ALIAS, number, *share) for number in range(_WRITERS)]
        of_processes = ProcessFaults(state, ALIAS, nodes, broker, children)
        of_index = IndexFaults(state, ALIAS, Snapshots(state.engine.client, folder), writers)
        for writer in writers:
            writer.start()
        try:
            resumed = {"start": _seconds_to_resume(state)}
            for fault in [*of_processes.all(), *of_index.all()] * rounds:
                fault()
                took = _seconds_to_resume(state)
                resumed[fault.__name__] = max(took, resumed.get(fault.__name__, 0))
        finally:
            for writer in writers:
                writer.may_stop.set()
        for writer in writers:
            writer.join()

        caught_up = wait_until_tagged(state, ALIAS, _RECOVERY_LIMIT)
        status = read_status(state, ALIAS)
        log.seek(0)
        return {
            "operations": sum(writer.done for writer in writers),
            "caught up": caught_up,
            **_compare(state, {id: body for it in writers for id, body in it.expected.items()}),
            "failed": status.failed,
            "missed by the cursors": status.totals.get("repaired", 0),
            "full audits needed": state.enrolment(ALIAS).audits_asked,
            "unfinished by-query jobs": of_index.unfinished_jobs,
            "backups touched": of_index.touched_backups(),
            "crashes": [line for line in log if line.startswith("Traceback")],
            "refused user writes": dict(sum((it.refused for it in writers), Counter())),
            "seconds to resume": resumed,
        }


def _enrol_new_index(state: State) -> None:
    """Its replicas copy segments, so a search of one can lag behind the primary."""
    client = state.engine.client
    client.cluster.health(wait_for_nodes=2, timeout="25s")
    settings = {"number_of_shards": 3, "number_of_replicas": 1, "replication.type": "SEGMENT"}
    client.indices.create(index=f"{ALIAS}-1", settings=settings, aliases={ALIAS: {}})
    enrolment = Enrolment(ALIAS, ("title", "body"), Options("fast", neighbours=5))
    setup.enrol(state, enrolment, preflight.check(state, enrolment))


def _seconds_to_resume(state: State) -> float:
    """Until a new document is tagged."""
    began, client, id = time.monotonic(), state.engine.client, f"probe-{time.time_ns()}"
    client.index(index=ALIAS, id=id, document=synthetic.english(0))
    while "keyphrases" not in client.get(index=ALIAS, id=id)["_source"]:
        if time.monotonic() - began > _RECOVERY_LIMIT:
            raise TimeoutError(read_status(state, ALIAS))
        time.sleep(0.2)
    client.delete(index=ALIAS, id=id)
    return round(time.monotonic() - began, 1)


def _compare(state: State, expected: dict[str, dict[str, Any]]) -> dict[str, int]:
    """The index against the writers' own history, down to the spelling of numbers."""
    engine, enrolment = state.engine, state.enrolment(ALIAS)
    corpus, (index,) = IndexCorpus(state, enrolment), user_indices(engine, ALIAS)
    engine.client.indices.refresh(index=ALIAS)
    hits = helpers.scan(engine.verbatim, index=ALIAS, preference=engine.latest_copy())
    found = {hit["_id"]: hit["_source"] for hit in hits}
    records = corpus.records.get([Address(index.name, index.uuid, id) for id in found])
    stale = 0
    for (id, source), record in zip(found.items(), records, strict=True):
        is_fresh = record.fingerprint == enrolment.fingerprint(enrolment.document(id, source))
        if not is_fresh or not record.ranked or record.edits:
            stale += 1
        else:
            stale += source != source | tag_values(corpus, record).fields(enrolment.names)
    theirs = {
        id: {name: value for name, value in source.items() if name not in enrolment.names}
        for id, source in found.items()
    }
    harmed = sum(
        exact_json.dumps(theirs.get(id)) != exact_json.dumps(expected.get(id))
        for id in {*theirs, *expected}
    )
    return {"documents": len(found), "harmed": harmed, "stale": stale}
