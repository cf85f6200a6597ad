import re
import time
from dataclasses import replace

import pytest

from indexer.engine.admin.waiting import wait_until_tagged
from indexer.engine.source.checkpoints import read_checkpoints
from indexer.engine.store.state import ANY, PROGRESS
from indexer.supervision import WATCHER, started, worker_command
from tests.system import REEFS


def test_status_names_whatever_holds_work_up(unattended):
    system, index = unattended, unattended.create(20)
    system.run("setup", index, "--method", "fast")
    system.run("curate", "block", index, "heat pump")

    def standing():
        status = system.status(index)
        return status.state, status.pending, status.rate, status.seconds_left

    assert standing() == ("waiting", 20, 0, None)
    assert re.search("no watcher.*kpindex run\n.*curation is not applied", system.problems(index))
    with system.log.open("w") as log, started(system.connection, [WATCHER], stdout=log, stderr=log):
        system.eventually(lambda: "no worker is running: start" in system.problems(index))
        assert standing()[0] == "waiting"
        with started(system.connection, [worker_command(system.connection, 1)], stderr=log):
            system.wait(index)
            system.eventually(lambda: not system.problems(index))
            system.eventually(lambda: standing() == ("idle", 0, 0, 0))
    system.client.indices.delete(index=index)
    assert standing()[0] == "waiting"
    assert f"{index} does not exist" in system.problems(index)
    system.run("status", index, "--wait", 0, status=1)


def test_pending_falls_through_a_backfill(system):
    index = system.create(90)
    system.run("setup", index, "--method", "fast", "--max-rate", 30)
    seen = []
    assert wait_until_tagged(system.state, index, 100, lambda: seen.append(system.status(index)))
    assert any(0 < it.pending < 90 for it in seen if it.state == "analysing")
    assert any(0 < it.pending < 60 for it in seen if it.state == "ranking")
    assert system.status(index).pending == 0


def hide_from_the_cursor(system, index, documents):
    """Write, and then move the cursors past the writes as if they had been dealt with."""
    system.run("pause", index)
    time.sleep(2.5)  # until the watcher has seen that
    system.write(index, documents)
    enrolment = system.state.enrolment(index)
    checkpoints = read_checkpoints(system.state.engine, [index])
    latest = {shard: checkpoint.latest for shard, checkpoint in checkpoints.items()}
    progress = replace(system.state.progress(enrolment), cursors=latest, settled=latest)
    # The watcher starts again from what is stored once an enrolment has been out of its sight.
    system.state.change(index, lambda now: replace(now, setting_up=True))
    time.sleep(2.5)
    return enrolment.token, progress


@pytest.mark.parametrize("finder", ["status --wait", "the audit"])
def test_what_the_cursors_missed_is_found_and_repaired(system, finder):
    index = system.enrol(system.create(10))
    stale = system.source(index, "1") | REEFS
    missed = {"1": stale} if finder == "status --wait" else {"1": stale, "new": REEFS}
    token, progress = hide_from_the_cursor(system, index, missed)
    audit_at = 0 if finder == "the audit" else time.time() + 600
    progress = replace(progress, jobs=(), unaudited={}, rests_until={"audit": audit_at})
    system.state.put(PROGRESS, token, progress, ANY, owner=token)
    system.state.change(index, lambda now: replace(now, setting_up=False, paused=False))
    if finder == "the audit":
        system.eventually(lambda: system.status(index).totals["repaired"] == 2)
    else:
        system.run("status", index, "--wait", 100)
    assert system.state.enrolment(index).audits_asked == (finder == "status --wait")
    for id in missed:
        assert system.source(index, id)["keyphrases"][0] == "coral bleaching"
